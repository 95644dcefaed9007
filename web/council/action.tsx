// The one thing that a stop needs from a person.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { stopMessage, type Need } from "../../client/shown/needs.ts";
import { budgetInWords, LIMITS, limitsOf } from "../../client/shown/words.ts";
import type { Approval, Budget, Manifest, ResumeRequest, Role } from "../../client/types.ts";
import { EvidencePicker, offered, type Picked } from "../parts/evidence-picker.tsx";
import { Check, Field } from "../parts/field.tsx";
import { budgetOf, LimitFields, typedLimits } from "../parts/limits.tsx";
import { Prose, Said } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { CommandForm, type Acting } from "./command-form.tsx";

interface ResumeProps extends Acting {
  button: string;
  role?: Role;
  /** What to type, if anything. */
  field?: { label: string; hint?: string; rows?: number; required?: boolean; first?: string };
  request: (typed: string) => ResumeRequest;
}

function Resume({ head, onHead, button, role = "run", field, request }: ResumeProps): JSX.Element {
  const { client } = useSession();
  const { first = "", ...shown } = field ?? { label: "" };
  const [typed, setTyped] = useState(first);
  const resume = (): Promise<Manifest> => client.resume(head.council_id, request(typed.trim()));
  return (
    <CommandForm role={role} onHead={onHead} commands={[[button, resume]]}>
      {field && <Field required {...shown} value={typed} onInput={setTyped} />}
    </CommandForm>
  );
}

function Decide({ head, onHead, approval }: Acting & { approval: Approval }): JSX.Element {
  const { client } = useSession();
  const [note, setNote] = useState("");
  const decide = (how: "approve" | "deny") => (): Promise<Manifest> =>
    client[how](head.council_id, approval.id, { note: note.trim() || undefined });
  return (
    <>
      {"personas" in approval.proposal && (
        <dl class="terms">
          {approval.proposal.personas.map(({ expertise, lens }) => (
            <>
              <dt>
                <Said>{expertise}</Said>
              </dt>
              <dd>
                <Prose>{lens}</Prose>
              </dd>
            </>
          ))}
          {approval.proposal.options.length > 0 && <dt>Options</dt>}
          {approval.proposal.options.map((option) => (
            <dd>
              <Prose>{option}</Prose>
            </dd>
          ))}
        </dl>
      )}
      <CommandForm
        role="approve"
        onHead={onHead}
        commands={[
          ["Approve", decide("approve")],
          ["Deny", decide("deny")],
        ]}
      >
        <Field
          label="Note for the record"
          hint="After a denial, the controller reads it."
          rows={2}
          value={note}
          onInput={setNote}
        />
      </CommandForm>
    </>
  );
}

function Raise({ head, onHead, budget }: Acting & { budget: Budget }): JSX.Element {
  const { client } = useSession();
  const [typed, setTyped] = useState(() => typedLimits(budget));
  const raise = (): Promise<Manifest> =>
    client.resume(head.council_id, { budget: budgetOf(typed) });
  return (
    <CommandForm
      role={head.require_approval.includes("budget") ? "approve" : "run"}
      onHead={onHead}
      commands={[["Raise and resume", raise]]}
    >
      <LimitFields
        limits={limitsOf(budget).map(([limit]) => limit)}
        typed={typed}
        onChange={setTyped}
      />
    </CommandForm>
  );
}

/** With `resumes`, the council goes on at once. */
export function AddEvidence({
  head,
  onHead,
  resumes,
}: Acting & { resumes?: boolean }): JSX.Element {
  const { client } = useSession();
  const [items, setItems] = useState<Picked[]>([]);
  const [replace, setReplace] = useState(true);
  const { evidence, files } = offered(items);
  const { value: pack } = useLoad(
    async (signal) =>
      files.length > 0 ? client.evidence(head.council_id, { file_text: false, signal }) : null,
    [head.evidence_pack_id, files.length > 0],
  );
  const known = files.filter(({ name }) => pack?.evidence.some(({ file }) => file === name));
  async function add(): Promise<Manifest> {
    if (evidence.length === 0) throw new Error("Choose a file, or write a note.");
    const added = await client.addEvidence(
      head.council_id,
      { evidence, replace: replace && known.length > 0 },
      { files },
    );
    if (added.evidence_pack_id === head.evidence_pack_id)
      throw new Error("The council has that evidence already.");
    setItems([]);
    return resumes ? client.resume(head.council_id) : added;
  }
  return (
    <CommandForm
      role="run"
      onHead={onHead}
      commands={[[resumes ? "Add and resume" : "Add evidence", add]]}
    >
      <EvidencePicker items={items} onChange={setItems} />
      {known.length > 0 && (
        <Check
          label={`Replace the earlier ${known.map(({ name }) => name).join(", ")}`}
          checked={replace}
          onChange={setReplace}
        />
      )}
    </CommandForm>
  );
}

