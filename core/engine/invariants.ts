// What must hold of every revision. The ledger commits nothing that breaks one of these.
import { isDeepStrictEqual } from "node:util";
import { unsupportedIn } from "../claims/marks.ts";
import { attemptsMade } from "../record/attempts.ts";
import { ALL_METERS, passed } from "../record/budget.ts";
import { cacheUseOf } from "../record/cache.ts";
import { acceptedCalls, isOpen, type Call } from "../record/call.ts";
import {
  currentRounds,
  isFull,
  isInterruption,
  submissionsOf,
  type Council,
  type Status,
} from "../record/council.ts";
import type { Finding } from "../record/findings.ts";
import { isRehearsal } from "../record/journal.ts";
import { spendOf } from "../record/spend.ts";
import { findProtocol } from "./versions.ts";

export interface Transition {
  parent: Council | null;
  child: Council;
  /** The council's whole journal. */
  calls: Call[];
}

const NEXT: Record<Status, Status[]> = {
  draft: ["draft", "in_progress"],
  in_progress: ["in_progress", "blocked", "exhausted", "complete"],
  blocked: ["blocked", "in_progress"],
  exhausted: ["exhausted", "in_progress"],
  complete: [],
};

function isApproved(
  { approvals, epoch, panel, ruling, dissent }: Council,
  subject: string,
): boolean {
  const proposal = subject === "panel" ? panel : { ruling, dissent };
  return approvals.some(
    (approval) =>
      approval.subject === subject &&
      approval.status === "approved" &&
      (subject === "panel" || approval.epoch === epoch) &&
      isDeepStrictEqual(approval.proposal, proposal),
  );
}

const whenComplete =
  (holds: (transition: Transition) => boolean) =>
  (transition: Transition): boolean =>
    transition.child.status !== "complete" || holds(transition);

type Rules = Record<string, (transition: Transition) => boolean>;

