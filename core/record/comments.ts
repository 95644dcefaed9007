// What people have said in a council, and how far a ruling has answered it.
import type { Council, PersonsAct, Ruling } from "./council.ts";
import { WITHHELD } from "./gaps.ts";

export type Comment = PersonsAct & { kind: "comment" };

export interface CommentAnswer {
  id: string;
  answer: string;
}

export const commentsIn = (acts: PersonsAct[]): Comment[] =>
  acts.filter((act) => act.kind === "comment");

export const answersOf = (ruling: Ruling | null | undefined): CommentAnswer[] =>
  (ruling?.comment_answers ?? []) as CommentAnswer[];

/** Where either is withheld, nobody can say that there is no answer. */
const answerTo = ({ id }: Comment, ruling: Ruling): string | null =>
  ruling.withheld || id === WITHHELD
    ? WITHHELD
    : (answersOf(ruling).find((one) => one.id === id)?.answer ?? null);

export const unansweredBy = (ruling: Ruling, acts: PersonsAct[]): Comment[] =>
  commentsIn(acts).filter((comment) => answerTo(comment, ruling) === null);

/** Those that a ruling must not stand without a person's word on. */
export const unheardBy = (ruling: Ruling, acts: PersonsAct[]): Comment[] =>
  unansweredBy(ruling, acts.slice(acts.findLastIndex(({ kind }) => kind === "let_stand") + 1));

/** The ruling that stands, or that awaits approval. */
export function rulingInView({ ruling, approvals }: Council): Ruling | null {
  const pending = approvals.find(({ status }) => status === "pending")?.proposal;
  return ruling ?? (pending && "ruling" in pending ? pending.ruling : null);
}

/** Those that came too late for the ruling in view. */
export function lateComments(council: Council): Comment[] {
  const ruling = rulingInView(council);
  return ruling ? unansweredBy(ruling, council.acts) : [];
}

/** Each comment, with what the ruling in view says to it. */
export function answered(council: Council): (Comment & { answer: string | null })[] {
  const ruling = rulingInView(council);
  return commentsIn(council.acts).map((one) => ({
    ...one,
    answer: ruling && answerTo(one, ruling),
  }));
}
