// Who was shown what. These read the requests' words as well as their labels, and need no protocol.
import { isDeepStrictEqual } from "node:util";
import type { Part } from "../call.ts";
import type { PackItem } from "../evidence.ts";
import { defused } from "../protocols/material.ts";
import { stringsIn } from "../text.ts";
import { foundIf, type Finding } from "./findings.ts";
import { callName, packOf, type History, type RecordedCall } from "./history.ts";

function holdsEveryPassage(text: string, { passages }: PackItem): boolean {
  let at = 0;
  return passages.every((passage) => {
    const words = defused(passage.text);
    const start = text.indexOf(words, at);
    at = start + words.length;
    return start >= 0;
  });
}

export function checkPacks(history: History): Finding[] {
  // How each item and each round's brief was first shown, which is how every later call must show it.
  const shown = new Map<string, string>();
  const asFirstShown = (key: string, text: string, isWhole: () => boolean): boolean => {
    if (!shown.has(key) && isWhole()) shown.set(key, text);
    return shown.get(key) === text;
  };
  return history.calls.flatMap((call) => {
    const { items, id } = packOf(history, call);
    const evidence = call.parts.filter(({ kind }) => kind === "evidence");
    const whole =
      id === history.revisions[call.revision - 1]?.evidence_pack_id &&
      isDeepStrictEqual(
        evidence.map(({ source }) => source),
        items.map(({ cid }) => cid),
      ) &&
      items.every((item, index) => {
        const text = evidence[index]?.text ?? "";
        return asFirstShown(item.cid, text, () => holdsEveryPassage(text, item));
      });
    const brief = call.parts.find(({ kind }) => kind === "brief")?.text ?? "";
    const sameBrief =
      !call.round || asFirstShown(`${call.epoch}/${call.round.number}`, brief, () => true);
    return [
      ...foundIf(
        !whole,
        "pack_differs",
        `${callName(call)} was not shown its epoch's pack, whole and as the others were.`,
      ),
      ...foundIf(
        !sameBrief,
        "pack_differs",
        `${callName(call)} was shown another brief than the rest of its round.`,
      ),
    ];
  });
}

/** Shorter than this, two seats may well hit on the same words. */
const TELLING_LENGTH = 30;

/** The evidence is left out, since it is the same for all and was there before any answer. */
const wordsOf = (parts: Part[]): string =>
  parts.flatMap(({ kind, text }) => (kind === "evidence" ? [] : [text])).join("\n");

/** The sentences of a reply that its seat did not get from its own request. */
function ownWords({ submission, parts }: RecordedCall): string[] {
  const given = wordsOf(parts.filter(({ kind }) => kind !== "repair"));
  return stringsIn(submission?.reply).filter(
    (text) => text.length >= TELLING_LENGTH && !given.includes(text),
  );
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
  const answers = calls.filter(isBlind).map((call) => ({ call, words: ownWords(call) }));

  return answers.flatMap(({ call }) => {
    const isOwn = (other: RecordedCall): boolean =>
      other.epoch === call.epoch && other.turn === call.turn;
    const labelled = call.parts.some(({ kind, source }) => {
      const author = source === null ? undefined : authors.get(source);
      return kind === "submission" || (author !== undefined && !isOwn(author));
    });
    const sent = wordsOf(call.parts);
    const saidItself = calls
      .filter((one) => isOwn(one) && one.try < call.try)
      .map((one) => one.reply?.text ?? "")
      .join("\n");
    const quoted = answers.some(
      ({ call: other, words }) =>
        other.epoch === call.epoch &&
        !isOwn(other) &&
        words.some((text) => sent.includes(text) && !saidItself.includes(text)),
    );
    return foundIf(
      labelled || quoted,
      "blindness_broken",
      `${callName(call)} is of a blind round, and was shown another's answer.`,
    );
  });
}
