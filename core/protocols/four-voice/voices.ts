// Steps 2 and 3: the Architect commits to a position, and then three voices answer blind.
import { z } from "zod";
import type { Pack } from "../../evidence/pack.ts";
import type { Part } from "../../record/call.ts";
import type { Panel, Persona } from "../../record/council.ts";
import type { Fields } from "../../record/fences.ts";
import type { Inputs, SeatTurn } from "../protocol.ts";
import { softIf } from "../shared/findings.ts";
import { citationsOf, groundsField, groundsInWords, miscited } from "../shared/grounds.ts";
import type { Ground } from "../../claims/marks.ts";
import {
  briefPart,
  groundRules,
  instruction,
  packParts,
  previousVerdictParts,
  seatPart,
} from "../shared/parts.ts";
import { confidence, optionField, prose, sharedSchema } from "../shared/reply-fields.ts";

export const ARCHITECT: Persona = {
  id: "architect",
  expertise: "correctness, upkeep and the long term",
  lens: "Which course is sound, and will still be easy to live with in years?",
  mandate:
    "Judge each course by whether it is correct, what it takes to maintain, and what it commits us to.",
  blind_spot: "The cost of being late",
};

const SKEPTIC: Persona = {
  id: "skeptic",
  expertise: "doubting the question",
  lens: "Is this the right question, and is there a simpler way?",
  mandate:
    "Challenge what the question takes for granted, and look for the simplest course that would do.",
  blind_spot: "A problem that is as hard as it looks",
};

export const VOICES: Persona[] = [
  SKEPTIC,
  {
    id: "pragmatist",
    expertise: "delivery, users and operations",
    lens: "What can we deliver and run, and what will users notice?",
    mandate:
      "Judge each course by how soon it helps users, with the people and the time that there are.",
    blind_spot: "Debt that comes due later",
  },
  {
    id: "critic",
    expertise: "the ways that it goes wrong",
    lens: "How does each course fail, and how badly?",
    mandate:
      "Hunt for the edge cases and failures of each course, and prefer the one whose failure we can survive.",
    blind_spot: "The gain that is worth a risk",
  },
];

const TASK = `You hold this seat, and you answer alone. Choose by your lens, even if others may not.
Put it plainly, and do not hedge.`;

export interface Framing {
  choice: string;
  constraints: string[];
  success_criteria: string[];
  /** The one question that the caller was asked, and the answer, word for word. */
  clarification?: { question: string; answer: string | null };
}

export const framingOf = ({ details }: Panel): Framing | undefined =>
  details?.framing as Framing | undefined;

export const framingShown = (framing: Framing | undefined, options?: string[]): Fields => ({
  Question: framing?.choice,
  Options: options,
  "Success criteria": framing?.success_criteria,
  Constraints: framing?.constraints,
  "The caller was asked": framing?.clarification?.question,
  "The caller answered": framing?.clarification?.answer,
});

export const framedPanel = (options: string[], framing?: Framing): Panel => ({
  personas: [ARCHITECT, ...VOICES],
  options,
  ...(framing && { details: { framing } }),
});

/** The pack comes first, since it is all that these requests share with the one that framed them. */
export function framedOpening(inputs: Inputs, panel: Panel): Part[] {
  const shown = framingShown(framingOf(panel), panel.options);
  return [
    groundRules(inputs),
    ...packParts(inputs),
    briefPart(inputs, "Brief", shown, inputs.sources.panel),
  ];
}

export interface View {
  reasons: Ground[];
  position: string;
  option: string;
  confidence: number;
  /** The Architect's. */
  main_risk?: string;
  risk?: string;
  surprise?: string;
}

export const groundsOf = ({ reasons }: View): { grounds: Ground[] } => ({ grounds: reasons });

export const viewShown = (view: View): Fields => ({
  Option: view.option,
  Position: view.position,
  Reasons: groundsInWords(groundsOf(view)),
  Risk: view.main_risk ?? view.risk,
  "Easily overlooked": view.surprise,
});

const sentences = new Intl.Segmenter("en", { granularity: "sentence" });

const risk = prose("One sentence: the greatest risk of the option that you chose.");
const surprise = prose("One sentence: something that the other advisers will likely overlook.");

const schemaFor = sharedSchema(
  (pack: Pack, { options, isArchitect }: { options: string[]; isArchitect: boolean }) =>
    z.object({
      reasons: groundsField(pack, 3, "The three facts that matter most to your lens.", 3),
      position: prose("One sentence of at most 25 words: what should be done, by your lens."),
      option: optionField(options, "The option that your position favours."),
      confidence,
      ...(isArchitect ? { main_risk: risk } : { risk, surprise }),
    }),
);

function viewTurn(inputs: Inputs, panel: Panel, persona: Persona): SeatTurn<View> {
  return {
    persona_id: persona.id,
    prompt: () => ({
      parts: framedOpening(inputs, panel),
      own: [
        // The Skeptic is there to doubt the question, and an earlier answer would anchor it.
        ...(persona === SKEPTIC ? [] : previousVerdictParts(inputs)),
        seatPart(inputs, persona),
        instruction(TASK),
      ],
      schema: schemaFor(inputs.pack, {
        options: panel.options,
        isArchitect: persona === ARCHITECT,
      }),
      mostWords: 300,
      check: (view) => [
        ...softIf(
          [...sentences.segment(view.position.trim())].length > 2,
          "position must be one or two sentences.",
        ),
        ...miscited(inputs.pack, groundsOf(view)),
      ],
      derive: (view) => ({ citations: citationsOf(groundsOf(view)) }),
    }),
  };
}

export const architectTurn = (inputs: Inputs, panel: Panel): SeatTurn<View> =>
  viewTurn(inputs, panel, ARCHITECT);

export const voiceTurns = (inputs: Inputs, panel: Panel): SeatTurn<View>[] =>
  VOICES.map((persona) => viewTurn(inputs, panel, persona));
