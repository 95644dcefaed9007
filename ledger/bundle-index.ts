// Reads a bundle in place. Only an index of it is held, so its size costs no memory.
import { CarIndexer } from "@ipld/car/indexer";
import { carHeader, sectionHead, type Rooted } from "./bundle.ts";

export class NotABundle extends Error {}

interface Section {
  cid: string;
  offset: number;
  blockOffset: number;
  blockLength: number;
}

export interface BundleFile extends Rooted {
  /** How the file differs from the one that holds just these blocks, in this order; or null. */
  differenceFrom: (order: string[]) => string | null;
}

async function indexOf(
  stream: AsyncIterable<Uint8Array>,
  size: number,
): Promise<[root: string, Section[]]> {
  try {
    const indexer = await CarIndexer.fromIterable(stream);
    const [root, ...more] = await indexer.getRoots();
    if (!root || more.length > 0) throw new Error("it does not have exactly one root");
    const sections: Section[] = [];
    for await (const { cid, offset, blockOffset, blockLength } of indexer) {
      // The indexer believes any length that the file declares.
      if (blockLength < 0 || blockOffset + blockLength > size) {
        throw new Error(
          `the section at byte ${offset} does not fit in the file, which may be cut short`,
        );
      }
      sections.push({ cid: cid.toString(), offset, blockOffset, blockLength });
    }
    return [root.toString(), sections];
  } catch (error) {
    // A file that cannot be read at all is not for that reason a faulty one.
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    throw new NotABundle(`The file is not a whole CAR bundle: ${(error as Error).message}.`);
  }
}

type Read = (at: number, length: number) => Buffer;

export async function indexed(
  stream: AsyncIterable<Uint8Array>,
  size: number,
  read: Read,
): Promise<BundleFile> {
  const [root, sections] = await indexOf(stream, size);
  const byCid = new Map(sections.toReversed().map((section) => [section.cid, section]));

  function differenceFrom(order: string[]): string | null {
    if (sections.length > order.length)
      return "It holds a block twice, or one that its root does not reach.";
    const header = carHeader(root);
    if (!header.equals(read(0, header.length))) return "Its header is not canonical.";
    let at = header.length;
    for (const [index, { cid, blockLength }] of sections.entries()) {
      if (cid !== order[index]) return `Its blocks are out of order, from ${cid} on.`;
      const head = sectionHead(cid, blockLength);
      if (!head.equals(read(at, head.length))) return `The section at byte ${at} is not canonical.`;
      at += head.length + blockLength;
    }
    return at === size ? null : "It has bytes after its last block.";
  }

  const source = (cid: string): Promise<Uint8Array | null> => {
    const section = byCid.get(cid);
    return Promise.resolve(section ? read(section.blockOffset, section.blockLength) : null);
  };
  return { root, source, differenceFrom };
}

export function bundleIn(bytes: Buffer): Promise<BundleFile> {
  async function* stream(): AsyncGenerator<Uint8Array> {
    yield bytes;
  }
  return indexed(stream(), bytes.length, (at, length) => bytes.subarray(at, at + length));
}
