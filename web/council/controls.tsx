// The commands that a council takes whatever it is waiting for.
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import { Problem } from "../parts/states.tsx";
import { useDoing } from "../requests.ts";
import { useSession } from "../session.ts";
import { useCommands } from "./commands.ts";

export function PauseOrFollowUp(): JSX.Element | null {
  const { client, may } = useSession();
  const { head, send } = useCommands();
  const { run, isBusy, error } = useDoing();
  const id = head.council_id;
  if (!may("run")) return null;
  if (head.status === "complete") {
    return (
      <Link class="button" href={`/new?follows=${id}`}>
        Follow up
      </Link>
    );
  }
  if (head.status !== "in_progress") return null;
  return (
    <>
      <button
        type="button"
        aria-busy={isBusy}
        onClick={() => run(() => send("Pause", (options) => client.pause(id, options)))}
      >
        Pause
      </button>
      <Problem error={error} />
    </>
  );
}

/** It stands far from Pause, since it appears just when that has been pressed. */
export function Archive(): JSX.Element | null {
  const { client, may } = useSession();
  const { head, send } = useCommands();
  const { run, isBusy, error } = useDoing();
  if (head.archived || !may("run") || head.status === "complete" || head.status === "in_progress")
    return null;
  function archive(): void {
    if (confirm("Give this council up for good? Its record stays."))
      run(() => send("Archive", (options) => client.archive(head.council_id, options)));
  }
  return (
    <div class="row">
      <button type="button" aria-busy={isBusy} onClick={archive}>
        Archive
      </button>
      <small>If nobody will finish it</small>
      <Problem error={error} />
    </div>
  );
}
