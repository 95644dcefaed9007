// Each request holds the brief and the evidence that the record has, as its format shows them.
import { isDeepStrictEqual } from "node:util";
import { findProtocol, formatOf } from "../engine/versions.ts";
import type { Pack } from "../evidence/pack.ts";
import {
  packParts,
  passageParts,
  previousVerdictParts,
  wholeBrief,
} from "../protocols/shared/parts.ts";
import { seesPack } from "../record/call.ts";
import { currentRounds, type Manifest } from "../record/council.ts";
import type { Fields } from "../record/fences.ts";
import { foundIf, type Finding } from "../record/findings.ts";
import { callName, packOf, type History, type RecordedCall } from "./history.ts";

/** Without the line that opens its fence, whose title is a prompt's to choose. */
const body = (fenced: string): string => fenced.slice(fenced.indexOf("\n"));

/** Each request puts the question in one of its known forms, and has no other brief than the record does. */
function hasTrueBrief({ parts }: RecordedCall, under: Manifest): boolean {
  const protocol = findProtocol(under);
  if (!protocol) return true;
  const { brief } = under;
  const { material } = formatOf(under);
  const rendered = (fields: Fields): string => body(material.brief("", fields));
  const whole = wholeBrief({ material, brief });
  const questions = [whole, material.decision(brief), protocol.framed?.(under) ?? whole].map(
    rendered,
  );
  const additions = [
    rendered(material.demands(brief)),
    ...previousVerdictParts({ ...under, material }).map(({ text }) => body(text)),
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
  const { material } = formatOf(under);
  const evidence = parts.filter(
    ({ kind, text }) =>
      kind === "evidence" ||
      (kind === "instruction" && text.includes('<material title="Evidence ')),
  );
  return (
    evidence_pack_id === under.evidence_pack_id &&
    isDeepStrictEqual(evidence, [
      ...packParts({ material, pack, index: under.index }),
      ...passageParts({ material, pack }, shown),
    ])
  );
}

/** A controller's turn that follows the rounds writes the ruling, so it must have heard them all. */
const heardEveryone = ({ role, round, parts }: RecordedCall, under: Manifest): boolean =>
  role !== "controller" ||
  round !== null ||
  currentRounds(under).every(({ submissions }) =>
    submissions.every(({ id }) => parts.some(({ source }) => source === id)),
  );

export const checkPacks = (history: History): Finding[] =>
  history.calls.flatMap((call) => {
    const under = history.revisions[call.revision - 1];
    // What a checker or a reader was shown follows from the protocol, and is checked where that is replayed.
    if (!under || !seesPack(call)) return [];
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
