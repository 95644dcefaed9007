// The one thing that a stop needs from a person.
import type { JSX } from "preact";
import type { Need } from "../../client/shown/needs.ts";
import type { Approval, Manifest } from "../../client/types.ts";
import { Fold } from "../parts/fold.tsx";
import { Prose, Said } from "../parts/text.tsx";
import { useSession } from "../session.ts";
import { AddEvidence } from "./add-evidence.tsx";
import { CommandForm } from "./command-form.tsx";
import { useCommands, type Command } from "./commands.ts";
import { seatLabel } from "./names.ts";
import { Resume } from "./resume.tsx";
import { whyStopped } from "./stops.ts";
import { TypedField } from "./typed-field.tsx";

/** A proposed ruling has a card of its own. */
const ProposedPanel = ({ approval: { proposal } }: { approval: Approval }): JSX.Element | null =>
  "personas" in proposal ? (
    <dl class="terms">
      {proposal.personas.map(({ id, lens }) => (
        <>
          <dt>
            <Said>{seatLabel(proposal, id)}</Said>
          </dt>
          <dd>
            <Prose>{lens}</Prose>
          </dd>
        </>
      ))}
      {proposal.options.length > 0 && <dt>Options</dt>}
      {proposal.options.map((option) => (
        <dd>
          <Prose>{option}</Prose>
        </dd>
      ))}
    </dl>
  ) : null;

const NOTE = "Note for the record";

function Decide({ approval }: { approval: Approval }): JSX.Element {
  const { client } = useSession();
  const { head, unsent } = useCommands();
  const note = unsent.value.typed[NOTE] ?? "";
  const decide =
    (how: "approve" | "deny"): Command =>
    (options) =>
      client[how](head.council_id, approval.id, { ...options, note: note.trim() || undefined });
  return (
    <>
      <ProposedPanel approval={approval} />
      <CommandForm
        role="approve"
        labels={[NOTE]}
        buttons={[
          { name: "Approve", command: decide("approve"), approves: true },
          { name: "Deny", command: decide("deny") },
        ]}
      >
        <TypedField
          label={NOTE}
          field="/note"
          hint="After a denial, the controller reads it."
          rows={2}
        />
      </CommandForm>
    </>
  );
}

const RuleAgain = (): JSX.Element => (
  <Resume button="Rule again" request={() => ({ rule_again: true })} />
);

const WHY = { label: "Why, for the record", field: "/note" };

const Accept = ({ button }: { button: string }): JSX.Element => (
  <Resume approves button={button} field={WHY} request={(note) => ({ accept_risk: true, note })} />
);

const Retry = ({ button }: { button: string }): JSX.Element => (
  <Resume
    button={button}
    field={{
      label: "Another model",
      field: "/models/default",
      hint: "Leave it empty to try the same one.",
      required: false,
    }}
    request={(name) => (name ? { models: { default: name } } : {})}
  />
);

/** The page's heading says what the council waits for. */
export const PastAWait = ({ head }: { head: Manifest }): JSX.Element => (
  <section class="card action stack tight" aria-labelledby="action">
    <h2 id="action">Waiting for {head.waiting?.model}</h2>
    <Retry button="Try now" />
  </section>
);

function Start({ head }: { head: Manifest }): JSX.Element {
  const { client } = useSession();
  const command: Command = (options) => client.start(head.council_id, options);
  return <CommandForm role="run" buttons={[{ name: "Start", command }]} />;
}

function formFor(need: Need, head: Manifest): [title: string, form: JSX.Element] {
  switch (need.kind) {
    case "start":
      return ["A draft", <Start head={head} />];
    case "paused":
      return ["Paused", <Resume button="Resume" />];
    case "fault":
      return ["The service failed", <Resume button="Try again" />];
    case "spending_limit":
      return ["The workspace is at its monthly limit", <Resume button="Resume" />];
    case "approval":
      return [
        `Approve this ${need.approval.subject}?`,
        <>
          {need.isLate && (
            <>
              <p class="note">
                A comment came after this ruling was written, and is unanswered. Ruling again costs
                one turn. To approve is to let it stand as it is.
              </p>
              <RuleAgain />
            </>
          )}
          <Decide approval={need.approval} />
        </>,
      ];
    case "unanswered":
      return [
        "A comment is unanswered",
        <>
          <RuleAgain />
          <Fold name="Or leave it unanswered">
            <Resume button="Let the ruling stand" request={() => ({ rule_again: false })} />
          </Fold>
        </>,
      ];
    case "answer": {
      const { denied } = need;
      const label = denied ? "What should the council do instead?" : "Your answer";
      return [
        denied ? `The ${denied.subject} was denied` : "The council has a question",
        <>
          {denied && <ProposedPanel approval={denied} />}
          <Resume
            button="Answer and resume"
            field={{ label, field: "/answer", rows: 3 }}
            request={(answer) => ({ answer })}
          />
        </>,
      ];
    }
    case "evidence":
      return [
        "The council needs evidence",
        <>
          <AddEvidence resumes />
          <Fold name="Or go on without it">
            <Accept button="Accept the risk" />
          </Fold>
        </>,
      ];
    case "deadlock":
      return [
        "The vote is deadlocked",
        <>
          <Resume
            button="Vote again"
            field={{
              label: "The question, reworded",
              field: "/question",
              rows: 3,
              first: head.brief.question,
            }}
            request={(question) => ({ question })}
          />
          <Fold name="Or add evidence">
            <AddEvidence resumes />
          </Fold>
          <Fold name="Or end with no consensus">
            <Accept button="Accept the deadlock" />
          </Fold>
        </>,
      ];
    case "model":
      return ["A model failed", <Retry button="Try again" />];
    case "attempts": {
      const grant = head.exhaustion?.locked_by ? (
        <p class="soft">Its template allows no further attempt.</p>
      ) : (
        <Resume
          approves
          button="Grant another attempt"
          field={WHY}
          request={(note) => ({ budget: need.budget, note })}
        />
      );
      return [
        "The vote has used its attempts",
        need.deadlocked ? (
          <>
            <Accept button="End with no consensus" />
            <Fold name="Or grant another attempt">{grant}</Fold>
          </>
        ) : (
          grant
        ),
      ];
    }
    case "budget":
      if (head.exhaustion?.locked_by)
        return [
          "The budget has run out",
          head.exhaustion.limit === "max_cost_usd" ? <Retry button="Resume" /> : <></>,
        ];
      return [
        "The budget has run out",
        <Resume
          button="Raise and resume"
          approves={head.require_approval.includes("budget")}
          budget={need.budget}
        />,
      ];
  }
}

export function Action({ need, head }: { need: Need; head: Manifest }): JSX.Element {
  const [[title, form], why] = [formFor(need, head), whyStopped(head, need)];
  return (
    <section class="card action stack tight" aria-labelledby="action">
      <h2 id="action">{title}</h2>
      {why && <Prose>{why}</Prose>}
      {form}
    </section>
  );
}
