// The extra round: every seat looks into the one fact that the controller could not settle.
import { z } from "zod";
import type { Pack } from "../../evidence/pack.ts";
import type { Submission } from "../../record/call.ts";
import type { Panel } from "../../record/council.ts";
import type { Inputs, SeatTurn } from "../protocol.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart, submissionPart } from "../shared/parts.ts";
import { prose, sharedSchema } from "../shared/reply-fields.ts";
import { positionFields, positionShown, type Position } from "./analysis.ts";

const TASK = `The controller cannot rule until this fact is settled. Search the evidence for it.
Say what the evidence shows, or that it shows nothing, and then give your position.`;

export const openFactSchema = z.object({
  fact: prose("One specific question of fact."),
  could_change: prose("One sentence: how its answer could change the ruling."),
});
export type OpenFact = z.infer<typeof openFactSchema>;

const schemaFor = sharedSchema((pack: Pack, options: string[]) =>
  z.object({
    finding: prose("One to three sentences: what the evidence shows about the open fact."),
    ...positionFields(pack, options),
  }),
);

export type FactFinding = z.infer<ReturnType<typeof schemaFor>>;

export function factTurns(
  inputs: Inputs,
  { personas, options }: Panel,
  positions: Submission<Position>[],
  open: OpenFact & { id: string },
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
      schema: schemaFor(inputs.pack, options),
      mostWords: 300,
      check: (finding) => miscited(inputs.pack, finding),
      derive: (finding) => ({ citations: citationsOf(finding) }),
    }),
  }));
}
