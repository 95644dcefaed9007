// The extra round: every seat looks into the one fact that the controller could not settle.
import { z } from "zod";
import type { Pack } from "../../evidence/pack.ts";
import type { Submission } from "../../record/call.ts";
import type { Panel } from "../../record/council.ts";
import type { Inputs, SeatTurn } from "../protocol.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart, submissionPart } from "../shared/parts.ts";
import { prose, sharedSchema } from "../shared/reply-fields.ts";
import {
  choiceFields,
  groundsFields,
  positionShown,
  type Form,
  type Position,
  type Shape,
} from "./position.ts";
import { roomOf, wordsIn } from "./room.ts";

const TASK = `The controller cannot rule until this fact is settled. Search the evidence for it.
Say what the evidence shows, or that it shows nothing, and then give your position.`;

export const openFactSchema = z.object({
  fact: prose("One specific question of fact."),
  could_change: prose("One sentence: how its answer could change the ruling."),
});
export type OpenFact = z.infer<typeof openFactSchema>;

export const findingField = {
  finding: prose("One to three sentences: what the evidence shows about the open fact."),
};

const schemaFor = sharedSchema((pack: Pack, shape: Shape) =>
  z.object({ ...findingField, ...groundsFields(pack, shape.room), ...choiceFields(shape) }),
);

export type FactFinding = Position & { finding: string };

export function factForm(inputs: Inputs, options: string[]): Omit<Form, "task"> {
  const room = roomOf(inputs);
  return { schema: schemaFor(inputs.pack, { options, room }), mostWords: wordsIn(room, 300) };
}

export function factTurns(
  inputs: Inputs,
  { personas, options }: Panel,
  positions: Submission<Position>[],
  open: OpenFact & { id: string },
  formOf: typeof factForm,
): SeatTurn<FactFinding>[] {
  const asked = { Fact: open.fact, "Why it matters": open.could_change };
  return personas.map((persona) => ({
    persona_id: persona.id,
    prompt: ({ digest }) => ({
      parts: openingWith(inputs, options),
      own: [
        seatPart(inputs, persona),
        ...positions
          .filter(({ persona_id }) => persona_id === persona.id)
          .map((own) => submissionPart("Your position", own, positionShown(own.reply), digest)),
        submissionPart("The open fact", open, asked, false),
        instruction(TASK),
      ],
      ...formOf(inputs, options),
      check: (finding) => miscited(inputs.pack, finding),
      derive: (finding) => ({ citations: citationsOf(finding) }),
    }),
  }));
}
