// A council by its id: from the service if one answers, and else from this machine's store.
import { existsSync } from "node:fs";
import type { CouncilClient } from "../../client/client.ts";
import { resolvePrefix } from "../../client/prefix.ts";
import type { Listed } from "../../client/types.ts";
import { erasuresIn } from "../../core/record/annex.ts";
import { Gaps } from "../../core/record/gaps.ts";
import { readAnnex } from "../../ledger/annex.ts";
import { BlockReader } from "../../ledger/block-reader.ts";
import { bundleBytes } from "../../ledger/bundle.ts";
import { recordOf } from "../../ledger/export.ts";
import { didsOf, readKeys } from "../../ledger/keys.ts";
import type { Readable } from "../../ledger/reading.ts";
import { isRecent } from "../../ledger/sql/migrations.ts";
import { readSettings } from "../../service/settings.ts";
import { withKeyFile } from "../../service/storage.ts";
import { clientAt, findService } from "../connection.ts";
import { withStore } from "../store.ts";

export interface Bundled {
  head: string;
  bytes: AsyncIterable<Uint8Array>;
}

export interface Found extends Readable {
  id: string;
  bundle: () => Promise<Bundled>;
  /** Those that the service says that it signs with. */
  keys: () => Promise<string[]>;
}

export const bundledIn = ({ headers, body }: Response): Bundled => ({
  head: /\w{20,}/.exec(headers.get("etag") ?? "")?.[0] ?? "",
  bytes: body as AsyncIterable<Uint8Array>,
});

export async function foundAt(
  client: CouncilClient,
  { council_id: id, manifest_id: head, workspace, status, archived }: Listed,
): Promise<Found> {
  const blocks = new BlockReader((cid) => client.within(workspace).block(cid));
  const { items = [], followed_by } =
    status === "complete" || archived ? await client.annex(id) : {};
  const annex = await readAnnex(
    blocks,
    items.map((entry) => entry.id),
  );
  return {
    id,
    head,
    blocks: blocks.without(Gaps.of(erasuresIn(annex))),
    life: { annex, followedBy: followed_by },
    bundle: async () => bundledIn(await client.bundle(id)),
    keys: async () => (await client.keys()).items.map(({ did }) => did),
  };
}

export const ownKeys = (keyFile: string): string[] =>
  existsSync(keyFile) ? didsOf(withKeyFile(keyFile, readKeys)) : [];

export async function withCouncil<T>(
  prefix: string,
  use: (found: Found) => Promise<T>,
): Promise<T> {
  const settings = readSettings(process.env);
  const url = await findService(settings);
  if (url) {
    const client = clientAt(url, settings);
    return use(await foundAt(client, await client.get(await client.resolve(prefix))));
  }
  return withStore(settings, async (store) => {
    const ids = async (): Promise<string[]> =>
      (await Promise.all((await store.everyWorkspace()).map((own) => own.councilIds()))).flat();
    const id = await resolvePrefix(prefix, ids);
    const ledger = await store.of(id);
    const [record, annex] = [await recordOf(ledger, id), await ledger.annexes.of(id)];
    const { head } = record;
    return use({
      id,
      head,
      blocks: ledger.blocks.without(Gaps.of(erasuresIn(annex))),
      life: {
        annex,
        followedBy: isRecent(ledger.engine) ? await ledger.relations.followersOf(head) : [],
      },
      bundle: () => Promise.resolve({ head, bytes: bundleBytes(record) }),
      keys: () => Promise.resolve(ownKeys(settings.keyFile)),
    });
  });
}
