// A command that the council had moved on from, and words whose field has gone.
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { stateInWords } from "../../client/shown/needs.ts";
import { releaseFiles } from "../forms/files.ts";
import { Prose } from "../parts/text.tsx";
import { useCommands } from "./commands.ts";
import { actsIn } from "./history.ts";
import { Acts } from "./people.tsx";

export function NotDone(): JSX.Element | null {
  const { head, overtaken, dismiss, orphans, unsent, discard } = useCommands();
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (overtaken) notice.current?.focus();
  }, [overtaken?.revisions[0], overtaken?.name]);
  const { typed, added, changed } = unsent.value;
  const isOver = head.status === "complete" || head.archived;
  const items = isOver ? [...added, ...Object.values(changed).flatMap((one) => one ?? [])] : [];
  const left = [
    ...orphans.map((label) => [label, typed[label] ?? ""]),
    ...items.map(({ file, text }) => ["Evidence", file?.name ?? text ?? ""]),
  ].filter(([, text]) => text);
  if (!overtaken && left.length === 0) return null;
  const acts = actsIn(overtaken?.revisions ?? []);
  function close(): void {
    dismiss();
    discard(orphans);
    releaseFiles(items.flatMap(({ key }) => (key ? { key } : [])));
    if (isOver) unsent.update(() => ({ added: [], changed: {} }));
  }
  return (
    <div class="note not-done" role="alert" ref={notice} tabIndex={-1}>
      <div class="stack tight">
        <p>
          <strong>
            {overtaken
              ? `“${overtaken.name}” ${overtaken.isUnanswered ? "got no answer, and" : "was not done:"} the council`
              : "The council"}{" "}
            has moved on.
          </strong>{" "}
          It is now: {stateInWords(head)}.
        </p>
        {acts.length > 0 && <Acts acts={acts} />}
        {left.length > 0 && (
          <dl class="terms">
            {left.map(([label, text = ""]) => (
              <>
                <dt>Not sent: {label}</dt>
                <dd>
                  <Prose>{text}</Prose>
                </dd>
              </>
            ))}
          </dl>
        )}
      </div>
      <button type="button" onClick={close}>
        {left.length > 0 ? "Discard" : "Dismiss"}
      </button>
    </div>
  );
}
