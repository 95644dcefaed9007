// A council by its id: from the service if one answers, and else from this machine's store.
import type { CouncilClient } from "../../client/client.ts";
import { resolvePrefix } from "../../client/prefix.ts";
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
  bundle: () => Promise<{ head: string; bytes: AsyncIterable<Uint8Array> }>;
}

async function fromService(client: CouncilClient, prefix: string): Promise<Found> {
  const { council_id: id, manifest_id: head } = await client.get(await client.resolve(prefix));
  return {
    id,
    head,
    blocks: new BlockReader((cid) => client.block(cid)),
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
  if (url) return use(await fromService(clientAt(url, settings), prefix));
  return withStore(settings, async (ledger) => {
    const id = await resolvePrefix(prefix, () => ledger.councilIds());
    const record = await recordOf(ledger, id);
    const { head } = record;
    return use({
      id,
      head,
      blocks: ledger.blocks,
      bundle: () => Promise.resolve({ head, bytes: bundleBytes(record) }),
    });
  });
}
