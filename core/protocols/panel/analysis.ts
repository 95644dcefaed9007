// Round 1: each member alone. Also what every later turn of a member shares.
import { z } from "zod";
import { stringsIn } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part } from "../../record/call.ts";
import type { Panel, Persona } from "../../record/council.ts";
import type { Fields } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { softIf } from "../shared/findings.ts";
import { citationsOf, groundsField, groundsInWords, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart } from "../shared/parts.ts";
import { confidence, optionField, prose, sharedSchema } from "../shared/reply-fields.ts";

export const NO_PERSON =
  "A member is a method of reasoning. Do not speak as, quote or imitate any person.";

const TASK = `Apply the method of your seat to the question, and no other method. ${NO_PERSON}
You answer alone: do not guess at what other members will say. Be short.`;

export const memberParts = (
  inputs: Inputs,
  persona: Persona,
  task: string,
  own: Part[] = [],
): Part[] => [
  ...own,
  seatPart(inputs, persona),
  instruction(`The others call your seat ${persona.id}. ${NO_PERSON}\n${task}`),
];

const mentions = (reply: object, pattern: string): boolean =>
  new RegExp(pattern, "i").test(stringsIn(reply).join(" "));

export const impersonates = (reply: object, { id }: Persona): ReplyFinding[] => {
  const name = id.replaceAll("-", "[- ]");
  return softIf(mentions(reply, `\\b(I am ${name}\\b|I, ${name},|as ${name}, I\\b)`), NO_PERSON);
};

const guesses = (reply: object): ReplyFinding[] =>
  softIf(
    mentions(reply, "\\bother (members|seats|panell?ists) (will|would|may|might)\\b"),
    "The reply guesses at what other members will say. Give your own view alone.",
  );

/** Asked first, it keeps a small model to its own method. Without it, each member repeats the last. */
export const lensField = {
  by_its_lens: prose(
    `One sentence that begins "Seen through" and this member's Expertise, and says what that method notices in this case.`,
  ),
};

export const positionFields = (pack: Pack, options: string[]) => ({
  grounds: groundsField(pack, 2, "The facts that matter most to the method."),
  rationale: prose(
    "One or two sentences that name the option that follows from that answer and those facts, and say why.",
  ),
  option: optionField(options, "The option that the rationale favours."),
  confidence,
});

export type Position = z.infer<z.ZodObject<ReturnType<typeof positionFields>>>;

export const positionShown = (position: Position): Fields => ({
  Position: position.option,
  Why: position.rationale,
  Grounds: groundsInWords(position),
});

export const analysisSchema = sharedSchema((pack: Pack, options: string[]) =>
  z.object({
    ...lensField,
    ...positionFields(pack, options),
    verdict: prose("One short sentence: what should be done."),
    likeliest_error: prose("One sentence: the likeliest way in which this verdict is wrong."),
  }),
);

export type Analysis = z.infer<ReturnType<typeof analysisSchema>>;

export const analysisShown = (analysis: Analysis): Fields => ({
  "By its lens": analysis.by_its_lens,
  ...positionShown(analysis),
  Verdict: analysis.verdict,
  "Its likeliest error": analysis.likeliest_error,
});

export const analysisTurns = (inputs: Inputs, { personas, options }: Panel): SeatTurn<Analysis>[] =>
  personas.map((persona) => ({
    persona_id: persona.id,
    prompt: () => ({
      parts: openingWith(inputs, options),
      own: [seatPart(inputs, persona), instruction(TASK)],
      schema: analysisSchema(inputs.pack, options),
      mostWords: 200,
      check: (analysis) => [
        ...guesses(analysis),
        ...impersonates(analysis, persona),
        ...miscited(inputs.pack, analysis),
      ],
      derive: (analysis) => ({ citations: citationsOf(analysis) }),
    }),
  }));