/** Grouped by the name that a verifier gives to a breach. */
const INVARIANTS: Partial<Record<Finding["finding"], Rules>> = {
  illegal_transition: {
    "the status follows the lifecycle": ({ parent, child }) =>
      parent ? NEXT[parent.status].includes(child.status) : child.status === "draft",
  },

  broken_invariant: {
    "a blocker is set exactly when blocked": ({ child }) =>
      (child.blocker !== null) === (child.status === "blocked"),

    "an exhaustion is set exactly when exhausted": ({ child }) =>
      (child.exhaustion !== null) === (child.status === "exhausted"),

    "a ruling is set exactly when complete, and dissent only then": ({ child }) =>
      (child.ruling !== null) === (child.status === "complete") &&
      (child.dissent.length === 0 || child.status === "complete"),

    "any use of the rehearsal model is declared": ({ child, calls }) =>
      child.rehearsal || !isRehearsal(child, calls),

    "a draft has spent nothing": ({ child, calls }) =>
      child.status !== "draft" || calls.length === 0,

    "a council keeps its format and its workspace, and its protocol keeps its version": ({
      parent,
      child,
    }) =>
      !parent ||
      (parent.format === child.format &&
        parent.workspace === child.workspace &&
        (parent.protocol.name !== child.protocol.name ||
          parent.protocol.version === child.protocol.version)),

    "the protocol, the set-up and all of the brief but its question are fixed from the start": ({
      parent,
      child,
    }) => {
      const fixed = ({ protocol, setup, brief, follows, previous_verdict }: Council): unknown => [
        { ...brief, question: "" },
        [protocol, setup, follows, previous_verdict],
      ];
      return !parent || child.status === "draft" || isDeepStrictEqual(fixed(parent), fixed(child));
    },

    "the budget and the models change only in a draft, or on leaving a stop": ({ parent, child }) =>
      !parent ||
      child.status === "draft" ||
      (["blocked", "exhausted"].includes(parent.status) && child.status === "in_progress") ||
      isDeepStrictEqual([parent.budget, parent.models], [child.budget, child.models]),

    "a council keeps its template": ({ parent, child }) =>
      !parent || isDeepStrictEqual(parent.setup.template, child.setup.template),

    "an archived council stays archived, and at rest": ({ parent, child }) =>
      child.archived ? child.status !== "in_progress" : !parent?.archived,

    "the epoch rises exactly when the pack or the question changes": ({ parent, child }) => {
      if (!parent) return child.epoch === 1;
      const changed =
        parent.evidence_pack_id !== child.evidence_pack_id ||
        parent.brief.question !== child.brief.question;
      return child.epoch === parent.epoch + Number(changed);
    },

    "the index does not change once a seat has answered on it": ({ parent, child }) =>
      parent?.epoch !== child.epoch ||
      ![...currentRounds(parent), ...parent.readings].some(({ epoch }) => epoch === child.epoch) ||
      isDeepStrictEqual(parent.index, child.index),

    "a round is superseded exactly when its epoch is over": ({ child }) =>
      child.rounds.every(
        (round) =>
          round.superseded === round.epoch < child.epoch &&
          (round.superseded || round.evidence_pack_id === child.evidence_pack_id),
      ),

    "a round holds at most one submission from each of its seats": ({ child }) =>
      child.rounds.every(({ seats, submissions, epoch }) => {
        const own = submissions.filter(
          (one) => seats.includes(one.persona_id) && one.epoch === epoch,
        );
        return new Set(own.map((one) => one.persona_id)).size === submissions.length;
      }),

    "no two attempts are held on the same question and pack": ({ child }) =>
      new Set(attemptsMade(child)).size === attemptsMade(child).length,

    "spend never falls, except for rounds in a new epoch": ({ parent, child }) =>
      !parent ||
      ALL_METERS.every(
        (meter) =>
          (meter === "rounds" && child.epoch > parent.epoch) ||
          // A draft's attempts are those of the council that it follows, which an edit may change.
          (meter === "attempts" && child.status === "draft") ||
          (child.spend[meter] ?? Infinity) >= (parent.spend[meter] ?? 0),
      ),

    "only an interruption stops a council while calls are open": ({ parent, child, calls }) =>
      parent?.status !== "in_progress" ||
      child.status === "in_progress" ||
      isInterruption(child.blocker) ||
      !calls.some(isOpen),

    "a pending approval blocks the council, and a proposed ruling dies with its epoch": ({
      child,
    }) =>
      child.approvals
        .filter((approval) => approval.status === "pending")
        .every(
          ({ subject, epoch }) =>
            child.blocker?.kind === "approval" && (subject === "panel" || epoch === child.epoch),
        ),

    "a ruling names one of the options, or none": whenComplete(({ child }) => {
      const option = child.ruling?.option ?? null;
      const protocol = findProtocol(child);
      return (
        option === null || !protocol || (protocol.outcomes ?? child.panel.options).includes(option)
      );
    }),
  },

  submission_differs: {
    "no submission is ever dropped": ({ parent, child }) => {
      const kept = new Set(submissionsOf(child).map(({ id }) => id));
      return !parent || submissionsOf(parent).every(({ id }) => kept.has(id));
    },

    "what was skipped stays so": ({ parent, child }) =>
      !parent || isDeepStrictEqual(child.skips.slice(0, parent.skips.length), parent.skips),

    "the submissions are exactly the finished turns": ({ child, calls }) => {
      const finished = acceptedCalls(calls).map((call) => call.submission?.id);
      return isDeepStrictEqual(
        new Set(finished),
        new Set(submissionsOf(child).map(({ id }) => id)),
      );
    },
  },

  spend_differs: {
    "spend is the sum of the settled calls": ({ child, calls }) =>
      isDeepStrictEqual(child.spend, spendOf(child, calls)),
    "the use of caches is the sum of the settled calls'": ({ child, calls }) =>
      isDeepStrictEqual(child.cache, cacheUseOf(calls)),
  },

  over_budget: {
    "spend rises past a limit only on the clock, or through a marked overrun": (transition) => {
      const { parent, child, calls } = transition;
      if (!parent || calls.some((call) => call.overrun)) return true;
      const rose = passed(parent.spend, child.spend);
      const past = passed(child.budget, child.spend);
      return !past.some((meter) => meter !== "elapsed_ms" && rose.includes(meter));
    },
  },

  panel_partial: {
    "a ruling rests on full rounds of one epoch": whenComplete(({ child }) => {
      const current = currentRounds(child);
      return current.length > 0 && current.every(isFull);
    }),
  },

  approval_mismatch: {
    "a ruling has every approval that it needs": whenComplete(({ child }) => {
      const needed: string[] = child.setup.require_approval.filter(
        (subject) => subject === "panel" || subject === "ruling",
      );
      const wasAsked = child.approvals.some(
        (a) => a.subject === "ruling" && a.epoch === child.epoch,
      );
      const isDoubted =
        child.setup.require_approval.includes("unsupported") &&
        unsupportedIn(child.ruling).length > 0;
      if (wasAsked || isDoubted || child.ruling?.exceeds_authority === true) needed.push("ruling");
      return needed.every((subject) => isApproved(child, subject));
    }),
  },
};

export const RULES = Object.values(INVARIANTS).flatMap((rules) => Object.keys(rules));

export const brokenInvariants = (
  transition: Transition,
  only?: string,
): { rule: string; finding: Finding["finding"] }[] =>
  Object.entries(INVARIANTS).flatMap(([finding, rules]) =>
    Object.entries(rules).flatMap(([rule, holds]) =>
      (only ?? rule) !== rule || holds(transition)
        ? []
        : [{ rule, finding: finding as Finding["finding"] }],
    ),
  );
