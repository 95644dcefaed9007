// A council's annex, as signed blocks and the rows that list them.
import * as dagCbor from "@ipld/dag-cbor";
import { CID } from "multiformats/cid";
import { annexBlock, type Addition, type AnnexEntry, type Withheld } from "../core/record/annex.ts";
import type { Manifest } from "../core/record/council.ts";
import type { BlockReader } from "./block-reader.ts";
import type { BlockStore } from "./block-store.ts";
import { Batch } from "./blocks.ts";
import { isSignatureOf, signatureOf, type SigningKey } from "./receipts.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

/** An entry, or a statement of what is withheld. Each has one link. */
type Signable = { parent: string } | { head: string };

const signedBytes = (unsigned: Signable): Uint8Array =>
  dagCbor.encode({
    ...unsigned,
    ...("parent" in unsigned
      ? { parent: CID.parse(unsigned.parent) }
      : { head: CID.parse(unsigned.head) }),
  });

export const signedFields = <Fields extends Signable>(
  unsigned: Fields,
  key: SigningKey,
): Fields & Pick<Withheld, "key" | "signature"> => ({
  ...unsigned,
  ...signatureOf(signedBytes(unsigned), key),
});

export const hasItsSignature = ({
  key,
  signature,
  ...unsigned
}: Omit<AnnexEntry, "id"> | Withheld): boolean =>
  isSignatureOf({ key, signature }, signedBytes(unsigned));

export const readAnnex = (blocks: BlockReader, ids: string[]): Promise<AnnexEntry[]> =>
  Promise.all(ids.map(async (id) => ({ ...(await blocks.node(annexBlock, id)), id })));

export class Annexes {
  /** Null for a store that is too old to have any. */
  readonly #db: Database | null;
  readonly #blocks: BlockStore;

  constructor(db: Database | null, blocks: BlockStore) {
    this.#db = db;
    this.#blocks = blocks;
  }

  /** Oldest first. */
  async ids(councilId: string): Promise<string[]> {
    const query = this.#db
      ?.selectFrom("annex")
      .select("entry_id")
      .where("council_id", "=", forIndex(councilId));
    return ((await query?.orderBy("number").execute()) ?? []).map(({ entry_id }) => entry_id);
  }

  async of(councilId: string): Promise<AnnexEntry[]> {
    return readAnnex(this.#blocks, await this.ids(councilId));
  }

  /** The table's primary key keeps the chain from forking. */
  async append(
    { council_id, manifest_id }: Manifest,
    earlier: AnnexEntry[],
    addition: Addition,
    key: SigningKey,
  ): Promise<AnnexEntry> {
    const [number, parent] = [earlier.length + 1, earlier.at(-1)?.id ?? manifest_id];
    const unsigned = {
      ...addition,
      format: "council-annex/1" as const,
      council_id,
      number,
      parent,
    };
    const [entry, batch] = [signedFields(unsigned, key), new Batch()];
    const id = batch.node(annexBlock, entry);
    await this.#blocks.put(batch);
    await this.#db?.insertInto("annex").values({ council_id, number, entry_id: id }).execute();
    return { ...entry, id };
  }
}
