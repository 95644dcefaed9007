// A form whose buttons each send one command to a council.
import type { ComponentChildren, JSX } from "preact";
import type { Manifest, Role } from "../../client/types.ts";
import { submitting } from "../parts/field.tsx";
import { Problem } from "../parts/states.tsx";
import { useDoing } from "../requests.ts";
import { useSession } from "../session.ts";

export interface Acting {
  head: Manifest;
  onHead: (head: Manifest) => void;
}

interface FormProps extends Pick<Acting, "onHead"> {
  role: Role;
  /** Each button's label and command. The first is the usual one, and Enter sends it. */
  commands: [string, () => Promise<Manifest>][];
  children?: ComponentChildren;
}

export function CommandForm({ role, commands, onHead, children }: FormProps): JSX.Element {
  const { caller, may } = useSession();
  const { run, isBusy, error } = useDoing();
  const send = (at: number): void => run(async () => commands[at]?.[1]().then(onHead));
  if (!may(role)) {
    return (
      <p class="soft">
        That takes the role {role}, and the key {caller.name} lacks it.
      </p>
    );
  }
  return (
    <form class="stack tight" onSubmit={submitting(() => send(0))}>
      {children}
      <Problem error={error} />
      <div class="row">
        {commands.map(([label], at) => (
          <button
            type={at === 0 ? "submit" : "button"}
            class={at === 0 ? "primary" : undefined}
            aria-busy={isBusy}
            onClick={at === 0 ? undefined : () => send(at)}
          >
            {label}
          </button>
        ))}
      </div>
    </form>
  );
}
