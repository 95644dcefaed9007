// A manifest as the API shows it: links expanded, and money and time in everyday units.
import type { FastifyReply, FastifyRequest } from "fastify";
import type { z } from "zod";
import { withDelays } from "../client/shown/delays.ts";
import type { Listed } from "../client/types.ts";
import { isoTime } from "../core/base/text.ts";
import { nextRequests, waysPastAWait, webUrl } from "../core/contract/next.ts";
import type {
  ManifestView,
  modelsView,
  StallEvent,
  submissionView,
  WaitingEvent,
} from "../core/contract/responses.ts";
import { attemptStamp, noticesOf } from "../core/engine/versions.ts";
import { readingNotes, type Pack } from "../core/evidence/pack.ts";
import type { Standing } from "../core/record/annex.ts";
import { inApiUnits, METERS } from "../core/record/budget.ts";
import type { Submission } from "../core/record/call.ts";
import { isAtCeiling, lowered, type Ceiling } from "../core/record/ceiling.ts";
import { answered } from "../core/record/comments.ts";
import * as council from "../core/record/council.ts";
import type { Stall, Waiting } from "../core/record/delays.ts";
import { ceilingOver, lockedLimits } from "../core/record/locks.ts";
import type { Models } from "../core/record/models.ts";
import { approversNeeded } from "../core/record/people.ts";
import { asRead } from "../core/reports/as-read.ts";
import { whyStopped } from "../core/reports/stops.ts";
import { waitingInWords } from "../core/wording/waiting.ts";
import type { Ledger } from "../ledger/ledger.ts";

export function viewModels(models: Models): z.infer<typeof modelsView> {
  const pinned = models.pinned.map(
    ({ name, provider, model, context_window, small, reasoning_effort, cache, price }) => {
      const tiers = price?.map(({ above_tokens, ...rates }) => ({
        above_tokens,
        ...Object.fromEntries(Object.entries(rates).map(([rate, micros]) => [rate, micros / 1e6])),
      }));
      return {
        name,
        provider,
        model,
        context_window,
        small,
        reasoning_effort,
        cache,
        price: tiers ?? null,
      };
    },
  );
  return { ...models, pinned };
}

function viewStop(
  manifest: council.Manifest,
  operators: Ceiling,
): Pick<ManifestView, "blocker" | "exhaustion"> {
  if (manifest.status === "blocked") {
    return { blocker: { ...manifest.blocker, message: whyStopped(manifest) }, exhaustion: null };
  }
  if (manifest.status !== "exhausted") return { blocker: null, exhaustion: null };
  const { meter, needed, suggested, with_checks } = manifest.exhaustion;
  const { limit, scale } = METERS[meter];
  const ceiling = ceilingOver(manifest, operators);
  const most = isAtCeiling(manifest.exhaustion, ceiling) ? ceiling[meter] : undefined;
  const { template } = manifest.setup;
  const locked_by = isAtCeiling(manifest.exhaustion, lockedLimits(template))
    ? template?.name
    : undefined;
  const wayOn = locked_by
    ? ` The template ${locked_by} locks that limit, so ${meter === "cost_micros" ? "resume on a cheaper model, or archive this council and convene a smaller one" : "it cannot be raised"}.`
    : ` The operator must first raise budget_ceiling.${limit} in the config file.`;
  const exhaustion = {
    limit,
    message: whyStopped(manifest) + (most === undefined ? "" : wayOn),
    needed: needed / scale,
    suggested_budget: inApiUnits(suggested, "limit"),
    ...(with_checks &&
      most === undefined && {
        budget_with_checks: inApiUnits(lowered(with_checks, ceiling), "limit"),
      }),
    ...(most !== undefined && { ceiling: most / scale }),
    ...(locked_by && { locked_by }),
  };
  return { blocker: null, exhaustion };
}

function viewBrief({ brief, panel }: council.Manifest): ManifestView["brief"] {
  if (brief.options.length > 0) return { ...brief, options_by: "caller" };
  const { options } = panel;
  return { ...brief, options, options_by: options.length > 0 ? "controller" : null };
}

export function viewSubmission(submission: Submission): z.infer<typeof submissionView> {
  const { id, persona_id, model, answered_by, reply, derived, warnings, look_ups, shown } =
    submission;
  const { marks: _onItsGrounds, ...worked } = derived;
  return { id, persona_id, model, answered_by, ...reply, ...worked, warnings, look_ups, shown };
}

