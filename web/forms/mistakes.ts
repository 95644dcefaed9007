// What is wrong with a form, in the form's own words, and which of its fields to mark.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { inWords, LIMITS, limitLabel, type Limit } from "../../client/shown/words.ts";
import { hasCode } from "../../client/transport.ts";
import type { Budget, Problem } from "../../client/types.ts";
import { capitalised, clip, inSeries } from "../../core/base/text.ts";

export interface Mistake {
  /** The request's pointer to the field; or an item's key, and then its part, such as "/as_of". */
  field: string;
  /** Null if the text says what it is about. */
  name: string | null;
  text: string;
  /** Limits with which it would go through. */
  budget?: Budget;
}

export class Mistakes extends Error {
  readonly all: Mistake[];

  constructor(all: Mistake[]) {
    super(all.map(({ text }) => text).join(" "));
    this.all = all;
  }
}

/** What the pointers of a refusal point into. */
export interface Sent {
  request?: object;
  evidence?: { key: string; name: string }[];
  files?: { key: string }[];
}

type FieldError = NonNullable<Problem["errors"]>[number];

const NAMES: Record<string, string> = {
  default: "Model",
  as_of: "Date",
  answer: "Your answer",
  review_at: "Review on",
};

const nameOf = (field: string): string =>
  field in LIMITS ? limitLabel(field as Limit) : (NAMES[field] ?? inWords(field));

const sentence = (text: string): string => capitalised(text).replace(/(?<![.?!])$/, ".");

function wordsFor({ detail, reason, models = [] }: FieldError, line: string | null): string {
  if (reason === "no_provider")
    return `No provider here serves it. Use one of: ${models.join(", ")}`;
  if (reason === "no_price")
    return `No price is known for ${inSeries(models) || "earlier calls"}, so a limit on cost cannot be held`;
  if (line === null || detail.includes(`"${line.toLowerCase()}"`)) return detail;
  return `“${clip(line, 60)}” ${reason === "repeated" ? "is there twice" : detail}`;
}

function mistakeOf(error: FieldError, { request = {}, evidence, files }: Sent): Mistake {
  const [, first = "", second, part] = error.pointer.split("/");
  const at = Number(second);
  if (first === "files") return { field: files?.[at]?.key ?? "", name: null, text: error.detail };
  const item = first === "evidence" ? evidence?.[at] : undefined;
  if (item) {
    const field = part === "as_of" || part === "encoding" ? `${item.key}/${part}` : item.key;
    const name = part ? `${nameOf(part)} of ${item.name}` : capitalised(item.name);
    return { field, name, text: sentence(error.detail) };
  }
  const list = (request as Record<string, unknown>)[first];
  const line = Array.isArray(list) && typeof list[at] === "string" ? list[at] : null;
  const steps = second !== undefined && Number.isNaN(at) ? [first, second] : [first];
  return {
    field: `/${steps.join("/")}`,
    name: nameOf(steps.at(-1) ?? "") || null,
    text: sentence(wordsFor(error, line)),
    ...(error.reason === "no_price" && { budget: { max_cost_usd: null } }),
  };
}

export function mistakesIn(error: unknown, sent: Sent = {}): Mistake[] {
  if (error instanceof Mistakes) return error.all;
  if (hasCode(error, "invalid"))
    return error.problem.errors?.map((one) => mistakeOf(one, sent)) ?? [];
  if (!hasCode(error, "budget_too_small")) return [];
  const { limit, needed, suggested_budget } = error.problem as Problem & {
    limit: Limit;
    needed: number;
    suggested_budget: Budget;
  };
  const text = `The next call needs at least ${LIMITS[limit].shown(needed)}.`;
  return [{ field: `/budget/${limit}`, name: limitLabel(limit), text, budget: suggested_budget }];
}

/** For a request's `catch`. */
export const asMistakes =
  (sent: Sent) =>
  (error: unknown): never => {
    const mistakes = mistakesIn(error, sent);
    throw mistakes.length > 0 ? new Mistakes(mistakes) : error;
  };

export const MistakesContext = createContext<Mistake[]>([]);

/** What is wrong with one field of the form around it, if anything. */
export const useMistake = (field: string | undefined): string | undefined =>
  useContext(MistakesContext)
    .filter((one) => one.field === field)
    .map(({ text }) => text)
    .join(" ") || undefined;
