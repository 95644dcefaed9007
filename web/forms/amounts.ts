// A limit as people type it. One that could be two amounts is never guessed at.
import type { Limit } from "../../client/shown/words.ts";

export const NO_LIMIT = "none";

/** Thousands set off by one mark, and a fraction by the other. */
const FORMS = [
  /^(?<whole>\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(?<fraction>\d*))?$/,
  /^(?<whole>\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(?<fraction>\d*))?$/,
];

export function readLimit(
  limit: Limit,
  typed: string,
): { value: number | null } | { problem: string } {
  const isCost = limit === "max_cost_usd";
  const bare = typed.normalize("NFKC").toLowerCase().trim();
  if (isCost && bare === NO_LIMIT) return { value: null };
  const figure = (isCost ? bare.replace(/^(us)?\$|^usd|(\$|usd)$/g, "").trim() : bare).replace(
    /(?<=\d)[ '’_](?=\d{3}(?!\d))/g,
    "",
  );
  const takesFraction = isCost || limit === "max_seconds";
  const readings = FORMS.flatMap((form) => {
    const { whole, fraction = "" } = form.exec(figure)?.groups ?? {};
    if (whole === undefined || whole + fraction === "" || (fraction && !takesFraction)) return [];
    return Number(`${whole.replace(/\D/g, "") || 0}.${fraction || 0}`);
  });
  const [value, other] = [...new Set(readings)];
  if (value === undefined)
    return {
      problem: takesFraction
        ? `Write a number, such as ${isCost ? "0.50" : "90"}.`
        : "Write a whole number, such as 20.",
    };
  if (other === undefined) return { value };
  const [less, more] = [Math.min(value, other), Math.max(value, other)];
  const plain = String(less).replace(/\.\d{3}$/, "$&0");
  return { problem: `That could be ${plain} or ${more}. Write one of those.` };
}

/** In a form that reads back as only that. */
export const writtenLimit = (value: number | null): string =>
  value === null ? NO_LIMIT : String(value).replace(/^[1-9]\d{0,2}\.\d{3}$/, "$&0");
