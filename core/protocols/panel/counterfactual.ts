// When nearly all agree from the start, nobody has tested the view. So each member must.
import { z } from "zod";
import type { Pack } from "../../evidence/pack.ts";
import { fence, labelled } from "../../record/fences.ts";
import type { Inputs, SeatTurn } from "../protocol.ts";
import { citationsOf, groundsField, miscited } from "../shared/grounds.ts";
import { tally, type Holder } from "../shared/positions.ts";
import { optionField, prose, sharedSchema } from "../shared/reply-fields.ts";
import { impersonates, memberParts } from "./analysis.ts";
import { transcript, type Counterfactual, type Hearing } from "./hearing.ts";

const TASK = `Most members chose that view before hearing each other. Suppose that it is wrong. By your own method,
make the best honest case for something else. This is an exercise, and does not bind your final position.`;

/** The option that more than 70% held after the blind round. */
export function commonView(blind: Holder[]): string | null {
  const [largest] = tally(blind);
  return largest && largest.seats.length * 10 > blind.length * 7 ? largest.option : null;
}

const schemaFor = sharedSchema((pack: Pack, rest: string[]) =>
  z.object({
    if_wrong: prose('One sentence that begins "It is wrong if".'),
    alternative: optionField(rest, "The strongest alternative to the common view.").meta({
      varies: true,
    }),
    grounds: groundsField(pack, 2, "The facts that speak for that alternative."),
    case_for_it: prose("One or two sentences: why that alternative would then be better."),
  }),
);

export function counterfactualTurns(
  inputs: Inputs,
  hearing: Hearing,
  view: string | null,
): SeatTurn<Counterfactual>[] {
  const { personas, options } = hearing.panel;
  const rest = options.filter((option) => option !== view);
  const task = [
    fence("The options that remain", labelled({ Options: rest })),
    fence("The common view", view ?? ""),
    TASK,
  ].join("\n\n");
  return personas.map((persona) => ({
    persona_id: persona.id,
    prompt: ({ digest }) => ({
      parts: transcript(inputs, hearing, "member", digest),
      own: memberParts(inputs, persona, task),
      schema: schemaFor(inputs.pack, rest),
      mostWords: 150,
      check: (said) => [...impersonates(said, persona), ...miscited(inputs.pack, said)],
      derive: (said) => ({ citations: citationsOf(said) }),
    }),
  }));
}
