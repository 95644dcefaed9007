import type { JSX } from "preact";
import { limitLabel, limitsOf, type Limit } from "../../client/shown/words.ts";
import type { Budget } from "../../client/types.ts";
import { readLimit, writtenLimit } from "./amounts.ts";
import { Field } from "./field.tsx";
import { Mistakes, type Mistake } from "./mistakes.ts";

export type TypedLimits = Partial<Record<Limit, string>>;

export const typedLimits = (budget: Budget): TypedLimits =>
  Object.fromEntries(limitsOf(budget).map(([limit, value]) => [limit, writtenLimit(value)]));

/** It throws what cannot be read. */
export function budgetOf(typed: TypedLimits): Budget {
  const [budget, mistakes] = [{} as Record<string, number | null>, [] as Mistake[]];
  for (const [limit, text] of Object.entries(typed) as [Limit, string][]) {
    if (!text.trim()) continue;
    const read = readLimit(limit, text);
    if ("value" in read) budget[limit] = read.value;
    else mistakes.push({ field: `/budget/${limit}`, name: limitLabel(limit), text: read.problem });
  }
  if (mistakes.length > 0) throw new Mistakes(mistakes);
  return budget;
}

interface Props {
  limits: Limit[];
  typed: TypedLimits;
  /** What holds for a field that is left empty. */
  otherwise?: TypedLimits;
  onInput: (limit: Limit, typed: string) => void;
}

/** Not a browser's field for numbers, which drops a comma that its language does not use. */
export const LimitFields = ({ limits, typed, otherwise, onInput }: Props): JSX.Element => (
  <div class="limits">
    {limits.map((limit) => (
      <Field
        key={limit}
        type="amount"
        field={`/budget/${limit}`}
        label={limitLabel(limit)}
        value={typed[limit] ?? ""}
        placeholder={otherwise?.[limit]}
        onInput={(value) => onInput(limit, value)}
      />
    ))}
  </div>
);
