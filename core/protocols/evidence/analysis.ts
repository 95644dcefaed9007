// Step 2: each seat answers alone.
import { z } from "zod";
import { copiedShare } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Panel } from "../../record/council.ts";
import type { Fields } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { softIf } from "../shared/findings.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart } from "../shared/parts.ts";
import { prose, sharedSchema } from "../shared/reply-fields.ts";
import {
  entriesField,
  entriesIn,
  optionFields,
  rationaleField,
  type Conditions,
  type Entries,
  conditionList,
  conditionsShown,
  groundsFields,
  positionShown,
  type Form,
  type Position,
  type Shape,
} from "./position.ts";
import { lengths, roomOf, wordsIn } from "./room.ts";

const TASK = `You hold this seat. First say what your lens finds in the evidence. Then set the lens aside, and choose the
option that you think best on the whole brief. Only that choice is counted. What the evidence does not say is not a fact.`;

const schemaFor = sharedSchema((pack: Pack, { options, room }: Shape) =>
  z.object({
    ...groundsFields(pack, room),
    lens_finding: prose(
      `${lengths(room).long}: what your lens finds in those facts. Choose nothing yet.`,
    ),
    ...rationaleField(room),
    ...(room.isThorough && conditionList(pack)),
    ...optionFields(options),
    uncertainty: prose(`${lengths(room).short}: what you do not know that matters most.`),
    disconfirming: entriesField(
      room,
      "a new fact that would show your choice wrong, if someone found it.",
    ),
    failure_modes: entriesField(
      room,
      "a way in which the option that you chose could itself go wrong.",
    ),
  }),
);

export interface Analysis extends Position {
  /** Not in version 1. */
  lens_finding?: string;
  /** Only at thorough effort. */
  conditions?: Conditions;
  uncertainty: string;
  disconfirming: Entries;
  failure_modes: Entries;
}

export const analysisShown = (analysis: Analysis): Fields => ({
  "Its lens finds": analysis.lens_finding,
  ...positionShown(analysis),
  "What must be true": conditionsShown(analysis.conditions),
  Unknown: analysis.uncertainty,
  "How it could fail": analysis.failure_modes,
  "What would show it wrong": analysis.disconfirming,
});

function check({ failure_modes, disconfirming }: Analysis): ReplyFinding[] {
  const copied = entriesIn(disconfirming).every(
    (one) => copiedShare(one, entriesIn(failure_modes).join(" ")) > 0.9,
  );
  const message =
    "disconfirming repeats failure_modes. Name a test, and the result that would change your mind.";
  return softIf(copied, message);
}

/** So that a submission has the same shape at either effort. Version 1 has only lists. */
const asLists = ({ disconfirming, failure_modes }: Analysis): object =>
  typeof disconfirming === "string"
    ? {
        disconfirming: [disconfirming],
        failure_modes: entriesIn(failure_modes),
      }
    : {};

export function analysisForm(inputs: Inputs, options: string[]): Form {
  const room = roomOf(inputs);
  return {
    task: TASK,
    schema: schemaFor(inputs.pack, { options, room }),
    mostWords: wordsIn(room, 350),
  };
}

export const analysisTurns = (
  inputs: Inputs,
  { personas, options }: Panel,
  formOf: typeof analysisForm,
): SeatTurn<Analysis>[] =>
  personas.map((persona) => ({
    persona_id: persona.id,
    prompt() {
      const { task, ...form } = formOf(inputs, options);
      return {
        ...form,
        parts: openingWith(inputs, options),
        own: [seatPart(inputs, persona), instruction(task)],
        check: (analysis) => [...check(analysis), ...miscited(inputs.pack, analysis)],
        derive: (analysis) => ({ citations: citationsOf(analysis), ...asLists(analysis) }),
      };
    },
  }));
