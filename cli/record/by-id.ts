// A council by its id: from the service if one answers, and else from this machine's store.
import type { CouncilClient } from "../../client/client.ts";
import { resolvePrefix } from "../../client/prefix.ts";
import type { Listed } from "../../client/types.ts";
import type { Life } from "../../core/reports/life.ts";
import { readAnnex } from "../../ledger/annex.ts";
import { BlockReader } from "../../ledger/block-reader.ts";
import { bundleBytes } from "../../ledger/bundle.ts";
import { recordOf } from "../../ledger/verify/store.ts";
import { readSettings } from "../../service/settings.ts";
import { clientAt, findService } from "../connection.ts";
import { withStore } from "../store.ts";

export interface Found {
  id: string;
  head: string;
  /** Each block is checked against its id, wherever it comes from. */
  blocks: BlockReader;
  life: () => Promise<Life>;
  bundle: () => Promise<{ head: string; bytes: AsyncIterable<Uint8Array> }>;
}

export function foundAt(
  client: CouncilClient,
  { council_id: id, manifest_id: head, workspace }: Listed,
): Found {
  const blocks = new BlockReader((cid) => client.within(workspace).block(cid));
  return {
    id,
    head,
    blocks,
    async life() {
      const { items, followed_by } = await client.annex(id);
      return {
        annex: await readAnnex(
          blocks,
          items.map((entry) => entry.id),
        ),
        followedBy: followed_by,
      };
    },
    async bundle() {
      const { headers, body } = await client.bundle(id);
      const tag = /\w{20,}/.exec(headers.get("etag") ?? "")?.[0] ?? "";
      return { head: tag, bytes: body as AsyncIterable<Uint8Array> };
    },
  };
}

export async function withCouncil<T>(
  prefix: string,
  use: (found: Found) => Promise<T>,
): Promise<T> {
  const settings = readSettings(process.env);
  const url = await findService(settings);
  if (url) {
    const client = clientAt(url, settings);
    return use(foundAt(client, await client.get(await client.resolve(prefix))));
  }
  return withStore(settings, async (store) => {
    const ids = async (): Promise<string[]> =>
      (await Promise.all((await store.everyWorkspace()).map((own) => own.councilIds()))).flat();
    const id = await resolvePrefix(prefix, ids);
    const ledger = await store.of(id);
    const record = await recordOf(ledger, id);
    const { head } = record;
    return use({
      id,
      head,
      blocks: ledger.blocks,
      life: async () => ({
        annex: await ledger.annexes.of(id),
        followedBy: await ledger.relations.followersOf(head),
      }),
      bundle: () => Promise.resolve({ head, bytes: bundleBytes(record) }),
    });
  });
}
