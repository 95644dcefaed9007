// Creating, editing and starting a draft.
import { invalidField, parseOrRefuse, Refusal } from "../base/refusal.ts";
import { isoTime } from "../base/text.ts";
import type { CreateRequest, EditRequest } from "../contract/requests.ts";
import { checkContext } from "../engine/forecast.ts";
import { replay } from "../engine/replay.ts";
import { formatOf, newestVersion, protocolOf, supports } from "../engine/versions.ts";
import type { Pack } from "../evidence/pack.ts";
import type { Roster } from "../protocols/panel/roster.ts";
import { attemptsMade, requireMaterialChange } from "../record/attempts.ts";
import { DEFAULT_BUDGET, NO_SPEND, withLimits } from "../record/budget.ts";
import { lowered, type Ceiling } from "../record/ceiling.ts";
import { commentsIn } from "../record/comments.ts";
import {
  DEFAULT_WORKSPACE,
  statusFields,
  type Council,
  type PinnedTemplate,
  type PreviousVerdict,
  type Setup,
  type State,
} from "../record/council.ts";
import { NEWEST_FORMAT } from "../record/format.ts";
import { withJournal } from "../record/journal.ts";
import { isPriced, type ResolveModels } from "../record/models.ts";
import type { WorkspaceRules } from "../record/workspace.ts";
import { requireAllowed } from "./allowed.ts";
import { whyDeaf } from "./comments.ts";
import { checksAndEffort, requireInFormat, withEffort } from "./effort.ts";
import { removedFor } from "./epoch.ts";
import { requirePrices } from "./prices.ts";
import { withLockedLists } from "./templates.ts";

/** What the caller has looked up or built for a request. */
export interface DraftInputs {
  pack: Pack;
  /** The council that the request, or else the draft, says it follows. */
  followed: Council | null;
  resolveModels: ResolveModels;
  roster: Roster;
  /** Defaults are lowered to it. */
  ceiling: Ceiling;
  /** Without it, the default workspace, with no rules. */
  workspace?: Pick<WorkspaceRules, "name" | "require_approval" | "approvers">;
  /** For a new council. */
  template?: PinnedTemplate;
}

const given = <T>(value: T | undefined, otherwise: T): T =>
  value === undefined ? otherwise : value;

function previousVerdict(followed: Council | null, wanted: boolean): PreviousVerdict | null {
  if (followed && followed.status !== "complete") {
    const detail = `must be the manifest_id of a complete council; this one is ${followed.status}`;
    throw invalidField("/follows", detail);
  }
  if (!wanted) return null;
  if (!followed) throw invalidField("/include_previous_verdict", 'needs "follows"');
  const { option, decision, rationale } = followed.ruling;
  return { question: followed.brief.question, option, decision, rationale };
}

/** A vote that follows a vote goes on with its count of attempts, under its cap. */
function inheritAttempts(
  council: Council,
  request: EditRequest,
  followed: Council | null,
): Council {
  if (!followed || !protocolOf(council).attempts || followed.spend.attempts === 0) return council;
  const { attempts } = followed.budget;
  if ((request.budget?.max_attempts ?? attempts) !== attempts) {
    const detail = `is ${attempts}, as in the council that this one follows. Only a resume with a note can raise it`;
    throw invalidField("/budget/max_attempts", detail);
  }
  return {
    ...council,
    setup: { ...council.setup, earlier_attempts: attemptsMade(followed) },
    budget: { ...council.budget, attempts },
  };
}

/** The fields of its set-up that are there only when they say something. */
function relationsOf(
  draft: Council,
  request: EditRequest,
  { followed }: DraftInputs,
): Pick<Setup, "template" | "followed" | "review_at"> {
  const { template } = draft.setup;
  const review_at = given(request.review_at, draft.setup.review_at);
  const is_superseded =
    request.supersedes ?? (followed !== null && (draft.setup.followed?.is_superseded ?? false));
  if (is_superseded && !followed) throw invalidField("/supersedes", 'needs "follows"');
  const ruled =
    followed?.ruling && supports(draft, "relations")
      ? { ...followed.ruling, council_id: followed.council_id, rehearsal: followed.rehearsal }
      : null;
  return {
    ...(template && { template }),
    ...(ruled && {
      followed: {
        council_id: ruled.council_id,
        option: ruled.option,
        decision: ruled.decision,
        confidence: ruled.confidence,
        is_superseded,
        rehearsal: ruled.rehearsal,
      },
    }),
    ...(review_at && { review_at }),
  };
}

