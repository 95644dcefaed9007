// What people have said in a council, with the ruling's answers.
import type { JSX } from "preact";
import { needOf } from "../../client/shown/needs.ts";
import type { Manifest } from "../../client/types.ts";
import { Fold } from "../parts/fold.tsx";
import { Prose, Said, When } from "../parts/text.tsx";
import { useSession } from "../session.ts";
import { CommandForm } from "./command-form.tsx";
import { useCommands, type Command } from "./commands.ts";
import { TypedField } from "./typed-field.tsx";
import { WITHHELD } from "../../core/record/gaps.ts";

const LABEL = "Your comment";

function NewComment(): JSX.Element {
  const { client } = useSession();
  const { head, unsent } = useCommands();
  const text = unsent.value.typed[LABEL] ?? "";
  // It is for the council, whatever revision that has come to.
  const command: Command = () => client.comment(head.council_id, text.trim());
  return (
    <Fold name="Add a comment" startsOpen={text !== ""}>
      <CommandForm
        role="run"
        orRole="approve"
        labels={[LABEL]}
        buttons={[{ name: "Comment", command }]}
      >
        <TypedField
          required
          label={LABEL}
          field="/text"
          rows={3}
          hint="An objection, or context. The ruling answers it, and nothing starts again. It is no evidence, and no vote."
        />
      </CommandForm>
    </Fold>
  );
}

export function Comments({
  head,
  isPast,
}: {
  head: Manifest;
  isPast: boolean;
}): JSX.Element | null {
  const { may } = useSession();
  const { comments, ruling } = head;
  const need = needOf(head);
  const isOpen = !isPast && !ruling && !head.archived && (may("run") || may("approve"));
  const isLate =
    ruling ?? (need?.kind === "unanswered" || (need?.kind === "approval" && need.isLate));
  if (comments.length === 0 && !isOpen) return null;
  return (
    <section class="stack tight">
      {comments.length > 0 && <h2>Comments</h2>}
      {comments.map(({ id, actor, at, text, answer }) => (
        <div class="card stack tight" key={id}>
          {id !== WITHHELD && (
            <small>
              {id}, <Said>{actor}</Said>, <When time={at} />
            </small>
          )}
          <Prose>{text}</Prose>
          {answer === null ? (
            <p class={isLate ? "warned" : "soft"}>
              {isLate
                ? "Unanswered. It came after the ruling was written."
                : "There is no ruling yet to answer it."}
            </p>
          ) : (
            <div class="dissent">
              <h3>The ruling's answer</h3>
              <Prose>{answer}</Prose>
            </div>
          )}
        </div>
      ))}
      {isOpen && <NewComment key="new" />}
    </section>
  );
}
