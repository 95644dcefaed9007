import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useLocation, useSearchParams } from "wouter-preact";
import { hasCode, randomKey } from "../../client/transport.ts";
import type { Budget, Catalog, Manifest } from "../../client/types.ts";
import { capitalised } from "../../core/base/text.ts";
import { EvidencePicker, offered, type Picked } from "../parts/evidence-picker.tsx";
import { Check, Field, submitting } from "../parts/field.tsx";
import { LimitFields, typedLimits } from "../parts/limits.tsx";
import { Once, Problem } from "../parts/states.tsx";
import { useTitle } from "../parts/text.tsx";
import { useDoing, useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { firstDraft, keepDraft, requestOf, type Approvable, type Draft } from "./draft.ts";
import { EstimateCard, useEstimate } from "./estimate.tsx";
import { FollowUp } from "./follow-up.tsx";
import { PanelFields } from "./panel.tsx";

const APPROVALS: [Approvable, string][] = [
  ["panel", "The panel, before it sits"],
  ["ruling", "The ruling, before it stands"],
  ["unsupported", "A ruling with a claim that its passage does not bear out"],
  ["budget", "Any raise of the budget"],
];

type TextField = { [Name in keyof Draft]: Draft[Name] extends string ? Name : never }[keyof Draft];

/** Enter in a field would send the form, and that spends money. */
function ignoreEnter(event: KeyboardEvent): void {
  const { key, target } = event;
  if (key === "Enter" && target instanceof HTMLInputElement && target.type !== "file")
    event.preventDefault();
}

function Form({ catalog, followed }: { catalog: Catalog; followed: Manifest | null }): JSX.Element {
  const { client } = useSession();
  const [, navigate] = useLocation();
  const [draft, setDraft] = useState(() => firstDraft(followed));
  const [items, setItems] = useState<Picked[]>(draft.notes);
  const change = (fields: Partial<Draft>): void => setDraft((last) => ({ ...last, ...fields }));
  useEffect(
    () => keepDraft({ ...draft, notes: items.filter(({ file }) => !file) }, followed),
    [draft, items],
  );

  // The same form sent twice, as after a lost answer, makes one council.
  const idempotencyKey = useMemo(randomKey, [draft, items]);
  const { evidence, files } = offered(items);
  const request = { ...requestOf(draft, followed), evidence };
  const estimating = useEstimate(request, files, idempotencyKey);
  const { run, isBusy, error: refusal } = useDoing();
  const [sentAs, setSentAs] = useState<string>();
  const error = (sentAs === idempotencyKey && refusal) || estimating.error;

  async function convene(): Promise<void> {
    setSentAs(idempotencyKey);
    const { council_id } = await client.create(request, { files, idempotencyKey });
    keepDraft(null, followed);
    navigate(`/councils/${council_id}`);
  }

  function field(
    name: TextField,
    label: string,
    more: Partial<Parameters<typeof Field>[0]> = {},
  ): JSX.Element {
    const wrong =
      hasCode(error, "invalid") &&
      error.problem.errors?.find(({ pointer }) => pointer.split("/")[1] === name);
    return (
      <Field
        {...more}
        label={label}
        value={draft[name]}
        error={wrong ? `${capitalised(wrong.detail)}.` : undefined}
        onInput={(value) => change({ [name]: value })}
      />
    );
  }
  const limits = {
    typed: draft.budget,
    otherwise: estimating.value ? typedLimits(estimating.value.budget as Budget) : {},
    onChange: (budget: Draft["budget"]) => change({ budget }),
  };
  const requires = (what: Approvable) => (checked: boolean) =>
    change({
      require_approval: [
        ...draft.require_approval.filter((one) => one !== what),
        ...(checked ? [what] : []),
      ],
    });

  return (
    <form class="columns" onKeyDown={ignoreEnter} onSubmit={submitting(() => run(convene))}>
      <div class="stack">
        {followed && (
          <FollowUp
            followed={followed}
            showsVerdict={draft.include_previous_verdict}
            onShowsVerdict={(include_previous_verdict) => change({ include_previous_verdict })}
            onEvidence={(brought) => setItems((had) => [...brought, ...had])}
          />
        )}
        {field("question", "Question", {
          rows: 3,
          required: true,
          placeholder: "Should we…?",
          hint: "One decision, worded so that it leans no way.",
        })}
        {field("options", "Options", {
          rows: 3,
          hint: "One to a line. Leave it empty, and the council frames them.",
        })}
        <details>
          <summary>Criteria, constraints and authority</summary>
          <div class="stack">
            {field("success_criteria", "Success criteria", { rows: 2, hint: "One to a line." })}
            {field("constraints", "Constraints", { rows: 2, hint: "One to a line." })}
            {field("authority_boundary", "Authority boundary", {
              hint: "A ruling that goes past it needs approval.",
            })}
            {field("required_output", "Required output", { hint: "Such as a rollback plan." })}
            {field("reference", "Reference", { hint: "Your own ticket or commit." })}
          </div>
        </details>
        <fieldset>
          <legend>Evidence</legend>
          <EvidencePicker items={items} onChange={setItems} />
        </fieldset>
        <PanelFields catalog={catalog} draft={draft} change={change} />
        <fieldset class="stack tight">
          <legend>Budget</legend>
          <LimitFields {...limits} limits={["max_cost_usd", "max_model_calls"]} />
          <details>
            <summary>Other limits, and the model</summary>
            <div class="stack">
              <LimitFields
                {...limits}
                limits={["max_tokens", "max_seconds", "max_rounds", "max_tool_calls"]}
              />
              {field("model", "Model", {
                hint: "Leave it empty for the service's own. The name rehearsal is a free stand-in.",
              })}
              {field("checker", "Checker", {
                hint: "The model that checks claims. Leave it empty for the controller's.",
              })}
            </div>
          </details>
        </fieldset>
        <fieldset>
          <legend>A person must approve</legend>
          {APPROVALS.map(([what, label]) => (
            <Check
              label={label}
              checked={draft.require_approval.includes(what)}
              onChange={requires(what)}
            />
          ))}
        </fieldset>
      </div>
      <section class="card stack tight pinned" aria-labelledby="estimate">
        <h2 id="estimate">Estimate</h2>
        <EstimateCard
          estimating={estimating}
          onRaise={(budget) => change({ budget: { ...draft.budget, ...typedLimits(budget) } })}
          onReading={(reading) => change({ reading })}
        />
        <Problem error={error} />
        <button class="primary" aria-busy={isBusy}>
          Convene the council
        </button>
      </section>
    </form>
  );
}

export function NewPage(): JSX.Element {
  const { client, caller, may } = useSession();
  const follows = useSearchParams()[0].get("follows");
  const title = follows ? "Follow up" : "New council";
  useTitle(title);
  const loaded = useLoad(
    async (signal) => {
      const [catalog, followed] = await Promise.all([
        client.protocols({ signal }),
        follows ? client.get(follows, { signal }) : null,
      ]);
      return { catalog, followed };
    },
    [follows],
  );
  return (
    <div class="stack">
      <h1>{title}</h1>
      {may("run") ? (
        <Once loaded={loaded}>
          {(value) => <Form key={value.followed?.council_id} {...value} />}
        </Once>
      ) : (
        <p class="note">
          It takes the role run to convene a council, and the key {caller.name} lacks it.
        </p>
      )}
    </div>
  );
}
