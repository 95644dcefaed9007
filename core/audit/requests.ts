// Who was shown what. These read the requests' words as well as their labels.
import { isDeepStrictEqual } from "node:util";
import type { Part } from "../record/call.ts";
import { currentRounds, type Manifest } from "../record/council.ts";
import type { Pack } from "../evidence/pack.ts";
import {
  briefPart,
  briefShown,
  decisionShown,
  demandsShown,
  packParts,
  previousVerdictParts,
} from "../protocols/shared/parts.ts";
import { stringsIn } from "../base/text.ts";
import { findProtocol } from "../engine/versions.ts";
import type { Fields } from "../record/fences.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { passageParts } from "../record/material.ts";
import { callName, packOf, type History, type RecordedCall } from "./history.ts";

/** Without the line that opens its fence, whose title is a prompt's to choose. */
const body = (fenced: string): string => fenced.slice(fenced.indexOf("\n"));

const rendered = (fields: Fields): string => body(briefPart("", fields).text);

/** Each request puts the question in one of its known forms, and has no other brief than the record does. */
function hasTrueBrief({ parts }: RecordedCall, under: Manifest): boolean {
  const protocol = findProtocol(under);
  if (!protocol) return true;
  const { brief } = under;
  const questions = [
    briefShown(brief),
    decisionShown(brief),
    protocol.framed?.(under) ?? briefShown(brief),
  ].map(rendered);
  const additions = [
    rendered(demandsShown(brief)),
    ...previousVerdictParts(under).map(({ text }) => body(text)),
  ];
  const [first = "", ...rest] = parts
    .filter(({ kind }) => kind === "brief")
    .map(({ text }) => body(text));
  return questions.includes(first) && rest.every((text) => additions.includes(text));
}

/** The pack or its index, and then just the passages that the call says that it was shown besides. */
function hasTruePack(
  { parts, evidence_pack_id, shown }: RecordedCall,
  under: Manifest,
  pack: Pack,
): boolean {
  const evidence = parts.filter(
    ({ kind, text }) =>
      kind === "evidence" ||
      (kind === "instruction" && text.includes('<material title="Evidence ')),
  );
  return (
    evidence_pack_id === under.evidence_pack_id &&
    isDeepStrictEqual(evidence, [
      ...packParts({ pack, index: under.index }),
      ...passageParts(pack, shown),
    ])
  );
}

/** A turn that follows the rounds and belongs to none writes the ruling, so it must have heard them all. */
const heardEveryone = ({ round, parts }: RecordedCall, under: Manifest): boolean =>
  round !== null ||
  currentRounds(under).every(({ submissions }) =>
    submissions.every(({ id }) => parts.some(({ source }) => source === id)),
  );

export const checkPacks = (history: History): Finding[] =>
  history.calls.flatMap((call) => {
    const under = history.revisions[call.revision - 1];
    if (!under) return [];
    const name = callName(call);
    return [
      ...foundIf(
        !hasTruePack(call, under, packOf(history, call)),
        "pack_differs",
        `${name} was not shown its epoch's pack or index, whole and unchanged.`,
      ),
      ...foundIf(
        !hasTrueBrief(call, under),
        "pack_differs",
        `${name} was shown another brief than the record has.`,
      ),
      ...foundIf(
        !heardEveryone(call, under),
        "panel_partial",
        `${name} was not shown every seat's answers.`,
      ),
    ];
  });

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