const Or = ({ way, children }: { way: string; children: ComponentChildren }): JSX.Element => (
  <details>
    <summary>{way}</summary>
    {children}
  </details>
);

const WHY = { label: "Why, for the record" };

const Accept = ({ button, ...acting }: Acting & { button: string }): JSX.Element => (
  <Resume
    {...acting}
    role="approve"
    button={button}
    field={WHY}
    request={(note) => ({ accept_risk: true, note })}
  />
);

const Retry = (props: Acting & { button: string }): JSX.Element => (
  <Resume
    {...props}
    field={{ label: "Another model", hint: "Leave it empty to try the same one.", required: false }}
    request={(name) => (name ? { models: { default: name } } : {})}
  />
);

/** The page's heading says what the council waits for. */
export const PastAWait = (acting: Acting): JSX.Element => (
  <section class="card action stack tight" aria-labelledby="action">
    <h2 id="action">Waiting for {acting.head.waiting?.model}</h2>
    <Retry {...acting} button="Try now" />
  </section>
);

function Start({ head, onHead }: Acting): JSX.Element {
  const { client } = useSession();
  return (
    <CommandForm
      role="run"
      onHead={onHead}
      commands={[["Start", () => client.start(head.council_id)]]}
    />
  );
}

/** Its title, its form, and our own words for the stop where the API's are about fields. */
function formFor(need: Need, acting: Acting): [title: string, form: JSX.Element, why?: string] {
  const { head } = acting;
  switch (need.kind) {
    case "start":
      return ["A draft", <Start {...acting} />, "Nothing has been spent."];
    case "paused":
      return ["Paused", <Resume {...acting} button="Resume" request={() => ({})} />];
    case "fault":
      return ["The service failed", <Resume {...acting} button="Try again" request={() => ({})} />];
    case "approval":
      return [
        `Approve this ${need.approval.subject}?`,
        <Decide {...acting} approval={need.approval} />,
        need.approval.reason,
      ];
    case "answer": {
      const { denied } = need;
      const label = denied ? "What should the council do instead?" : "Your answer";
      return [
        denied ? `The ${denied.subject} was denied` : "The council has a question",
        <Resume
          {...acting}
          button="Answer and resume"
          field={{ label, rows: 3 }}
          request={(answer) => ({ answer })}
        />,
        denied ? `By ${denied.decided_by}${denied.note ? `: ${denied.note}` : "."}` : undefined,
      ];
    }
    case "evidence":
      return [
        "The council needs evidence",
        <>
          <AddEvidence {...acting} resumes />
          <Or way="Or go on without it">
            <Accept {...acting} button="Accept the risk" />
          </Or>
        </>,
      ];
    case "deadlock":
      return [
        "The vote is deadlocked",
        <>
          <Resume
            {...acting}
            button="Vote again"
            field={{ label: "The question, reworded", rows: 3, first: head.brief.question }}
            request={(question) => ({ question })}
          />
          <Or way="Or add evidence">
            <AddEvidence {...acting} resumes />
          </Or>
          <Or way="Or end with no consensus">
            <Accept {...acting} button="Accept the deadlock" />
          </Or>
        </>,
      ];
    case "model":
      return ["A model failed", <Retry {...acting} button="Try again" />];
    case "attempts": {
      const grant = (
        <Resume
          {...acting}
          role="approve"
          button="Grant another attempt"
          field={WHY}
          request={(note) => ({ budget: need.budget, note })}
        />
      );
      return [
        "The vote has used its attempts",
        need.deadlocked ? (
          <>
            <Accept {...acting} button="End with no consensus" />
            <Or way="Or grant another attempt">{grant}</Or>
          </>
        ) : (
          grant
        ),
      ];
    }
    case "budget": {
      const { limit = "max_cost_usd", ceiling } = head.exhaustion ?? {};
      const name = LIMITS[limit].name.toLowerCase();
      const checks = need.withChecks
        ? ` With ${budgetInWords(need.withChecks)}, its claims are checked too.`
        : "";
      const wayOn =
        ceiling === undefined
          ? `A total of ${budgetInWords(need.budget)} is enough to finish, barring retries.${checks}`
          : `The operator must first raise budget_ceiling.${limit} in the config file.`;
      return [
        "The budget has run out",
        <Raise {...acting} budget={need.budget} />,
        `The next call does not fit the limit on ${name}. All that was paid for is kept. ${wayOn}`,
      ];
    }
  }
}

export function Action({ need, ...acting }: Acting & { need: Need }): JSX.Element {
  const [title, form, why = stopMessage(acting.head)] = formFor(need, acting);
  return (
    <section class="card action stack tight" aria-labelledby="action">
      <h2 id="action">{title}</h2>
      {why && <Prose>{why}</Prose>}
      {form}
    </section>
  );
}
