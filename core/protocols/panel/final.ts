// Round 3: where each member ends up.
import { z } from "zod";
import type { Inputs, SeatTurn } from "../protocol.ts";
import { oneQuestion } from "../shared/findings.ts";
import { citationsOf } from "../shared/grounds.ts";
import { confidence, optionField, prose, sharedSchema } from "../shared/reply-fields.ts";
import { impersonates, memberParts } from "./analysis.ts";
import { ownPosition, transcript, type Final, type Hearing } from "./hearing.ts";

const TASK = `Give your final position, by your own method. Bring no new argument: rest it on what has been said.
How many hold a view is no reason.`;

/** The one member who may put a question before its position. */
const QUESTIONER = "socrates";

export const finalFields = (options: string[]) => ({
  rationale: prose(
    "One sentence that names the option chosen in the end, and the reason that decides it.",
  ),
  option: optionField(options, "The option that the rationale names."),
  confidence,
});

/** Code cannot tell a new argument, but it can bar new evidence. */
function citedSoFar({ pack }: Inputs, { analyses, exchanges, counterfactuals }: Hearing): string[] {
  const all = [...analyses, ...exchanges, ...counterfactuals].flatMap(({ reply }) =>
    citationsOf(reply),
  );
  return [...new Set(all)].filter((id) => id !== "brief" || pack.items.length === 0);
}

interface Shape {
  options: string[];
  cited: string[];
  mayAsk: boolean;
}

const schemaFor = sharedSchema((_, { options, cited, mayAsk }: Shape) =>
  z.object({
    ...(mayAsk && {
      question: z
        .string()
        .nullable()
        .describe("One question that the panel has not faced, or null."),
    }),
    ...finalFields(options),
    citations: z
      .array(z.enum(cited).meta({ varies: true }))
      .min(1)
      .max(2)
      .describe("The ids, among those already cited, that the reason rests on."),
  }),
);

export function finalTurns(inputs: Inputs, hearing: Hearing): SeatTurn<Final>[] {
  const shape = { options: hearing.panel.options, cited: citedSoFar(inputs, hearing) };
  return hearing.panel.personas.map((persona) => ({
    persona_id: persona.id,
    prompt: ({ digest }) => ({
      parts: transcript(inputs, hearing, "member", digest),
      own: memberParts(inputs, persona, TASK, ownPosition(hearing, persona, digest)),
      schema: schemaFor(inputs.pack, { ...shape, mayAsk: persona.id === QUESTIONER }),
      otherSchema: () => schemaFor(inputs.pack, { ...shape, mayAsk: true }),
      mostWords: 100,
      check: (final) => [
        ...oneQuestion("question", final.question),
        ...impersonates(final, persona),
      ],
    }),
  }));
}
