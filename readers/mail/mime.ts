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
  // A mailbox has a line like this before each of its messages.
  const source = bytes.toString("latin1");
  const [first = source, ...later] = source.startsWith("From ")
    ? source.split(/^From .*\d{4}\r?\n/m).slice(1)
    : [];
  const mail = await PostalMime.parse(Buffer.from(first, "latin1"), {
    forceRfc822Attachments: true,
  });
  // What a body only displays, such as a logo, is counted among its pictures.
  const attached = mail.attachments.filter(
    ({ related, mimeType }) => !related || !/^(image|font)\/|^text\/css/.test(mimeType),
  );
  // Only the HTML has the tables, and what is struck out. But it may be no more than a picture.
  const page = readHtml(mail.html ?? "");
  const hasWords = /\p{L}/u.test(page.text.replace(/\[Picture: .*?\]/g, ""));
  const files = attached.map(({ filename, mimeType, content }) => ({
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
