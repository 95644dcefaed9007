// The extra round: every seat looks into the one fact that the controller could not settle.
import { z } from "zod";
import type { Pack } from "../../evidence.ts";
import type { SeatTurn, Sitting } from "../../protocol.ts";
import { instruction, openingWith, seatPart, submissionPart } from "../material.ts";
import { citationsOf, miscited } from "../grounds.ts";
import { prose, sharedSchema } from "../reply-fields.ts";
import { positionFields, positionShown } from "./analysis.ts";
import { finalPositions, type Hearing, type OpenFact } from "./synthesis.ts";

const TASK = `The controller cannot rule until this fact is settled. Search the evidence for it.
Say what the evidence shows, or that it shows nothing, and then give your position.`;

const schemaFor = sharedSchema((pack: Pack, options: string[]) =>
  z.object({
    finding: prose("One to three sentences: what the evidence shows about the open fact."),
    ...positionFields(pack, options),
  }),
);

export type FactFinding = z.infer<ReturnType<typeof schemaFor>>;

export function factTurns(
  sitting: Sitting,
  hearing: Hearing,
  open: OpenFact & { id: string },
): SeatTurn<FactFinding>[] {
  const { personas, options } = hearing.panel;
  const asked = { Fact: open.fact, "Why it matters": open.could_change };
  return personas.map((persona) => ({
    persona_id: persona.id,
    prompt: ({ digest }) => ({
      parts: openingWith(sitting, options),
      own: [
        seatPart(sitting, persona),
        ...finalPositions(hearing)
          .filter(({ persona_id }) => persona_id === persona.id)
          .map((own) => submissionPart("Your position", own, positionShown(own.reply), digest)),
        submissionPart("The open fact", open, asked, false),
        instruction(TASK),
      ],
      schema: schemaFor(sitting.pack, options),
      mostWords: 300,
      check: (finding) => miscited(sitting.pack, finding),
      derive: (finding) => ({ citations: citationsOf(finding) }),
    }),
  }));
}
