// No request of a blind round holds another seat's answer, by its labels or by its words.
import { memo } from "../base/memo.ts";
import { stringsIn, unescaped } from "../base/text.ts";
import { byTurn, turnOf } from "../record/call.ts";
import type { Manifest } from "../record/council.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { callName, type History, type RecordedCall } from "./history.ts";

/** Shorter than this, two seats may well hit on the same words. */
export const TELLING_LENGTH = 30;

const lettersOf = (text: string): string =>
  text
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");

/** Finds a text in these, whatever its letter case, spacing, punctuation or escapes. */
function finderIn(sources: string[]): (text: string) => boolean {
  const forms = (text: string): string[] => [...new Set([text, unescaped(text)])].map(lettersOf);
  const all = sources.flatMap(forms);
  return (text) => forms(text).some((form) => all.some((source) => source.includes(form)));
}

/** The marks between passages, which a quotation runs across. */
const PASSAGE_MARK = /\[\/?[\w-]+\.\d+\]/g;

/**
 * What a seat's reply cannot be the source of: all that the seat was sent, evidence included, and all that was
 * on record before it was asked, such as another seat's mandate.
 */
function earlierWords({ parts }: RecordedCall, under: Manifest | undefined): string[] {
  const sent = parts.filter(({ kind, role }) => kind !== "repair" || role !== "assistant");
  const recorded = stringsIn([under?.brief, under?.panel, under?.previous_verdict]);
  const texts = sent.flatMap(({ kind, text }) =>
    kind === "evidence" ? [text, text.replace(PASSAGE_MARK, "")] : text,
  );
  return [...texts, ...recorded];
}

export function checkBlindness({ revisions, calls }: History): Finding[] {
  const blindRounds = (revisions.at(-1)?.rounds ?? []).filter(({ blind }) => blind);
  const isBlind = ({ epoch, round }: RecordedCall): boolean =>
    !!round &&
    (round.blind || blindRounds.some((one) => one.epoch === epoch && one.number === round.number));
  const authors = new Map(
    calls.flatMap((call) =>
      [call.id, ...(call.submission ? [call.submission.id] : [])].map((id) => [id, call] as const),
    ),
  );
  const answers = calls.filter(isBlind).map((call) => ({
    call,
    texts: stringsIn(call.submission?.reply).filter(({ length }) => length >= TELLING_LENGTH),
  }));
  // Only worked out once some words are found in two places.
  const predates = memo((call: RecordedCall) =>
    finderIn(earlierWords(call, revisions[call.revision - 1])),
  );

  const turns = byTurn(calls);
  return answers.flatMap(({ call }) => {
    const isOwn = (other: RecordedCall): boolean =>
      other.epoch === call.epoch && other.turn === call.turn;
    const labelled = call.parts.some(({ kind, source }) => {
      const author = source === null ? undefined : authors.get(source);
      return kind === "submission" || (author !== undefined && !isOwn(author));
    });
    // The evidence is held to the pack by another check.
    const sent = call.parts
      .flatMap(({ kind, text }) => (kind === "evidence" ? [] : text))
      .join("\n");
    // Its own earlier replies come back to it, in a repair or as its look-ups.
    const earlierTries = (turns.get(turnOf(call)) ?? []).filter((one) => one.try < call.try);
    const saidItself = finderIn(earlierTries.map((one) => one.reply?.text ?? ""));
    const quoted = answers.some(
      ({ call: other, texts }) =>
        other.epoch === call.epoch &&
        !isOwn(other) &&
        texts.some((text) => sent.includes(text) && !predates(other)(text) && !saidItself(text)),
    );
    return foundIf(
      labelled || quoted,
      "blindness_broken",
      `${callName(call)} is of a blind round, and was shown another's answer.`,
    );
  });
}
