// An .eml file, and a page that was saved as one.
import PostalMime, { type Address, type Email } from "postal-mime";
import { encodingNamed } from "../../core/evidence/encodings.ts";
import type { Extraction, ReadPart } from "../extraction.ts";
import { readHtml } from "../html/html.ts";
import { readProse } from "../text/prose.ts";
import { composeMessage } from "./message.ts";

const named = (addresses: Address[] = []): string =>
  addresses
    .flatMap((one) => one.group ?? [one])
    .map(({ name, address }) => (name && address ? `${name} <${address}>` : name || address))
    .join(", ");

interface Part {
  contentType: { parsed: { params: { charset?: string } } };
}

/** postal-mime gives no attachment's charset, so it is noted as each is collected. */
async function parse(bytes: Buffer): Promise<[Email, charsets: (string | undefined)[]]> {
  const parser = new PostalMime({ forceRfc822Attachments: true });
  const hooked = parser as unknown as {
    collectAttachment: (part: Part, ...rest: unknown[]) => void;
  };
  const [collect, charsets] = [hooked.collectAttachment.bind(parser), [] as (string | undefined)[]];
  hooked.collectAttachment = (part, ...rest) => {
    charsets.push(part.contentType.parsed.params.charset);
    collect(part, ...rest);
  };
  return [await parser.parse(bytes), charsets];
}

/** Mail programs write these on a file that they have not looked into. */
const UNINFORMED = ["windows-1252", "utf-8"];

function declared(charset = ""): string | undefined {
  const encoding = encodingNamed(charset);
  return encoding && !UNINFORMED.includes(encoding.toLowerCase()) ? encoding : undefined;
}

export async function readMime(bytes: Buffer, read: ReadPart): Promise<Extraction> {
  const saved = bytes.toString("latin1");
  const source = saved.includes("\n") ? saved : saved.replaceAll("\r", "\r\n");
  // A mailbox has a line like this before each of its messages.
  const [first = source, ...later] = source.startsWith("From ")
    ? source.split(/^From .*\d{4}\r?\n/m).slice(1)
    : [];
  const [mail, charsets] = await parse(Buffer.from(first, "latin1"));
  // What a body only displays, such as a logo, is counted among its pictures.
  const attached = mail.attachments
    .map((one, at) => ({ ...one, charset: charsets[at] }))
    .filter(({ related, mimeType }) => !related || !/^(image|font)\/|^text\/css/.test(mimeType));
  // Only the HTML has the tables, and what is struck out. But it may be no more than a picture.
  const page = readHtml(mail.html ?? "");
  const hasWords = /\p{L}/u.test(page.text.replace(/\[Picture: .*?\]/g, ""));
  const files = attached.map(({ filename, mimeType, content, charset }) => ({
    encoding: declared(charset),
    name: filename ?? (mimeType === "message/rfc822" ? "message.eml" : mimeType),
    bytes: Buffer.from(content as ArrayBuffer),
  }));
  const messages = later.map((one, at) => ({
    name: `message ${at + 2}.eml`,
    bytes: Buffer.from(one, "latin1"),
  }));
  return composeMessage(
    {
      headers: {
        From: named(mail.from && [mail.from]),
        To: named(mail.to),
        Cc: named(mail.cc),
        Date: mail.headers.find(({ key }) => key === "date")?.value,
        Subject: mail.subject,
      },
      body: hasWords
        ? page
        : { ...readProse((mail.text ?? "").replace(/\r\n?/g, "\n").trim()), notes: page.notes },
      attachments: [...files, ...messages],
    },
    read,
  );
}
