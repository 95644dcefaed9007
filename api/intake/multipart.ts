// A multipart body: the JSON in a part named `request`, and each file in a part named `files`.
import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import { Busboy, type BusboyHeaders } from "@fastify/busboy";
import { Refusal } from "../../core/base/refusal.ts";
import { clip, printable } from "../../core/base/text.ts";
import {
  fileName,
  MOST_FILE_BYTES,
  MOST_ITEMS,
  MOST_PACK_BYTES,
  TOO_MANY_BYTES,
  TOO_MANY_ITEMS,
} from "../../core/evidence/offers.ts";

export const MOST_BODY_BYTES = 10_000_000;

/** The files, the JSON, and room for each part's headers. */
const MOST_BYTES = MOST_PACK_BYTES + MOST_BODY_BYTES + MOST_ITEMS * 2000;

export interface Upload {
  name: string;
  bytes: Buffer;
}

export interface Form {
  json: Buffer | null;
  uploads: Upload[];
}

export const quoted = (name: string): string => JSON.stringify(clip(printable(name), 200));

const malformed = (detail: string): Refusal => new Refusal("malformed", detail);

/** Throws if the part cannot be taken. */
function addPart(form: Form, field: string, given: string | undefined, bytes: Buffer): void {
  if (field === "request") {
    if (form.json) throw malformed('The body has two parts named "request".');
    form.json = bytes;
    return;
  }
  // A browser sends an empty part for a file input that was left empty.
  if (!given && bytes.length === 0) return;
  const name = fileName.safeParse(given).data;
  if (!name)
    throw malformed(
      'Each part named "files" needs a file name of up to 500 characters. With curl, write -F files=@plan.pdf.',
    );
  if (form.uploads.push({ name, bytes }) > MOST_ITEMS)
    throw new Refusal("too_large", TOO_MANY_ITEMS);
}

/** Refuses at the first byte past a limit. */
export function readForm(headers: IncomingHttpHeaders, body: Readable): Promise<Form> {
  return new Promise((resolve, reject) => {
    const broken = (error: unknown): Refusal =>
      error instanceof Refusal
        ? error
        : malformed(`The multipart body cannot be read: ${(error as Error).message}.`);
    if (Number(headers["content-length"]) > MOST_BYTES)
      return reject(new Refusal("too_large", TOO_MANY_BYTES));
    if (!/boundary=/i.test(headers["content-type"] ?? ""))
      return reject(malformed("The multipart Content-Type names no boundary."));

    const form: Form = { json: null, uploads: [] };
    const parser = new Busboy({
      headers: headers as BusboyHeaders,
      preservePath: true,
      isPartAFile: () => true,
    });
    const refuse = (error: unknown): void => {
      body.unpipe(parser);
      reject(broken(error));
    };
    let total = 0;
    body.on(
      "data",
      ({ length }: Buffer) =>
        (total += length) > MOST_BYTES && refuse(new Refusal("too_large", TOO_MANY_BYTES)),
    );
    parser.on("file", (field, stream, name) => {
      stream.on("error", refuse);
      if (field !== "request" && field !== "files")
        return refuse(
          malformed(
            `The part ${quoted(field ?? "")} is unknown. Put the JSON in "request", and each file in "files".`,
          ),
        );
      const [most, what] =
        field === "request"
          ? [MOST_BODY_BYTES, 'The part "request"']
          : [MOST_FILE_BYTES, `The file ${quoted(name ?? "")}`];
      const chunks: Buffer[] = [];
      let size = 0;
      stream.on("data", (chunk: Buffer) => {
        if ((size += chunk.length) <= most) chunks.push(chunk);
        else refuse(new Refusal("too_large", `${what} is over the limit of ${most / 1e6} MB.`));
      });
      stream.on("end", () => {
        try {
          addPart(form, field, name, Buffer.concat(chunks.splice(0)));
        } catch (error) {
          refuse(error);
        }
      });
    });
    parser.on("error", refuse).on("finish", () => resolve(form));
    body.on("error", refuse).pipe(parser);
  });
}
