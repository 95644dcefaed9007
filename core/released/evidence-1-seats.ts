// What version 1 of `evidence` asks of its seats. Each chooses by its lens alone.
import { z } from "zod";
import type { Pack } from "../evidence/pack.ts";
import { changedField } from "../protocols/evidence/critique.ts";
import { findingField } from "../protocols/evidence/fact.ts";
import type { Form } from "../protocols/evidence/position.ts";
import type { Inputs } from "../protocols/protocol.ts";
import { groundsField } from "../protocols/shared/grounds.ts";
import {
  confidence,
  optionField,
  prose,
  proseList,
  sharedSchema,
} from "../protocols/shared/reply-fields.ts";

const positionFields = (pack: Pack, options: string[]): z.ZodRawShape => ({
  grounds: groundsField(pack, 3, "The facts that matter most to your lens."),
  rationale: prose(
    'One or two sentences on what follows from those facts, by your lens. End with "So I choose" and the option.',
  ),
  option: optionField(options, "Your answer to the brief's question, as your rationale has it."),
  recommendation: prose("One short sentence: what should be done."),
  confidence,
});

function form(task: string, mostWords: number, before: z.ZodRawShape, after: z.ZodRawShape = {}) {
  const schemaFor = sharedSchema((pack: Pack, options: string[]) =>
    z.object({ ...before, ...positionFields(pack, options), ...after }),
  );
  return ({ pack }: Inputs, options: string[]): Form => ({
    task,
    mostWords,
    schema: schemaFor(pack, options),
  });
}

export const analysisForm = form(
  `You hold this seat. The other seats cover every other concern, so leave those to them.
Pick the facts in the evidence that bear most on your lens. What the evidence does not say belongs
under uncertainty. Choose the option that is best by your lens alone, even if others may not.`,
  350,
  {},
  {
    uncertainty: prose("One sentence: what you do not know that matters most."),
    disconfirming: proseList(
      1,
      2,
      'Required, however sure you are. Always begin with ["I would choose otherwise if a test showed that …"].',
    ),
    failure_modes: proseList(1, 2, "How the option that you chose could itself go wrong."),
  },
);

export const critiqueForm = form(
  `Keep your choice unless that point shows you a fact that you missed. How many hold a view is no reason.
Write new sentences: do not repeat your analysis.`,
  350,
  {
    strongest_opposing_point: prose(
      'The best argument against your choice, in one or two sentences that begin "The other side would say".',
    ),
    change_reason: prose(
      'Look that point up in the evidence. Begin with "That is right" or "That is wrong", and say why.',
    ),
  },
  changedField,
);

export const factForm = form("", 300, findingField);
