// Step 3: each seat faces the best case against its position, and examines every other seat's claims.
import { z } from "zod";
import { copiedShare, stringsIn } from "../../base/text.ts";
import { groundsIn, type Ground } from "../../claims/marks.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Panel } from "../../record/council.ts";
import { fence } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { hardIf, noteIf } from "../shared/findings.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart, submissionPart } from "../shared/parts.ts";
import { holders, OTHER } from "../shared/positions.ts";
import { nameField, prose, sharedSchema, withAtMost } from "../shared/reply-fields.ts";
import { analysisShown, type Analysis } from "./analysis.ts";
import { letterOf, peersOf } from "./peers.ts";
import {
  choiceFields,
  conditionsIn,
  groundsFields,
  positionShown,
  type Form,
  type Position,
  type Shape,
} from "./position.ts";
import { lengths, roomOf, wordsIn } from "./room.ts";
import { assignTargets, type Target } from "./targets.ts";

const PEER_TASK = `Put your opponent's strongest point, then check it against the evidence.`;

// Told to argue for an option, a small model chooses it, whatever its own reasons say.
const optionTask = (option: string): string =>
  `${fence("An option that nobody chose", option)}

Every seat chose as you did, so nobody has tested that choice. Put the strongest point that someone
could make for the option above, then check that point against the evidence.`;

const TASK = `Check every peer's numbered claims against the passages that they cite.
Keep your choice unless you have been shown a fact that you missed. How many hold a view is no reason.
Write new sentences: do not repeat your analysis.`;

// Last, so that it reports the choice. Asked first, a small model says true and then changes to fit.
export const changedField = {
  changed: z
    .boolean()
    .describe("True only if the option above is not the one that you chose before."),
};

const schemaFor = sharedSchema(
  (pack: Pack, { options, room, numbers }: Shape & { numbers: string[] }) =>
    z.object({
      disputes: withAtMost(
        z.array(
          z.object({
            number: nameField(numbers, "The claim's number, such as A1."),
            why: prose("One sentence: what its passage really says."),
          }),
        ),
        room.isThorough ? room.grounds : 1,
        false,
      ).describe("Peers' claims that misstate their passage. Empty if there are none."),
      strongest_opposing_point: prose(
        `${lengths(room).long}: the best argument that someone could make against your choice.`,
      ),
      change_reason: prose(
        `${lengths(room).long}: how much of that argument the evidence bears out.`,
      ),
      ...groundsFields(pack, room),
      ...choiceFields({ options, room }),
      ...changedField,
    }),
);

export function critiqueForm(inputs: Inputs, options: string[], numbers: string[]): Form {
  const room = roomOf(inputs);
  return {
    task: TASK,
    schema: schemaFor(inputs.pack, { options, room, numbers }),
    mostWords: wordsIn(room, 350),
  };
}

export interface Critique extends Position {
  /** Not in version 1. */
  disputes?: { number: string; why: string }[];
  strongest_opposing_point: string;
  change_reason: string;
  changed: boolean;
}

/** A claim that a seat says its passage does not bear out, and whose it is. */
export type Dispute = Ground & { persona_id: string; why: string };

/** Only between two positions in the seat's own words can code not tell. */
const hasChanged = (before: Analysis, now: Critique): boolean =>
  before.option === OTHER && now.option === OTHER ? now.changed : before.option !== now.option;

const check = (own: Analysis, critique: Critique): ReplyFinding[] => [
  ...hardIf(
    copiedShare(critique.strongest_opposing_point, stringsIn(own).join(" ")) > 0.8,
    "strongest_opposing_point is copied from your own analysis. Put the case against your choice, in new words.",
  ),
  ...noteIf(
    critique.changed !== hasChanged(own, critique),
    `The seat gave changed as ${critique.changed}, but its positions say otherwise.`,
  ),
];

/** Each peer's claims, by a letter and a number. */
const numbered = (
  peers: Submission<Analysis>[],
): (Ground & { number: string; persona_id: string })[] =>
  peers.flatMap(({ persona_id, reply }, index) =>
    groundsIn([reply.grounds, reply.conditions]).map(({ claim, citation }, at) => ({
      number: `${letterOf(index)}${at + 1}`,
      persona_id,
      claim,
      citation,
    })),
  );

function peerParts(peers: Submission<Analysis>[], target: Target, digest: boolean): Part[] {
  const claims = numbered(peers);
  const all = peers.map((peer, index) => {
    const { persona_id, reply } = peer;
    const isOpponent = "peer" in target && persona_id === target.peer;
    const Grounds = claims
      .filter((one) => one.persona_id === persona_id)
      .map((one) => `${one.number}: ${one.claim} (${one.citation})`);
    const unshown = conditionsIn(reply.conditions).filter(({ citation }) => citation === null);
    const shown = isOpponent
      ? analysisShown({ ...reply, conditions: unshown })
      : { Position: reply.option, Why: reply.rationale };
    const title = `${isOpponent ? "Your opponent, " : ""}Peer ${letterOf(index)}`;
    return { isOpponent, part: submissionPart(title, peer, { ...shown, Grounds }, digest) };
  });
  // The opponent comes last and in full, or a small model answers whichever peer it read first.
  return all
    .toSorted((a, b) => Number(a.isOpponent) - Number(b.isOpponent))
    .map(({ part }) => part);
}

const disputesOf = (
  { disputes }: Critique,
  peers: Submission<Analysis>[],
): { disputes?: Dispute[] } => ({
  ...(disputes && {
    disputes: disputes.flatMap(({ number, why }) =>
      numbered(peers).flatMap(({ number: own, ...claim }) =>
        own === number ? { ...claim, why } : [],
      ),
    ),
  }),
});

export function critiqueTurns(
  inputs: Inputs,
  { personas, options }: Panel,
  analyses: Submission<Analysis>[],
  formOf: typeof critiqueForm,
): SeatTurn<Critique>[] {
  const { seed } = inputs.setup;
  const targets = assignTargets(holders(analyses), options, `${seed}:targets`);

  return personas.map((persona) => {
    const own = analyses.find(({ persona_id }) => persona_id === persona.id);
    const target = targets.get(persona.id);
    if (!own || !target) throw new Error("A seat has no analysis to critique from");
    const peers = peersOf(analyses, persona.id, seed);
    return {
      persona_id: persona.id,
      prompt({ digest }) {
        const { task, ...form } = formOf(
          inputs,
          options,
          numbered(peers).map(({ number }) => number),
        );
        const tasks = [
          "peer" in target ? PEER_TASK : optionTask(target.option),
          fence("Your choice so far", own.reply.option),
          task,
        ];
        return {
          ...form,
          parts: openingWith(inputs, options),
          own: [
            seatPart(inputs, persona),
            submissionPart("Your analysis", own, positionShown(own.reply), digest),
            ...peerParts(peers, target, digest),
            instruction(tasks.join("\n\n")),
          ],
          check: (critique) => [...check(own.reply, critique), ...miscited(inputs.pack, critique)],
          derive: (critique) => ({
            citations: citationsOf(critique),
            changed: hasChanged(own.reply, critique),
            target_persona_id: "peer" in target ? target.peer : null,
            argued_for: "option" in target ? target.option : null,
            ...disputesOf(critique, peers),
          }),
        };
      },
    };
  });
}
