import type { CouncilClient } from "../client.ts";
import type { Listed, ListQuery, Status } from "../types.ts";

export const STOPPED: Status[] = ["blocked", "exhausted"];
const NOT_STOPPED: Status[] = ["in_progress", "draft", "complete"];

/** The queries for all that match, with those that need a person first. */
export const mostUrgentFirst = (query: ListQuery): ListQuery[] => [
  { ...query, status: STOPPED },
  { ...query, due: true },
  { ...query, status: NOT_STOPPED },
];

export interface Listing {
  items: Listed[];
  has_more: boolean;
}

/** The first `most` that the queries find, one query after another, and each once. */
export async function upTo(
  most: number,
  client: CouncilClient,
  queries: ListQuery[],
  signal?: AbortSignal,
): Promise<Listing> {
  const found = new Map<string, Listed>();
  for (const query of queries) {
    for (let cursor: string | null | undefined; cursor !== null && found.size <= most;) {
      const limit = Math.min(200, most + 1 - found.size);
      const page = await client.list({ ...query, cursor, limit }, { signal });
      for (const one of page.items) found.set(one.council_id, one);
      cursor = page.next_cursor;
    }
  }
  return { items: [...found.values()].slice(0, most), has_more: found.size > most };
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
