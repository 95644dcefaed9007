import { NOT_STOPPED, onlyArchived, STOPPED, upTo } from "../../client/shown/listing.ts";
import { needOf, stateInWords } from "../../client/shown/needs.ts";
import { ago, shortId } from "../../client/shown/words.ts";
import type { Listed, Status } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { withConnection } from "../connection.ts";
import { asJson, painter, plain, table, tell } from "../terminal/style.ts";

interface Flags {
  status?: Status[];
  reference?: string;
  archived?: boolean;
  limit: number;
  json?: boolean;
}

function rowOf(council: Listed): string[] {
  const paint = painter(process.stdout);
  const style = needOf(council) ? "yellow" : council.status === "complete" ? "green" : "cyan";
  return [
    shortId(council.council_id),
    paint(style, stateInWords(council)),
    paint("dim", ago(council.created_at)),
    (council.rehearsal ? paint("dim", "[rehearsal] ") : "") +
      plain(clip(council.brief.question, 300)),
  ];
}

export async function list(
  words: string[],
  { status, limit, json, ...filters }: Flags,
): Promise<void> {
  const q = words.join(" ") || undefined;
  const queries = (status ? [status] : [STOPPED, NOT_STOPPED]).map((some) => ({
    ...filters,
    q,
    status: some,
  }));
  const { items, has_more, areArchived } = await withConnection("records", (connection) =>
    connection.use(async (client) => {
      const found = await upTo(limit, client, queries);
      return {
        ...found,
        areArchived: await onlyArchived([found], client, { ...filters, q, status }),
      };
    }),
  );
  if (json) return console.log(asJson({ items, has_more }));
  if (items.length > 0) console.log(table(items.map(rowOf), process.stdout));
  if (has_more) tell("There are more, which a higher --limit shows.", "dim");
  if (items.length > 0 || has_more) return;
  if (areArchived) return tell("Only archived councils match. --archived lists them.");
  const isFiltered = q ?? status ?? filters.reference ?? filters.archived;
  tell(
    isFiltered
      ? "No council matches."
      : 'There are no councils yet. Try: council ask "Should we…?"',
  );
}
