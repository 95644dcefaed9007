import type { JSX } from "preact";
import { LIMITS, limitsOf, type Limit } from "../../client/shown/words.ts";
import type { Budget } from "../../client/types.ts";
import { Field } from "./field.tsx";

export type TypedLimits = Partial<Record<Limit, string>>;

export const typedLimits = (budget: Budget): TypedLimits =>
  Object.fromEntries(limitsOf(budget).map(([limit, value]) => [limit, String(value ?? "")]));

export const budgetOf = (typed: TypedLimits): Budget =>
  Object.fromEntries(
    Object.entries(typed).flatMap(([limit, value]) =>
      value.trim() ? [[limit, Number(value)]] : [],
    ),
  );

interface Props {
  limits: Limit[];
  typed: TypedLimits;
  /** What holds for a field that is left empty. */
  otherwise?: TypedLimits;
  onChange: (typed: TypedLimits) => void;
}

export const LimitFields = ({ limits, typed, otherwise, onChange }: Props): JSX.Element => (
  <div class="limits">
    {limits.map((limit) => {
      const { name, unit } = LIMITS[limit];
      return (
        <Field
          type="number"
          label={unit ? `${name} in ${unit}` : name}
          value={typed[limit] ?? ""}
          placeholder={otherwise?.[limit]}
          onInput={(value) => onChange({ ...typed, [limit]: value })}
        />
      );
    })}
  </div>
);
