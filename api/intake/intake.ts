// From a request's evidence and uploads to items that have been read. It stores nothing.
import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { invalidField, invalidFields, Refusal, type FieldError } from "../../core/base/refusal.ts";
import { supports } from "../../core/engine/versions.ts";
import type { Offer } from "../../core/evidence/items.ts";
import { MOST_PACK_BYTES, TOO_MANY_BYTES, type OfferedItem } from "../../core/evidence/offers.ts";
import type { Content, Item } from "../../core/evidence/pack.ts";
import type { State } from "../../core/record/council.ts";
import type { BlockReader } from "../../ledger/block-reader.ts";
import { Batch } from "../../ledger/blocks.ts";
import { writeBytes, writeContent } from "../../ledger/packs.ts";
import { FileReader, type Job, type Refused, type Result } from "../../readers/process/parent.ts";
import { readProse } from "../../readers/text/prose.ts";
import { quoted, type Upload } from "./multipart.ts";

/** Text up to this size is split at once, which is quicker than starting a process. */
const SMALL_BYTES = 200_000;

/** Readers that run side by side. Further requests wait their turn. */
const readers = pLimit(2);

export interface Offered {
  evidence?: OfferedItem[];
  uploads: Upload[];
}

/** An item, and what it is to be read from, unless the pack already has it. */
interface Wanted {
  item: OfferedItem;
  from: Job | Content;
  pointer: string;
  /** Its place among the uploads, if it is one. */
  upload?: number;
}

function storedFile({ id, file, text }: OfferedItem, current: Item[], pointer: string): Content {
  const named = current.filter(({ content }) => content.file?.name === file);
  const content = (named.find((item) => item.id === id) ?? named[0])?.content;
  if (!content) {
    throw invalidField(
      `${pointer}/file`,
      `names no uploaded file. Send ${quoted(file ?? "")} in a multipart part named "files"`,
    );
  }
  if (text !== undefined && !content.bytes.equals(Buffer.from(text))) {
    throw invalidField(
      `${pointer}/text`,
      'is not the text of that file. Upload the file anew, or leave out "file"',
    );
  }
  return content;
}

/** The listed items in their order, and then each upload that none of them labels. */
function wantedBy({ evidence = [], uploads }: Offered, current: Item[]): Wanted[] {
  const unclaimed = new Set(uploads);
  const uploaded = (item: OfferedItem, from: Upload): Wanted => {
    const upload = uploads.indexOf(from);
    return {
      item,
      from: { ...from, encoding: item.encoding ?? undefined },
      upload,
      pointer: `/files/${upload}`,
    };
  };
  const listed = evidence.map((item, index): Wanted => {
    const pointer = `/evidence/${index}`;
    if (item.file === undefined)
      return { item, pointer, from: { name: null, bytes: Buffer.from(item.text ?? "") } };
    // Files of one name, from different folders, go to the items of that name in order.
    const upload = [...unclaimed, ...uploads].find(({ name }) => name === item.file);
    if (!upload) return { item, pointer, from: storedFile(item, current, pointer) };
    if (item.text !== undefined)
      throw invalidField(
        `${pointer}/text`,
        "cannot stand beside an upload. Make it an item of its own",
      );
    unclaimed.delete(upload);
    return uploaded(item, upload);
  });
  return [...listed, ...[...unclaimed].map((upload) => uploaded({}, upload))];
}

const isReadAs = ({ file }: Content, encoding?: string | null): boolean =>
  !encoding || file?.encoding === encoding;

type Read = (job: Job) => Promise<Result>;

/** An original that the pack already has keeps its extraction, however this release would read it. */
async function contentOf(
  batch: Batch,
  job: Job,
  [current, salt]: [Item[], string | undefined],
  read: Read,
): Promise<Content | Refused> {
  const { name, bytes, encoding } = job;
  const original = await writeBytes(batch, bytes, salt);
  const known = current.find(
    ({ content }) =>
      content.links.original === original &&
      (content.file?.name ?? null) === name &&
      isReadAs(content, encoding),
  );
  if (known) return known.content;
  const result = await read(job);
  if ("refused" in result) return result;
  const file =
    name === null
      ? null
      : {
          name,
          size: bytes.length,
          read_as: result.kind,
          notes: result.notes,
          ...(encoding && { encoding }),
        };
  return writeContent(
    batch,
    original,
    { file, text: result.text ?? bytes, spans: result.spans },
    salt,
  );
}

