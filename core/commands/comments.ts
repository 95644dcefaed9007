// A person's comment, and what people decide about a ruling that came too early to answer it.
import { invalidField, Refusal } from "../base/refusal.ts";
import { checkContext } from "../engine/forecast.ts";
import { withSearches } from "../engine/look-ups/retrieval.ts";
import { replay } from "../engine/replay.ts";
import type { Clock } from "../engine/turn/next-try.ts";
import { protocolOf, supports } from "../engine/versions.ts";
import { commentsIn, lateComments } from "../record/comments.ts";
import type { Act, Council, State } from "../record/council.ts";
import { requireAllowed } from "./allowed.ts";
import { withCurrentStop, withoutRulingApprovals } from "./epoch.ts";

const MOST_COMMENTS = 50;

/** Why it could not answer a comment, if it could not. */
export function whyDeaf(council: Council): string | null {
  const { isBaseline, decidesNothing, name } = protocolOf(council);
  if (!supports(council, "comments"))
    return "The council's format is from before comments, and has no place for one.";
  return (isBaseline ?? decidesNothing)
    ? `The ${name} protocol has no turn that could answer a comment.`
    : null;
}

export async function comment(
  state: State,
  text: string,
  { actor, at }: Act,
  clock: Clock,
): Promise<Council> {
  const { council } = state;
  requireAllowed(council, "comment");
  const isFull = commentsIn(council.acts).length >= MOST_COMMENTS;
  const why = isFull ? `A council takes at most ${MOST_COMMENTS} comments.` : whyDeaf(council);
  if (why) throw new Refusal("not_allowed", why);
  const id = `C${commentsIn(council.acts).length + 1}`;
  const said = {
    ...state,
    council: {
      ...council,
      acts: [...council.acts, { kind: "comment" as const, id, actor, at, text }],
    },
  };
  // A council at rest may be resumed on another model, so the resume makes this check for it.
  if (council.status === "in_progress") checkContext(said);
  // The turns to come are now longer, and a stop for budget must say by how much.
  return council.status === "exhausted"
    ? withCurrentStop(await withSearches(said), clock)
    : said.council;
}

export const letStand = (council: Council, { actor, at }: Act): Council => ({
  ...council,
  acts: [...council.acts, { kind: "let_stand", actor, at }],
});

/** For a resume. A council that has stopped for a comment is ruled on again, unless it is told otherwise. */
export function afterLateComments(state: State, again: boolean | undefined, act: Act): Council {
  const { council } = state;
  const isWaiting = council.blocker?.kind === "unanswered";
  if (again === undefined && !isWaiting) return council;
  const ruling = replay(state).ruled;
  if (!ruling || (!isWaiting && lateComments(council).length === 0))
    throw invalidField(
      "/rule_again",
      "needs a ruling that leaves a comment unanswered, and there is none",
    );
  if (again === false) return letStand(council, act);
  const { actor, at } = act;
  return {
    ...withoutRulingApprovals(council),
    acts: [...council.acts, { kind: "rule_again", actor, at, ruling }],
  };
}
