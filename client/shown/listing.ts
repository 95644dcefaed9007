import type { CouncilClient } from "../client.ts";
import type { Listed, ListQuery, Status } from "../types.ts";

export const STOPPED: Status[] = ["blocked", "exhausted"];
export const NOT_STOPPED: Status[] = ["in_progress", "draft", "complete"];

export interface Listing {
  items: Listed[];
  has_more: boolean;
}

/** The first `most` that the queries find, one query after another. */
export async function upTo(
  most: number,
  client: CouncilClient,
  queries: ListQuery[],
  signal?: AbortSignal,
): Promise<Listing> {
  const found: Listed[] = [];
  for (const query of queries) {
    for (let cursor: string | null | undefined; cursor !== null && found.length <= most;) {
      const limit = Math.min(200, most + 1 - found.length);
      const page = await client.list({ ...query, cursor, limit }, { signal });
      found.push(...page.items);
      cursor = page.next_cursor;
    }
  }
  return { items: found.slice(0, most), has_more: found.length > most };
}

/** Whether a search that found nothing would find something in the archive. */
export async function onlyArchived(
  found: Listing[],
  client: CouncilClient,
  query: ListQuery,
  signal?: AbortSignal,
): Promise<boolean> {
  if (!query.q || query.archived || found.some(({ items }) => items.length > 0)) return false;
  return (await client.list({ ...query, archived: true, limit: 1 }, { signal })).items.length > 0;
}