/** Without the one field that depends on where it is served. */
export function viewRecord(
  stored: council.Manifest,
  ceiling: Ceiling = {},
): Omit<ManifestView, "web_url"> {
  const manifest = asRead(stored);
  const { panel, setup, cache } = manifest;
  const { template, followed } = setup;
  return {
    manifest_id: manifest.manifest_id,
    parent_manifest_id: manifest.parent_manifest_id,
    evidence_pack_id: manifest.evidence_pack_id,
    format: manifest.format,
    council_id: manifest.council_id,
    workspace: manifest.workspace,
    revision: manifest.revision,
    created_at: isoTime(manifest.created_at),
    status: manifest.status,
    archived: manifest.archived,
    ...(manifest.gaps && { has_gaps: true }),
    protocol: manifest.protocol.name,
    protocol_version: manifest.protocol.version,
    reference: setup.reference,
    follows: manifest.follows,
    supersedes: followed?.is_superseded ?? false,
    followed: followed
      ? {
          council_id: followed.council_id,
          option: followed.option,
          decision: followed.decision,
          confidence: followed.confidence,
        }
      : null,
    template: template ? { ...template, standing: template.standing.map(({ id }) => id) } : null,
    review_at: setup.review_at ?? null,
    earlier_councils: manifest.earlier_councils ?? [],
    rehearsal: manifest.rehearsal,
    epoch: manifest.epoch,
    index: manifest.index && { passages: manifest.index.passages },
    cause: manifest.cause,
    brief: viewBrief(manifest),
    panel: { ...setup.panel, ...panel.details },
    notices: noticesOf(manifest),
    attempt: attemptStamp(manifest),
    require_approval: setup.require_approval,
    effort: setup.effort,
    reading: setup.reading,
    use_checker: setup.claims_per_check > 0,
    models: viewModels(manifest.models),
    budget: inApiUnits(manifest.budget, "limit"),
    spend: inApiUnits(manifest.spend, "spend"),
    cache: cache && {
      read_tokens: cache.read_tokens,
      written_tokens: cache.written_tokens,
      saved_usd: cache.saved_micros / 1e6,
    },
    personas: panel.personas,
    rounds: manifest.rounds.map(({ attempt: _digest, ...round }) => ({
      ...round,
      submissions: round.submissions.map(viewSubmission),
    })),
    approvers: approversNeeded(manifest),
    approvals: manifest.approvals.map(({ gate: _gate, decided, endorsed, ...approval }) => ({
      ...approval,
      ...(endorsed && { endorsed: endorsed.map((act) => ({ ...act, at: isoTime(act.at) })) }),
      ...(decided?.identity && { identity: decided.identity }),
      decided_by: decided?.actor ?? null,
      decided_at: decided && isoTime(decided.at),
      note: decided?.note ?? null,
    })),
    answers: manifest.answers.map(({ gate: _gate, at, ...answer }) => ({
      ...answer,
      at: isoTime(at),
    })),
    comments: answered(manifest).map(({ kind: _kind, at, ...one }) => ({
      ...one,
      at: isoTime(at),
    })),
    ...viewStop(manifest, ceiling),
    ruling: manifest.ruling,
    dissent: manifest.dissent,
    calls: manifest.calls,
    next: nextRequests(manifest, ceiling),
  };
}

/** The path that a proxy serves Council under, such as /council; or nothing. */
export const basePathOf = (publicUrl: string | null): string =>
  publicUrl ? new URL(publicUrl).pathname.replace(/\/$/, "") : "";

export const siteOf = ({ server, protocol, host }: FastifyRequest): string =>
  server.site.publicUrl ?? `${protocol}://${host}`;

export const viewManifest = (
  manifest: council.Manifest,
  request: FastifyRequest,
): ManifestView => ({
  ...viewRecord(manifest, request.context.rules.ceiling),
  web_url: webUrl(siteOf(request), manifest.council_id),
});

export function withETag(manifest: council.Manifest, reply: FastifyReply): ManifestView {
  void reply.header("etag", `"${manifest.manifest_id}"`);
  return viewManifest(manifest, reply.request);
}

export const viewStall = (stall: Stall | null | undefined): StallEvent["stall"] =>
  stall ? { since: isoTime(stall.since), message: stall.message } : null;

export const viewWaiting = (waiting: Waiting | null | undefined): WaitingEvent["waiting"] =>
  waiting
    ? {
        ...waiting,
        since: isoTime(waiting.since),
        until: waiting.until === null ? null : isoTime(waiting.until),
        message: waitingInWords(waiting),
      }
    : null;

export const viewStanding = ({
  due_at,
  ...standing
}: Standing): NonNullable<Listed["standing"]> => ({
  ...standing,
  due: due_at !== null && due_at <= Date.now(),
});

/** Each view with what no revision holds: what holds its council up and the requests that go on from that, or what has become of its decision. */
export async function asTheyStand<View extends Listed>(
  ledger: Ledger,
  views: View[],
): Promise<View[]> {
  const open = views.filter(({ status }) => status !== "complete");
  const [stalls, waits] = [
    await ledger.stalls.among(open.map((view) => view.council_id)),
    await ledger.waits.among(open),
  ];
  const standings = await ledger.relations.standings(
    views.flatMap((view) => (view.status === "complete" ? view.council_id : [])),
  );
  return views.map((view) => {
    const standing = standings.get(view.council_id);
    if (standing) return { ...view, standing: viewStanding(standing) };
    const [stall, waiting] = [
      viewStall(stalls.get(view.council_id)),
      viewWaiting(waits.get(view.council_id)),
    ];
    const next = waiting ? [...view.next, ...waysPastAWait(view.council_id)] : view.next;
    return withDelays({ ...view, next }, { ...(stall && { stall }), ...(waiting && { waiting }) });
  });
}

/** For the answer to a request that may have brought files: its sender is told what in them was not read. */
export function withReadingNotes(
  manifest: council.Manifest,
  pack: Pack,
  reply: FastifyReply,
): ManifestView {
  const view = withETag(manifest, reply);
  return { ...view, notices: [...view.notices, ...readingNotes(pack)] };
}