/** An item that takes the place of a sealed one is sealed too, and keeps its salt only if it is the same. */
async function saltFor(
  { id, sealed }: OfferedItem,
  { name, bytes }: Job,
  current: Item[],
): Promise<string | undefined> {
  if (sealed === false) return undefined;
  const held = current.filter(({ content }) => content.salt);
  const isSameSize = ({ content }: Item): boolean =>
    (content.file?.size ?? content.bytes.length) === bytes.length;
  for (const { content } of held.filter(isSameSize))
    if ((await writeBytes(new Batch(), bytes, content.salt)) === content.links.original)
      return content.salt;
  const replaces = held.some((one) => one.id === id || one.content.file?.name === name);
  return sealed || replaces ? randomBytes(16).toString("hex") : undefined;
}

async function offersOf(
  batch: Batch,
  wanted: Wanted[],
  current: Item[],
  read: Read,
): Promise<Offer[]> {
  const offers: Offer[] = [];
  const errors: FieldError[] = [];
  const unreadable: { file: number; reason: string }[] = [];
  let size = 0;
  for (const { item, from, pointer, upload } of wanted) {
    const content =
      "links" in from
        ? from
        : await contentOf(batch, from, [current, await saltFor(item, from, current)], read);
    if ("refused" in content) {
      const name = "name" in from && from.name !== null ? quoted(from.name) : "The text";
      errors.push({ pointer, detail: `${name} ${content.refused}` });
      if (upload !== undefined) unreadable.push({ file: upload, reason: content.refused });
      // Past a limit of time or memory, the rest of the files might each take as long.
      if (content.isOverLimit) break;
      continue;
    }
    if ((size += content.bytes.length) > MOST_PACK_BYTES)
      throw new Refusal("too_large", TOO_MANY_BYTES);
    const { id, label = null, source = null, as_of = null, git } = item;
    offers.push({ id, label, source, as_of, ...(git && { git }), content });
  }
  if (errors.length > 0) throw invalidFields(errors, { unreadable });
  return offers;
}

const readHere: Read = ({ bytes }) =>
  Promise.resolve({ ...readProse(Buffer.from(bytes).toString()), text: null, kind: "text" });

/** Format 1 has no place for an item's encoding or its checkout. */
function inFormat1({ git: _git, content, ...offer }: Offer): Offer {
  const { encoding, ...file } = content.file ?? {};
  return { ...offer, content: encoding ? ({ ...content, file } as Content) : content };
}

/** Adds the blocks of all that is offered to `batch`. One file that cannot be read refuses them all. */
export async function ingest(
  batch: Batch,
  offered: Offered,
  deadlineMs: number,
  known?: { state: State; blocks: BlockReader },
): Promise<Offer[]> {
  const current = known?.state.pack.items ?? [];
  const wanted = wantedBy(offered, current);
  // A file that the pack has is read again if its item names another encoding, or seals it.
  for (const one of wanted) {
    const { from, item } = one;
    if (item.sealed && known && !supports(known.state.council, "item_origins"))
      throw invalidField(
        `${one.pointer}/sealed`,
        "is newer than this council's format. Create another council for it",
      );
    if (!known || !("links" in from)) continue;
    if (isReadAs(from, item.encoding) && (item.sealed ?? !!from.salt) === !!from.salt) continue;
    const bytes = await known.blocks.bytes(from.links.original);
    one.from = { name: item.file ?? null, bytes, encoding: item.encoding ?? undefined };
  }
  const jobs = wanted.flatMap(({ from }) => ("links" in from ? [] : from));
  const size = jobs.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const offers = await (jobs.every(({ name }) => name === null) && size <= SMALL_BYTES
    ? offersOf(batch, wanted, current, readHere)
    : readers(() => {
        const reader = new FileReader(deadlineMs);
        return offersOf(batch, wanted, current, (job) => reader.read(job)).finally(() =>
          reader.close(),
        );
      }));
  return known && !supports(known.state.council, "item_origins") ? offers.map(inFormat1) : offers;
}
