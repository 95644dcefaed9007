// Step 2: each seat answers alone.
import { z } from "zod";
import type { Panel, Submission } from "../../council.ts";
import type { Pack } from "../../evidence.ts";
import type { SeatTurn, Sitting } from "../../protocol.ts";
import { instruction, openingWith, seatPart, type Fields } from "../material.ts";
import type { Holder } from "../positions.ts";
import { citationsField, confidence, optionField, prose, proseList } from "../reply-fields.ts";

const TASK = `You hold this seat. Other seats cover the other concerns, so judge by your own lens alone.
Find the passages that matter most to your lens, and choose the option that they support.`;

/** Every round ends in a position. The reasons come first, so that the choice follows from them. */
export const positionFields = (pack: Pack, options: string[]) => ({
  rationale: prose(
    "Two or three sentences: the facts that decide it for your lens, each with its passage id.",
  ),
  citations: citationsField(pack, "Only the passages that your rationale uses."),
  option: optionField(options, "The option that your rationale supports."),
  recommendation: prose("One sentence: what should be done."),
  confidence,
});

export type Position = z.infer<z.ZodObject<ReturnType<typeof positionFields>>>;

export const holders = (submissions: Submission<Position>[]): Holder[] =>
  submissions.map(({ persona_id, reply }) => ({ persona_id, option: reply.option }));

export const positionShown = (position: Position): Fields => ({
  Position: position.option,
  Recommendation: position.recommendation,
  Why: position.rationale,
  Cites: position.citations.join(", "),
});

const schemaFor = (pack: Pack, options: string[]) =>
  z.object({
    ...positionFields(pack, options),
    uncertainty: prose("One sentence: what you do not know that matters most."),
    failure_modes: proseList(
      1,
      3,
      "How the option that you chose could go wrong, a sentence each.",
    ),
    disconfirming: proseList(1, 3, "What someone could observe that would show your choice wrong."),
  });

export type Analysis = z.infer<ReturnType<typeof schemaFor>>;

export const analysisShown = (analysis: Analysis): Fields => ({
  ...positionShown(analysis),
  Unknown: analysis.uncertainty,
  "How it could fail": analysis.failure_modes,
  "What would show it wrong": analysis.disconfirming,
});

export const analysisTurns = (
  sitting: Sitting,
  { personas, options }: Panel,
): SeatTurn<Analysis>[] =>
  personas.map((persona) => ({
    persona_id: persona.id,
    prompt: () => ({
      parts: openingWith(sitting, options),
      own: [seatPart(sitting, persona), instruction(TASK)],
      schema: schemaFor(sitting.pack, options),
      mostWords: 350,
    }),
  }));
