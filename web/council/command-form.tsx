// A form whose buttons each send one command to a council.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Budget, Role } from "../../client/types.ts";
import { Fields, submitting } from "../forms/field.tsx";
import { Problem } from "../parts/states.tsx";
import { useDoing } from "../requests.ts";
import { callerInWords, useSession } from "../session.ts";
import { useCommands, type Command } from "./commands.ts";

export interface Button {
  name: string;
  command: Command;
  /** It is not for the council's own author, where the service forbids that. */
  approves?: boolean;
}

interface Props {
  role: Role;
  /** Another role that will do. */
  orRole?: Role;
  /** The first is the usual one, and Enter sends it. */
  buttons: Button[];
  /** Of its fields. */
  labels?: string[];
  onBudget?: (budget: Budget) => void;
  children?: ComponentChildren;
}

export function CommandForm({
  role,
  orRole = role,
  buttons,
  labels = [],
  onBudget,
  children,
}: Props): JSX.Element {
  const { caller, may } = useSession();
  const { head, send, show, mayApprove } = useCommands();
  const { run, isBusy, error } = useDoing();
  useLayoutEffect(() => show(labels), [labels.join("\n")]);
  if (!may(role) && !may(orRole)) {
    return (
      <p class="soft">
        That takes the role {role}, and {callerInWords(caller)} lacks it.
      </p>
    );
  }
  const offered = buttons.filter(({ approves }) => !approves || mayApprove !== false);
  // Until that is known, a button might go from under the pointer.
  const isSettled = mayApprove !== undefined || !buttons.some(({ approves }) => approves);
  const press = ({ name, command }: Button): void => run(() => send(name, command, labels));
  const [usual] = buttons;
  return (
    <form
      class="stack tight"
      onSubmit={submitting(() => usual && offered.includes(usual) && press(usual))}
    >
      {offered.length < buttons.length && (
        <p class="soft">
          {head.approvals.some(({ status, endorsed }) => status === "pending" && endorsed)
            ? "Nobody approves twice, or approves their own council."
            : "This council is your own, and here nobody approves their own."}{" "}
          Another approver must do that.
        </p>
      )}
      {(offered.length > 0 || buttons.length === 0) && children && (
        <Fields class="stack tight" error={error} isSending={isBusy}>
          {children}
        </Fields>
      )}
      <Problem error={error} onBudget={onBudget} />
      <div class="row">
        {isSettled &&
          offered.map((button) => (
            <button
              key={button.name}
              type={button === usual ? "submit" : "button"}
              class={button === usual ? "primary" : undefined}
              aria-busy={isBusy}
              onClick={button === usual ? undefined : () => press(button)}
            >
              {button.name}
            </button>
          ))}
      </div>
    </form>
  );
}
