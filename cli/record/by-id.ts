// A council by its id: from the service if one answers, and else from this machine's store.
import { setTimeout as sleep } from "node:timers/promises";
import { BlockReader } from "../../ledger/block-reader.ts";
import { bundleBytes } from "../../ledger/bundle.ts";
import { recordOf } from "../../ledger/verify/store.ts";
import { Failure } from "../failure.ts";
import { readSettings, serviceUrl, type Settings } from "../settings.ts";
import { withStore } from "../store.ts";

export interface Found {
  head: string;
  /** Each block is checked against its id, wherever it comes from. */
  blocks: BlockReader;
  bundle: () => Promise<{ head: string; bytes: AsyncIterable<Uint8Array> }>;
}

async function answered(response: Response): Promise<Response> {
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Failure(
    problem.detail ?? `${new URL(response.url).origin} answered ${response.status}.`,
  );
}

const tagOf = ({ headers }: Response): string =>
  /\w{20,}/.exec(headers.get("etag") ?? "")?.[0] ?? "";

/** Null if no service was named, and none is at the usual address. */
async function fromService(
  { url: named, host, port, apiKey }: Settings,
  id: string,
): Promise<Found | null> {
  const url = named ?? serviceUrl(host, port);
  const path = `${url}/v1/councils/${encodeURIComponent(id)}`;
  const headers = new Headers(apiKey ? { authorization: `Bearer ${apiKey}` } : {});
  /** A long record has more blocks than a minute's rate limit. */
  async function get(address: string): Promise<Response> {
    const response = await fetch(address, { headers });
    if (response.status !== 429) return response;
    await sleep(1000 * (Number(response.headers.get("retry-after")) || 1));
    return get(address);
  }
  const first = named || port > 0 ? await get(path).catch(() => null) : null;
  if (!first && named)
    throw new Failure(`No service answers at ${named}. Start it, or mend COUNCIL_URL.`);
  if (!first) return null;
  const { manifest_id: head } = (await (await answered(first)).json()) as { manifest_id: string };
  return {
    head,
    blocks: new BlockReader(async (cid) => {
      const response = await answered(await get(`${url}/v1/blocks/${cid}`));
      return new Uint8Array(await response.arrayBuffer());
    }),
    async bundle() {
      const response = await answered(await get(`${path}/bundle`));
      return { head: tagOf(response), bytes: response.body as AsyncIterable<Uint8Array> };
    },
  };
}

export async function withCouncil<T>(id: string, use: (found: Found) => Promise<T>): Promise<T> {
  const settings = readSettings(process.env);
  const served = await fromService(settings, id);
  if (served) return use(served);
  return withStore(settings, async (ledger) => {
    const record = await recordOf(ledger, id);
    const { head } = record;
    return use({
      head,
      blocks: ledger.blocks,
      bundle: () => Promise.resolve({ head, bytes: bundleBytes(record) }),
    });
  });
}
