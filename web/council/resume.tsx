// A form that resumes a council, with what its stop needs typed.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { limitLabel, limitsOf, type Limit } from "../../client/shown/words.ts";
import type { Budget, ResumeRequest } from "../../client/types.ts";
import { Field, type FieldProps } from "../forms/field.tsx";
import { budgetOf, LimitFields, typedLimits } from "../forms/limits.tsx";
import { useSession } from "../session.ts";
import { CommandForm } from "./command-form.tsx";
import { useCommands, type Command } from "./commands.ts";

interface Props {
  button: string;
  approves?: boolean;
  /** What to type, if anything. */
  field?: Omit<FieldProps, "value" | "onInput"> & { first?: string };
  /** Limits to offer. A refusal may bring more. */
  budget?: Budget;
  request?: (typed: string) => ResumeRequest;
}

export function Resume({ button, approves, field, budget, request }: Props): JSX.Element {
  const { client } = useSession();
  const { head, unsent, type, discard } = useCommands();
  const [more, setMore] = useState<Budget>({});
  const { typed } = unsent.value;
  const offered = typedLimits({ ...budget, ...more });
  const limits = Object.keys(offered) as Limit[];
  const amounts = Object.fromEntries(
    limits.map((limit) => [limit, typed[limitLabel(limit)] ?? offered[limit]]),
  );
  const { first = "", ...shown } = field ?? { label: "" };
  const words = typed[shown.label] ?? first;

  const command: Command = async (options) => {
    const asked = request?.(words.trim()) ?? {};
    const raised = limits.length > 0 && { budget: { ...asked.budget, ...budgetOf(amounts) } };
    return client.resume(head.council_id, { ...asked, ...raised }, options);
  };
  function onBudget(enough: Budget): void {
    setMore({ ...more, ...enough });
    discard(limitsOf(enough).map(([limit]) => limitLabel(limit)));
  }

  return (
    <CommandForm
      role={approves ? "approve" : "run"}
      buttons={[{ name: button, command, approves }]}
      labels={[...(field ? [field.label] : []), ...limits.map(limitLabel)]}
      onBudget={onBudget}
    >
      {(field ?? limits.length > 0) && (
        <>
          {field && (
            <Field
              required
              {...shown}
              value={words}
              onInput={(value) => type(field.label, value)}
            />
          )}
          {limits.length > 0 && (
            <LimitFields
              limits={limits}
              typed={amounts}
              onInput={(limit, value) => type(limitLabel(limit), value)}
            />
          )}
        </>
      )}
    </CommandForm>
  );
}
