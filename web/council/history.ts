// A council's revisions, and what people did in them.
import { useRef } from "preact/hooks";
import type { CouncilClient } from "../../client/client.ts";
import { stopMessage } from "../../client/shown/needs.ts";
import { LIMITS, limitsOf, limitValue } from "../../client/shown/words.ts";
import type { Budget, Manifest, Page } from "../../client/types.ts";
import { capitalised } from "../../core/base/text.ts";
import { useLoad, type Loaded } from "../requests.ts";
import { useSession } from "../session.ts";

export async function revisionsAfter(
  client: CouncilClient,
  id: string,
  revision: number,
  signal?: AbortSignal,
): Promise<Manifest[]> {
  const later: Manifest[] = [];
  for (let cursor: string | null = String(revision); cursor !== null;) {
    const page: Page<Manifest> = await client.revisions(id, { cursor, limit: 200, signal });
    later.push(...page.items);
    cursor = page.next_cursor;
  }
  return later;
}

/** Oldest first. A revision never changes, so only those that the page has not seen are asked for. */
export function useChain(head: Manifest): Loaded<Manifest[]> {
  const { client } = useSession();
  const known = useRef<Manifest[]>([]);
  return useLoad(
    async (signal) => {
      const had = known.current;
      const later =
        head.revision === had.length + 1
          ? [head]
          : await revisionsAfter(client, head.council_id, had.length, signal);
      return (known.current = [...had, ...later]);
    },
    [head.revision],
  );
}

type Cause = Manifest["cause"]["type"];

const BY_PEOPLE = {
  created: "Created",
  edited: "Edited",
  started: "Started",
  paused: "Paused",
  resumed: "Resumed",
  approved: "Approved",
  denied: "Denied",
  evidence_changed: "Evidence changed",
  commented: "Commented",
  archived: "Archived",
};

export const CAUSES: Record<Cause, string> = {
  ...BY_PEOPLE,
  controller_answered: "Controller answered",
  round_finished: "Round finished",
  replies_landed: "Replies stored",
  turns_skipped: "Turns skipped",
  blocked: "Stopped for a person",
  exhausted: "Stopped at a limit",
  completed: "Completed",
};

export const isByPerson = ({ cause }: Manifest): boolean => cause.type in BY_PEOPLE;

export interface Act {
  what: string;
  /** What it was done to, and the person's own words. */
  about?: string | null;
  said: string | null;
  by: string;
  at: string;
  /** It is a step in the council's running, and no decision. */
  isRoutine?: boolean;
}

type Deed = Omit<Act, "by" | "at" | "said"> & { said?: string | null };

function budgetDeeds(before: Budget, after: Budget): Deed[] {
  return limitsOf(after).flatMap(([limit, now]) => {
    const was = before[limit] ?? null;
    if (was === now) return [];
    const isRaise = (now ?? Infinity) > (was ?? Infinity);
    const raised = limit === "max_attempts" ? "Attempt granted" : "Budget raised";
    const about = `${LIMITS[limit].name}, from ${limitValue(limit, was)} to ${limitValue(limit, now)}`;
    return { what: isRaise ? raised : "Budget lowered", about };
  });
}

const resumeDeeds = (parent: Manifest, now: Manifest): Deed[] => [
  ...now.answers.slice(parent.answers.length).map(({ accept_risk, answer, note }) => ({
    what: accept_risk ? "Risk accepted" : "Answered",
    about: parent.blocker?.kind === "approval" || parent.exhaustion ? null : stopMessage(parent),
    said: answer ?? note,
  })),
  ...budgetDeeds(parent.budget as Budget, now.budget as Budget),
  ...(now.brief.question === parent.brief.question
    ? []
    : [{ what: "Question reworded", about: `From: ${parent.brief.question}` }]),
  ...(now.models.default === parent.models.default
    ? []
    : [{ what: "Model changed", about: `From ${parent.models.default} to ${now.models.default}` }]),
];

function deedsIn(parent: Manifest, now: Manifest, head: Manifest): Deed[] {
  const { type } = now.cause;
  const decided = parent.approvals.find(({ status }) => status === "pending");
  if (decided && (type === "approved" || type === "denied")) {
    const isVoid = head.approvals.some(({ id, status }) => id === decided.id && status === "void");
    return [{ what: `${capitalised(decided.subject)} ${type}${isVoid ? ", now void" : ""}` }];
  }
  if (type === "commented")
    return [{ what: CAUSES[type], said: now.comments.at(-1)?.text, isRoutine: true }];
  const deeds = type === "resumed" ? resumeDeeds(parent, now) : [];
  const isRoutine = type !== "evidence_changed" || now.status === "draft";
  return deeds.length > 0 ? deeds : [{ what: CAUSES[type], isRoutine }];
}

/** What people did after the first of these revisions, which follow one another. */
export const actsIn = (revisions: Manifest[]): Act[] =>
  revisions.flatMap((now, at) => {
    const parent = revisions[at - 1];
    if (!parent || !isByPerson(now)) return [];
    const { actor: by, note } = now.cause;
    return deedsIn(parent, now, revisions.at(-1) ?? now).map((deed, nth) => ({
      said: nth === 0 ? note : null,
      ...deed,
      by,
      at: now.created_at,
    }));
  });
