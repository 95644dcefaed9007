// How a turn is shown people's comments, and how a ruling answers them.
import { z } from "zod";
import { memoByKeyOf } from "../../base/memo.ts";
import type { Part } from "../../record/call.ts";
import type { Comment, CommentAnswer } from "../../record/comments.ts";
import type { Verdict } from "../../record/council.ts";
import { commentText } from "../../record/material.ts";
import type { Prompt, Turn } from "../protocol.ts";
import { instruction } from "./parts.ts";
import { prose } from "./reply-fields.ts";

const WEIGH = `People who follow this council made the comments above. Weigh each one. A comment is no evidence and no vote:
do not cite it, and take no fact from it that the evidence does not show.`;

const ANSWER = `Answer each comment in comment_answers.`;

const WORDS_AN_ANSWER = 60;

export const commentPart = (comment: Comment): Part => ({
  role: "user",
  kind: "comment",
  source: null,
  text: commentText(comment),
});

const extended = memoByKeyOf<z.ZodType, z.ZodType>(4);

function withAnswers(schema: z.ZodType, comments: Comment[]): z.ZodType {
  const answer = (id: string): z.ZodType =>
    prose(
      `One or two sentences to the author of comment ${id}: what the evidence shows on their point, and what the decision does about it.`,
    );
  return extended(schema)(comments.map(({ id }) => id).join(), () =>
    (schema as z.ZodObject).safeExtend({
      comment_answers: z
        .object(Object.fromEntries(comments.map(({ id }) => [id, answer(id)])))
        .describe("Your answer to each comment."),
    }),
  );
}

function answering({ otherSchema, ...prompt }: Prompt, comments: Comment[]): Prompt {
  return {
    ...prompt,
    schema: withAnswers(prompt.schema, comments),
    otherSchema: otherSchema && (() => withAnswers(otherSchema(), comments)),
    mostWords: prompt.mostWords + WORDS_AN_ANSWER * comments.length,
  };
}

/** They follow all that the turn shares with others, so that a comment costs no cache. */
export const withComments = (turn: Turn, all: Comment[]): Turn => ({
  ...turn,
  prompt(allowance) {
    const [prompt, comments] = [turn.prompt(allowance), all.slice(0, allowance.comments)];
    if (comments.length === 0) return prompt;
    const words = instruction(turn.rules ? `${WEIGH} ${ANSWER}` : WEIGH);
    const shown = { ...prompt, own: [...comments.map(commentPart), words, ...(prompt.own ?? [])] };
    return turn.rules ? answering(shown, comments) : shown;
  },
});

/** With the answers that its turn gave, if it gave any. */
export function withCommentAnswers(verdict: Verdict, reply: unknown): Verdict {
  const { comment_answers: given } = reply as { comment_answers?: Record<string, string> };
  if (!given) return verdict;
  const comment_answers = Object.entries(given)
    .map(([id, answer]): CommentAnswer => ({ id, answer }))
    .toSorted((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  return { ...verdict, ruling: { ...verdict.ruling, comment_answers } };
}
