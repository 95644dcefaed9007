import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Link, useLocation, useSearchParams } from "wouter-preact";
import type { Limit } from "../../client/shown/words.ts";
import { hasCode, randomKey } from "../../client/transport.ts";
import type { Budget, Catalog, Manifest, Template } from "../../client/types.ts";
import { EvidencePicker } from "../forms/evidence-picker.tsx";
import { Check, Field, Fields, submitting, type FieldProps } from "../forms/field.tsx";
import { releaseFiles } from "../forms/files.ts";
import { LimitFields, typedLimits } from "../forms/limits.tsx";
import { requireAdded } from "../forms/picked.ts";
import { useKept } from "../kept.ts";
import { Once, Problem } from "../parts/states.tsx";
import { useTitle } from "../parts/text.tsx";
import { useDoing, useLoad } from "../requests.ts";
import { callerInWords, useSession } from "../session.ts";
import { firstDraft, sendDraft, type Approvable, type Draft } from "./draft.ts";
import { EstimateCard, useEstimate } from "./estimate.tsx";
import { FollowUp } from "./follow-up.tsx";
import { PanelFields } from "./panel.tsx";
import { TemplateChoice, withTemplate } from "./template.tsx";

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

const AlreadyConvened = ({
  id,
  onAnother,
}: {
  id: unknown;
  onAnother: () => void;
}): JSX.Element => (
  <div class="note" role="alert">
    <p>
      This form was sent before it was last changed, and{" "}
      <Link href={`/councils/${String(id)}`}>that made a council</Link>. No second one was made.
    </p>
    <button type="button" onClick={onAnother}>
      Use it for another council
    </button>
  </div>
);

interface FormProps {
  catalog: Catalog;
  templates: Template[];
  followed: Manifest | null;
}

function Form({ catalog, templates, followed }: FormProps): JSX.Element {
  const named = (name?: string): Template | undefined => templates.find((one) => one.name === name);
  const { client, caller } = useSession();
  const [, navigate] = useLocation();
  const {
    value: draft,
    update,
    forget,
  } = useKept(`draft.${followed?.council_id ?? caller.workspace}`, () => {
    const required = caller.rules.require_template ? templates[0] : undefined;
    const [first, inherited] = [firstDraft(followed), named(followed?.template?.name) ?? required];
    return inherited ? withTemplate(first, undefined, inherited) : first;
  });
  const template = named(draft.template);
  const change = (fields: Partial<Draft>): void => update(() => fields);
  const estimating = useEstimate(draft, followed);
  const { run, isBusy, error: lastRefusal } = useDoing();
  const [sent, setSent] = useState<Draft>();
  const refusal = sent === draft ? lastRefusal : null;
  const error = refusal ?? estimating.error;
  const isShown = useRef(true);
  useEffect(() => () => void (isShown.current = false), []);

  async function convene(): Promise<void> {
    setSent(draft);
    requireAdded();
    const { idempotencyKey } = draft;
    const { council_id } = await sendDraft(draft, followed, (request, files) =>
      client.create(request, { files, idempotencyKey }),
    );
    forget();
    releaseFiles(draft.items);
    if (isShown.current) navigate(`/councils/${council_id}`);
  }

  const field = (name: TextField, label: string, more: Partial<FieldProps> = {}): JSX.Element => (
    <Field
      field={`/${name}`}
      {...more}
      label={label}
      value={draft[name]}
      onInput={(value) => change({ [name]: value })}
    />
  );
  const setLimits = (typed: Draft["budget"]): void =>
    update(({ budget }) => ({ budget: { ...budget, ...typed } }));
  const onBudget = (budget: Budget): void => setLimits(typedLimits(budget));
  const limits = {
    typed: draft.budget,
    otherwise: estimating.value ? typedLimits(estimating.value.budget as Budget) : {},
    onInput: (limit: Limit, typed: string) => setLimits({ [limit]: typed }),
  };
  const locked = template?.locked.includes("require_approval")
    ? template.request.require_approval
    : undefined;
  const always = [...caller.rules.require_approval, ...(locked ?? [])];
  const isVote = draft.protocol === "vote";
  const requires = (what: Approvable) => (checked: boolean) =>
    change({
      require_approval: [
        ...draft.require_approval.filter((one) => one !== what),
        ...(checked ? [what] : []),
      ],
    });

  return (
    <form class="columns" onKeyDown={ignoreEnter} onSubmit={submitting(() => run(convene))}>
      <Fields class="stack" error={error} isSending={isBusy}>
        {followed && (
          <FollowUp
            followed={followed}
            draft={draft}
            change={change}
            onEvidence={(brought) => update(({ items }) => ({ items: [...brought, ...items] }))}
          />
        )}
        <TemplateChoice
          templates={templates}
          chosen={template}
          isRequired={caller.rules.require_template}
          onChoose={(next) => update((last) => withTemplate(last, template, next))}
        />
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
            {field("review_at", "Review on", {
              placeholder: "YYYY-MM-DD",
              hint: "When the decision is due to be looked at again.",
            })}
          </div>
        </details>
        <fieldset>
          <legend>Evidence</legend>
          <EvidencePicker
            items={draft.items}
            onChange={(edit) => update(({ items }) => ({ items: edit(items) }))}
          />
        </fieldset>
        <PanelFields catalog={catalog} draft={draft} change={change} />
        <fieldset class="stack tight">
          <legend>Budget</legend>
          <LimitFields
            {...limits}
            limits={[
              "max_cost_usd",
              "max_model_calls",
              ...(isVote ? (["max_attempts"] as const) : []),
            ]}
          />
          <details>
            <summary>Other limits, and the model</summary>
            <div class="stack">
              <LimitFields
                {...limits}
                limits={["max_tokens", "max_seconds", "max_rounds", "max_tool_calls"]}
              />
              {field("model", "Model", {
                field: "/models/default",
                hint: "Leave it empty for the service's own. The name rehearsal is a free stand-in.",
              })}
              {field("checker", "Checker", {
                field: "/models/checker",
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
              checked={always.includes(what) || draft.require_approval.includes(what)}
              disabled={always.includes(what)}
              onChange={requires(what)}
            />
          ))}
        </fieldset>
      </Fields>
      <section class="card stack tight pinned" aria-labelledby="estimate">
        <h2 id="estimate">Estimate</h2>
        <Fields class="stack tight" isSending={isBusy}>
          <EstimateCard
            estimating={estimating}
            onRaise={onBudget}
            onReading={(reading) => change({ reading })}
          />
          {hasCode(refusal, "key_reused") ? (
            <AlreadyConvened
              id={refusal.problem.council_id}
              onAnother={() => change({ idempotencyKey: randomKey() })}
            />
          ) : (
            <Problem
              error={error}
              retry={refusal ? undefined : estimating.reload}
              onBudget={onBudget}
            />
          )}
        </Fields>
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
      const [catalog, { items: templates }, followed] = await Promise.all([
        client.protocols({ signal }),
        client.templates({ signal }),
        follows ? client.get(follows, { signal }) : null,
      ]);
      return { catalog, templates, followed };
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
          It takes the role run to convene a council, and {callerInWords(caller)} lacks it.
        </p>
      )}
    </div>
  );
}
