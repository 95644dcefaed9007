// A message of either format: who sent it, its body, and each attachment as a file of its own kind.
import { clip, oneLine } from "../../core/base/text.ts";
import { Composer } from "../composer.ts";
import type { Extraction, ReadPart } from "../extraction.ts";

export interface Message {
  headers: Record<string, string | undefined>;
  body: Extraction;
  attachments: { name: string; bytes: Buffer; encoding?: string }[];
}

export async function composeMessage(
  { headers, body, attachments }: Message,
  read: ReadPart,
): Promise<Extraction> {
  const composer = new Composer();
  const names = attachments.map(({ name }) => clip(oneLine(name), 100));
  const lines = Object.entries({ ...headers, Attachments: names.join(", ") });
  lines
    .flatMap(([name, value]) => (value?.trim() ? `${name}: ${oneLine(value)}` : []))
    .forEach((line, at) => composer.entry(line, ["header", at + 1]));
  composer.embed(body, "body");
  const notes = [...body.notes];
  for (const [at, { name, bytes, encoding }] of attachments.entries()) {
    const file = await read(name, bytes, encoding);
    notes.push(...file.notes);
    if (!file.text) continue;
    composer.heading(`Attachment: ${names[at]}`, ["attachment", at + 1]);
    composer.embed(file, `attachment "${names[at]}"`);
  }
  return composer.finish(notes);
}
