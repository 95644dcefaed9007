// A verified bundle, as the commands and the page that show one read it.
import type { Life } from "../core/reports/life.ts";
import { readAnnex } from "./annex.ts";
import { BlockReader } from "./block-reader.ts";
import { gapsIn, type Rooted } from "./bundle.ts";
import type { Verification } from "./verify/verify.ts";

export interface Readable {
  head: string;
  /** Each block is checked against its id, wherever it comes from. */
  blocks: BlockReader;
  life: Life;
}

export async function readableOf(
  bundle: Rooted,
  { manifest_id: head, annex }: NonNullable<Verification["summary"]>,
): Promise<Readable> {
  const blocks = new BlockReader(bundle.source).without(await gapsIn(bundle));
  return {
    head,
    blocks,
    life: {
      annex: await readAnnex(
        blocks,
        annex.map(({ id }) => id),
      ),
    },
  };
}
