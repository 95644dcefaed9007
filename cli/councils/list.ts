import { revisitIf } from "../../client/shown/life.ts";
import { mostUrgentFirst, onlyArchived, upTo } from "../../client/shown/listing.ts";
import { needOf, stateInWords } from "../../client/shown/needs.ts";
import { ago, rulingTitle, shortId } from "../../client/shown/words.ts";
import type { Listed, Status } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { withConnection } from "../connection.ts";
import { asJson, isTerminal, painter, plain, table, tell } from "../terminal/style.ts";

interface Flags {
  status?: Status[];
  reference?: string;
  archived?: boolean;
  due?: boolean;
  limit: number;
  json?: boolean;
}

/** What was decided, and for a decision that is due, what it said should reopen it. */
function remarksOn(council: Listed): string[] {
  const { ruling, standing } = council;
  if (!ruling) return [];
  const outcome = standing?.outcome ? ` (turned out ${standing.outcome})` : "";
  return [
    `${rulingTitle(ruling)}${outcome}: ${ruling.decision}`,
    ...(standing?.due ? revisitIf(council).map((sign) => `Revisit if: ${sign}`) : []),
  ];
}

function rowsOf(council: Listed): string[][] {
  const paint = painter(process.stdout);
  const needsPerson = needOf(council) ?? council.standing?.due;
  const style = needsPerson ? "yellow" : council.status === "complete" ? "green" : "cyan";
  const remarks = remarksOn(council).map((said) => paint("dim", plain(clip(said, 300))));
  const row = [
    shortId(council.council_id),
    paint(style, stateInWords(council)),
    paint("dim", ago(council.created_at)),
    (council.rehearsal ? paint("dim", "[rehearsal] ") : "") +
      plain(clip(council.brief.question, 300)),
  ];
  // A program that reads the list gets one line for each council.
  return isTerminal(process.stdout)
    ? [row, ...remarks.map((said) => ["", "", "", said])]
    : [[...row.slice(0, -1), [row.at(-1), ...remarks].join(" | ")]];
}

export async function list(
  words: string[],
  { status, limit, json, ...filters }: Flags,
): Promise<void> {
  const q = words.join(" ") || undefined;
  const queries =
    (status ?? filters.due) ? [{ ...filters, q, status }] : mostUrgentFirst({ ...filters, q });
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
  if (items.length > 0) console.log(table(items.flatMap(rowsOf), process.stdout));
  if (has_more) tell("There are more, which a higher --limit shows.", "dim");
  if (items.length > 0 || has_more) return;
  if (areArchived) return tell("Only archived councils match. --archived lists them.");
  const isFiltered = q ?? status ?? filters.reference ?? filters.archived ?? filters.due;
  tell(
    isFiltered
      ? "No council matches."
      : 'There are no councils yet. Try: council ask "Should we…?"',
  );
}
