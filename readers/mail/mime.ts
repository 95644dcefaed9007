// An .eml file, and a page that was saved as one.
import PostalMime, { type Address } from "postal-mime";
import type { Extraction, ReadPart } from "../extraction.ts";
import { readHtml } from "../html/html.ts";
import { readProse } from "../text/prose.ts";
import { composeMessage } from "./message.ts";

const named = (addresses: Address[] = []): string =>
  addresses
    .flatMap((one) => one.group ?? [one])
    .map(({ name, address }) => (name && address ? `${name} <${address}>` : name || address))
    .join(", ");

export async function readMime(bytes: Buffer, read: ReadPart): Promise<Extraction> {
  const mail = await PostalMime.parse(bytes, { forceRfc822Attachments: true });
  // What a body only displays, such as a logo, is counted among its pictures.
  const attached = mail.attachments.filter(
    ({ related, mimeType }) => !related || !/^(image|font)\/|^text\/css/.test(mimeType),
  );
  return composeMessage(
    {
      headers: {
        From: named(mail.from && [mail.from]),
        To: named(mail.to),
        Cc: named(mail.cc),
        Date: mail.headers.find(({ key }) => key === "date")?.value,
        Subject: mail.subject,
      },
      // Only the HTML has the tables, and what is struck out.
      body: mail.html
        ? readHtml(mail.html)
        : readProse((mail.text ?? "").replace(/\r\n?/g, "\n").trim()),
      attachments: attached.map(({ filename, mimeType, content }) => ({
        name: filename ?? (mimeType === "message/rfc822" ? "message.eml" : mimeType),
        bytes: Buffer.from(content as ArrayBuffer),
      })),
    },
    read,
  );
}