/** Applies a request to a draft. What the request leaves out stays as it is. */
async function applyRequest(
  draft: Council,
  request: EditRequest,
  inputs: DraftInputs,
): Promise<Council> {
  const { require_approval: always = [], approvers = 1 } = inputs.workspace ?? {};
  const require_approval = [
    ...new Set([...always, ...(request.require_approval ?? draft.setup.require_approval)]),
  ];
  requireInFormat(draft, { ...request, require_approval });
  if (approvers > 1 && !supports(draft, "identities"))
    throw new Refusal(
      "not_allowed",
      "The workspace needs several approvers, which this draft's format has no place for. Create another council.",
    );
  const { brief, setup } = draft;
  const { protocol: name = draft.protocol.name } = request;
  const isKept = name === draft.protocol.name;
  const protocol = protocolOf(isKept ? draft : { protocol: newestVersion(name, formatOf(draft)) });
  const panel = request.panel ?? (isKept ? setup.panel : {});
  const wantsVerdict =
    request.include_previous_verdict ??
    (draft.previous_verdict !== null && request.follows !== null);
  const council: Council = {
    ...draft,
    protocol: { name: protocol.name, version: protocol.version },
    evidence_pack_id: inputs.pack.id,
    follows: given(request.follows, draft.follows),
    previous_verdict: previousVerdict(inputs.followed, wantsVerdict),
    brief: {
      question: request.question ?? brief.question,
      options: request.options ?? brief.options,
      success_criteria: request.success_criteria ?? brief.success_criteria,
      constraints: request.constraints ?? brief.constraints,
      authority_boundary: given(request.authority_boundary, brief.authority_boundary),
      required_output: given(request.required_output, brief.required_output),
    },
    setup: {
      ...checksAndEffort(draft, request),
      ...relationsOf(draft, request, inputs),
      seed: setup.seed,
      date: setup.date,
      reading: request.reading ?? setup.reading,
      panel: parseOrRefuse(protocol.panelSchema, panel, ["panel"]),
      seating: {},
      earlier_attempts: [],
      require_approval,
      ...(approvers > 1 && { approvers }),
      reference: given(request.reference, setup.reference),
    },
    budget: withLimits(draft.budget, request.budget),
  };
  const seating = protocol.pin?.(council, inputs.roster) ?? {};
  const seated = { ...council, setup: { ...council.setup, seating } };
  const state = await withEffort(
    withJournal({
      council: inheritAttempts(seated, request, inputs.followed),
      pack: inputs.pack,
      calls: [],
    }),
  );
  requirePrices(state.council);
  return { ...state.council, panel: replay(state).panel };
}

export async function create(
  request: CreateRequest,
  inputs: DraftInputs,
  { id, seed, now }: { id: string; seed: string; now: number },
): Promise<Council> {
  const models = inputs.resolveModels(request.models ?? {});
  const defaults = lowered(DEFAULT_BUDGET, inputs.ceiling);
  const blank: Council = {
    ...statusFields.draft,
    format: NEWEST_FORMAT.name,
    council_id: id,
    workspace: inputs.workspace?.name ?? DEFAULT_WORKSPACE,
    protocol: newestVersion("evidence", NEWEST_FORMAT),
    evidence_pack_id: inputs.pack.id,
    removed: null,
    index: null,
    epoch: 1,
    reworded_in: 0,
    tries_since: 0,
    follows: null,
    previous_verdict: null,
    archived: false,
    rehearsal: false,
    brief: {
      question: request.question,
      options: [],
      success_criteria: [],
      constraints: [],
      authority_boundary: null,
      required_output: null,
    },
    setup: {
      seed,
      date: isoTime(now).slice(0, 10),
      effort: "brief",
      effort_by: "service",
      claims_per_check: 1,
      reading: "index",
      panel: {},
      seating: {},
      earlier_attempts: [],
      require_approval: [],
      reference: null,
      template: inputs.template,
    },
    models,
    budget: isPriced(models) ? defaults : { ...defaults, cost_micros: null },
    spend: NO_SPEND,
    panel: { personas: [], options: [] },
    rounds: [],
    controller_turns: [],
    checks: [],
    readings: [],
    skips: [],
    cache: null,
    approvals: [],
    answers: [],
    acts: [],
    earlier_councils: null,
  };
  return applyRequest(blank, request, inputs);
}

export async function edit(
  state: State,
  request: EditRequest,
  inputs: DraftInputs,
): Promise<Council> {
  const { council: draft } = state;
  const { template } = draft.setup;
  requireAllowed(draft, "edit");
  const models = request.models ? inputs.resolveModels(request.models, draft.models) : draft.models;
  // A draft that had no limit on cost only for want of a price gets the default once it has one.
  const gainsPrice = !isPriced(draft.models) && isPriced(models);
  const budget = gainsPrice
    ? { ...draft.budget, cost_micros: lowered(DEFAULT_BUDGET, inputs.ceiling).cost_micros }
    : draft.budget;
  const edited = await applyRequest(
    { ...draft, models, budget },
    template ? withLockedLists(template, request) : request,
    inputs,
  );
  const deaf = commentsIn(draft.acts).length > 0 && whyDeaf(edited);
  if (deaf)
    throw invalidField("/protocol", `cannot be used, since the draft has a comment. ${deaf}`);
  const newEpoch =
    edited.evidence_pack_id !== draft.evidence_pack_id ||
    edited.brief.question !== draft.brief.question;
  return {
    ...edited,
    removed: removedFor(state, inputs.pack),
    epoch: draft.epoch + Number(newEpoch),
  };
}

export async function start(state: State): Promise<Council> {
  requireAllowed(state.council, "start");
  await requireMaterialChange(state);
  checkContext(state);
  return { ...state.council, ...statusFields.inProgress };
}
