// The vote itself. A seat's lens is in its system message, so that the user message is the same for all.
import { z } from "zod";
import { digestOf } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part } from "../../record/call.ts";
import type { Persona } from "../../record/council.ts";
import type { Fields } from "../../record/fences.ts";
import type { Inputs, Prompt, SeatTurn } from "../protocol.ts";
import { citationsOf, groundsField, groundsInWords, miscited } from "../shared/grounds.ts";
import type { Ground } from "../../claims/marks.ts";
import { decisionPart, groundRules, instruction, packParts, seatPart } from "../shared/parts.ts";
import { confidence, prose, proseList, sharedSchema } from "../shared/reply-fields.ts";

const TASK = `You vote alone on the question in the brief. PRO means yes, and CON means no. Any options are background.
ABSTAIN only if the material cannot support either answer, or if neither yes nor no can answer the question.
Judge by your lens, and then vote for what you believe: finding faults does not oblige you to vote CON.`;

const voteSchema = z.enum(["PRO", "CON", "ABSTAIN"]);
export type Vote = z.infer<typeof voteSchema>;

export interface Ballot {
  grounds: Ground[];
  risks?: string[];
  alternatives?: string[];
  assumptions?: string[];
  reasoning: string;
  vote: Vote;
  confidence: number;
}

const SEATS: { persona: Persona; adds: z.ZodRawShape }[] = [
  {
    persona: {
      id: "skeptic",
      expertise: "flaws",
      lens: "What could go wrong if the answer is yes?",
      mandate: "Look for the flaws in the proposal, and judge whether they outweigh it.",
      blind_spot: "The risk of doing nothing",
    },
    adds: { risks: proseList(3, 3, "The three greatest risks of a yes.") },
  },
  {
    persona: {
      id: "pragmatist",
      expertise: "trade-offs",
      lens: "Is a yes worth its cost, next to the other ways?",
      mandate: "Set what it gains against what it takes, with the people and time that there are.",
      blind_spot: "Harm that is rare or far off",
    },
    adds: {
      alternatives: proseList(
        1,
        3,
        'Other courses that you considered. Begin each with "Instead, we could".',
      ),
    },
  },
  {
    persona: {
      id: "critic",
      expertise: "the reasoning",
      lens: "Does a yes follow from what is known?",
      mandate:
        "Trace the argument from the evidence to the proposal, and find the steps that are only assumed.",
      blind_spot: "A good proposal that is badly argued",
    },
    adds: {
      assumptions: proseList(
        1,
        3,
        'What the evidence does not show, but a yes needs. Begin each with "It assumes that".',
      ),
    },
  },
];

export const VOTERS: Persona[] = SEATS.map(({ persona }) => persona);

const schemaFor = sharedSchema((pack: Pack, seat: number) =>
  z.object({
    grounds: groundsField(pack, 3, "The facts that matter most to your lens."),
    ...SEATS[seat]?.adds,
    reasoning: prose(
      "Two or three sentences that weigh all that, and end by answering the question with yes or no.",
    ),
    vote: voteSchema.describe('"PRO" if your answer is yes, "CON" if it is no, or "ABSTAIN".'),
    confidence,
  }),
);

export const ballotShown = (ballot: Ballot): Fields => ({
  Vote: ballot.vote,
  Why: ballot.reasoning,
  Grounds: groundsInWords(ballot),
  Risks: ballot.risks,
  "Alternatives considered": ballot.alternatives,
  "Hidden assumptions": ballot.assumptions,
});

/** What a seat was sent, for the gate to check. */
export type Sight = { answers_seen: number; message_kinds: Part["kind"][]; message_digest: string };

function sightOf(sent: Part[]): Sight {
  // What follows is the seat's own: its look-ups, and any repair of its reply.
  const own = sent.findIndex(({ kind }) => kind === "look_up");
  const message = sent
    .slice(0, own < 0 ? undefined : own)
    .filter(({ role, kind }) => role === "user" && kind !== "repair");
  return {
    answers_seen: sent.filter(({ kind }) => kind === "submission").length,
    message_kinds: [...new Set(message.map(({ kind }) => kind))],
    message_digest: digestOf(message.map(({ text }) => text).join("\n\n")),
  };
}

/** The lens goes last where a system message may, so that the seats share all before it. */
function messagesFor(
  inputs: Inputs,
  persona: Persona,
  lateSystem = false,
): Pick<Prompt, "parts" | "own"> {
  const lens = [seatPart(inputs, persona), instruction(TASK)].map((part): Part => ({
    ...part,
    role: "system",
  }));
  const message = [decisionPart(inputs), ...packParts(inputs)];
  return lateSystem
    ? { parts: [groundRules(inputs), ...message, ...lens] }
    : { parts: [groundRules(inputs), ...lens], own: message };
}

export const ballotTurns = (inputs: Inputs): SeatTurn<Ballot>[] =>
  VOTERS.map((persona, seat) => ({
    persona_id: persona.id,
    prompt: ({ lateSystem }) => ({
      ...messagesFor(inputs, persona, lateSystem),
      schema: schemaFor(inputs.pack, seat),
      mostWords: 300,
      check: (ballot) => miscited(inputs.pack, ballot),
      derive: (ballot, sent) => ({ citations: citationsOf(ballot), sent: sightOf(sent) }),
    }),
  }));
