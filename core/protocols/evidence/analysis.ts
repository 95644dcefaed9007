// Step 2: each seat answers alone.
import { z } from "zod";
import { copiedShare } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Panel } from "../../record/council.ts";
import type { Fields } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { softIf } from "../shared/findings.ts";
import { citationsOf, groundsField, groundsInWords, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart } from "../shared/parts.ts";
import { confidence, optionField, prose, proseList, sharedSchema } from "../shared/reply-fields.ts";

const TASK = `You hold this seat. The other seats cover every other concern, so leave those to them.
Pick the facts in the evidence that bear most on your lens. What the evidence does not say belongs
under uncertainty. Choose the option that is best by your lens alone, even if others may not.`;

/** Every round ends in a position. The reasons come first, so that the choice follows from them. */
export const positionFields = (pack: Pack, options: string[]) => ({
  grounds: groundsField(pack, 3, "The facts that matter most to your lens."),
  rationale: prose(
    'One or two sentences on what follows from those facts, by your lens. End with "So I choose" and the option.',
  ),
  option: optionField(options, "Your answer to the brief's question, as your rationale has it."),
  recommendation: prose("One short sentence: what should be done."),
  confidence,
});

export type Position = z.infer<z.ZodObject<ReturnType<typeof positionFields>>>;

export const positionShown = (position: Position): Fields => ({
  Position: position.option,
  Recommendation: position.recommendation,
  Why: position.rationale,
  Grounds: groundsInWords(position),
});

const schemaFor = sharedSchema((pack: Pack, options: string[]) =>
  z.object({
    ...positionFields(pack, options),
    uncertainty: prose("One sentence: what you do not know that matters most."),
    // A small model that is sure of its answer leaves this empty, unless it is shown the list's opening.
    disconfirming: proseList(
      1,
      2,
      'Required, however sure you are. Always begin with ["I would choose otherwise if a test showed that …"].',
    ),
    failure_modes: proseList(1, 2, "How the option that you chose could itself go wrong."),
  }),
);

export type Analysis = z.infer<ReturnType<typeof schemaFor>>;

export const analysisShown = (analysis: Analysis): Fields => ({
  ...positionShown(analysis),
  Unknown: analysis.uncertainty,
  "How it could fail": analysis.failure_modes,
  "What would show it wrong": analysis.disconfirming,
});

function check({ failure_modes, disconfirming }: Analysis): ReplyFinding[] {
  const copied = disconfirming.every((one) => copiedShare(one, failure_modes.join(" ")) > 0.9);
  const message =
    "disconfirming repeats failure_modes. Name a test, and the result that would change your mind.";
  return softIf(copied, message);
}

export const analysisTurns = (inputs: Inputs, { personas, options }: Panel): SeatTurn<Analysis>[] =>
  personas.map((persona) => ({
    persona_id: persona.id,
    prompt: () => ({
      parts: openingWith(inputs, options),
      own: [seatPart(inputs, persona), instruction(TASK)],
      schema: schemaFor(inputs.pack, options),
      mostWords: 350,
      check: (analysis) => [...check(analysis), ...miscited(inputs.pack, analysis)],
      derive: (analysis) => ({ citations: citationsOf(analysis) }),
    }),
  }));
