// An Outlook .msg file.
import { createRequire } from "node:module";
import { decompressRTF } from "@kenjiuno/decompressrtf";
import type { FieldsData } from "@kenjiuno/msgreader";
import { deEncapsulateSync } from "rtf-stream-parser";
import { textOf } from "../../core/base/decode.ts";
import { encodingNamed } from "../../core/evidence/encodings.ts";
import type { Extraction, ReadPart } from "../extraction.ts";
import { readHtml } from "../html/html.ts";
import { readProse } from "../text/prose.ts";
import { composeMessage } from "./message.ts";

// Loaders disagree on what its default export is.
const { default: MsgReader } = createRequire(import.meta.url)(
  "@kenjiuno/msgreader",
) as typeof import("@kenjiuno/msgreader");

const encodingOf = (page: number | undefined): string | undefined => encodingNamed(`cp${page}`);

/** Outlook most often keeps a body's HTML inside RTF. */
async function bodyOf(fields: FieldsData): Promise<Extraction> {
  const { bodyHtml, html, compressedRtf, body = "", internetCodepage } = fields;
  if (bodyHtml) return readHtml(bodyHtml);
  if (html) return readHtml(textOf(Buffer.from(html), encodingOf(internetCodepage)));
  const rtf = Buffer.from(compressedRtf ? decompressRTF([...compressedRtf]) : []);
  if (rtf.includes("\\fromhtml")) {
    const decode = (bytes: Buffer, label: string): string => textOf(bytes, encodingNamed(label));
    return readHtml(deEncapsulateSync(rtf, { decode }).text.toString());
  }
  return rtf.length === 0 || rtf.includes("\\fromtext")
    ? readProse(body.replace(/\r\n?/g, "\n").trim())
    : (await import("../office/rtf.ts")).readRtf(rtf);
}

const named = (name = "", address = ""): string =>
  address && name && name !== address ? `${name} <${address}>` : name || address;

export async function readOutlook(bytes: Buffer, read: ReadPart): Promise<Extraction> {
  const { buffer } = new Uint8Array(bytes);
  const { messageCodepage, internetCodepage } = new MsgReader(buffer).getFileData();
  // Older messages keep their text in a code page, which is known only once they have been read.
  const ansiEncoding = encodingOf(messageCodepage ?? internetCodepage) ?? "windows-1252";
  const reader = Object.assign(new MsgReader(buffer), {
    parserConfig: { ansiEncoding },
  });
  const fields = reader.getFileData();
  if (fields.error) throw new Error(fields.error);
  const to = (kind: string): string | undefined =>
    fields.recipients
      ?.filter(({ recipType = "to" }) => recipType === kind)
      .map(({ name, smtpAddress, email }) => named(name, smtpAddress ?? email))
      .join(", ");
  return composeMessage(
    {
      headers: {
        From: named(fields.senderName, fields.senderSmtpAddress ?? fields.senderEmail),
        To: to("to"),
        Cc: to("cc"),
        Date: fields.clientSubmitTime ?? fields.messageDeliveryTime,
        Subject: fields.subject,
      },
      body: await bodyOf(fields),
      attachments: (fields.attachments ?? [])
        .filter(
          ({ attachmentHidden, attachMimeTag }) =>
            !(attachmentHidden && attachMimeTag?.startsWith("image/")),
        )
        .map((one) => reader.getAttachment(one))
        .map(({ fileName, content }) => ({
          name: fileName || "attachment",
          bytes: Buffer.from(content),
        })),
    },
    read,
  );
}
