// The controller writes up a vote that code has counted. It may go against it, but only in writing.
import { z } from "zod";
import { shuffled } from "../../base/seeded.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part, Submission } from "../../record/call.ts";
import { fence, labelled } from "../../record/fences.ts";
import type { Inputs, Turn } from "../protocol.ts";
import { reviewParts, type Review } from "../shared/ruling.ts";
import {
  checkDemands,
  demandFields,
  demandsOf,
  demandWords,
  type Demanded,
  type Demands,
} from "../shared/demands.ts";
import { hardIf, misattributed } from "../shared/findings.ts";
import { groundsField, miscited } from "../shared/grounds.ts";
import type { Ground } from "../../claims/marks.ts";
import {
  decisionPart,
  groundRules,
  instruction,
  opening,
  packParts,
  restOfBrief,
  submissionPart,
} from "../shared/parts.ts";
import { confidence, prose, proseList, sharedSchema } from "../shared/reply-fields.ts";
import { ballotShown, type Ballot, type Vote } from "./ballot.ts";
import { countInWords, SIDES, type Count } from "./consensus.ts";

const TASK = `You are the controller. Write the recommendation that follows from this vote, and be fair to each seat.
Go against the vote only if the evidence plainly shows that it is wrong.`;

const DEADLOCK_TASK = `You are the controller. The vote found no consensus, and the caller has accepted that.
Answer neither yes nor no. Say what divides the seats, and what would settle it.`;

const fateSchema = z.object({
  reason: prose(
    "One sentence: why this seat's objection does not stop the decision, or what about it is unsettled.",
  ),
  fate: z
    .enum(["overruled", "open"])
    .describe('"overruled" if the evidence answers it, else "open".'),
});
export type Fate = z.infer<typeof fateSchema>;

export interface Recommendation extends Demanded {
  /** By the ids of the three seats. */
  seats: Record<string, { best_point: string; dissent?: Fate }>;
  grounds: Ground[];
  rationale: string;
  override?: boolean;
  justification?: string | null;
  decision: string;
  confidence: number;
  assumptions: string[];
  next_actions: string[];
}

interface Shape {
  voters: { persona_id: string; dissents: boolean }[];
  option: Count["option"];
  demands: Demands;
}

const schemaFor = sharedSchema((pack: Pack, { voters, option, demands }: Shape) => {
  const seats = voters.map(({ persona_id, dissents }) => [
    persona_id,
    z.object({
      best_point: prose(
        `A point that the ${persona_id} made and the others did not, in one short sentence that begins "The ${persona_id}".`,
      ),
      ...(dissents && { dissent: fateSchema }),
    }),
  ]);
  return z.object({
    seats: z.object(Object.fromEntries(seats)),
    grounds: groundsField(pack, 3, "The facts that matter most."),
    rationale: prose(
      "Two or three sentences: why the vote came out as it did, and whether the evidence bears it out.",
    ),
    ...(option !== null && {
      override: z
        .boolean()
        .describe(
          `False to ${option} the proposal, as the vote did. True only to go against the vote.`,
        ),
      justification: z
        .string()
        .nullable()
        .describe("If override is true, why the seats are wrong. Else null."),
    }),
    decision: prose("One or two sentences: what is to be done."),
    confidence,
    assumptions: proseList(0, 3, "What you take to be true without evidence."),
    next_actions: proseList(1, 5, "Concrete steps, in order."),
    ...demandFields(demands),
  });
});

const asTheSeatsBegan = (inputs: Inputs): Part[] => [
  groundRules(inputs),
  decisionPart(inputs),
  ...packParts(inputs),
  ...restOfBrief(inputs),
];

export function recommendationTurn(
  inputs: Inputs,
  cast: Submission<Ballot>[],
  count: Count,
  review: Review,
): Turn<Recommendation> {
  const ballots = shuffled(cast, `${inputs.setup.seed}:controller`);
  const schemaWhere = (dissents: (vote: Vote) => boolean): z.ZodType =>
    schemaFor(inputs.pack, {
      voters: ballots.map(({ persona_id, reply }) => ({
        persona_id,
        dissents: dissents(reply.vote),
      })),
      option: count.option,
      demands: demandsOf(inputs.brief),
    });
  const answer = count.option && { accept: "Yes", reject: "No" }[count.option];
  const result = labelled({
    Votes: countInWords(count),
    "Answer to the question": answer,
    Action: count.action,
  });
  return {
    prompt: ({ digest, lateSystem }) => ({
      parts: [
        ...(lateSystem ? asTheSeatsBegan(inputs) : opening(inputs)),
        ...ballots.map((one) =>
          submissionPart(`The ${one.persona_id}`, one, ballotShown(one.reply), digest),
        ),
      ],
      own: [
        instruction(`${fence("The result", result)}\n\n${answer ? TASK : DEADLOCK_TASK}`),
        ...reviewParts(review, digest),
      ],
      schema: schemaWhere((vote) => count.option !== null && SIDES[vote] !== count.option),
      otherSchema: () => schemaWhere(() => true),
      mostWords: 500 + demandWords(inputs.brief),
      check: (reply) => [
        ...hardIf(
          reply.override === true && !reply.justification?.trim(),
          "To go against the vote you must say why, in justification. To follow it, set override to false.",
        ),
        ...Object.entries(reply.seats).flatMap(([seat, { best_point }]) =>
          misattributed("best_point", seat, best_point, cast),
        ),
        ...miscited(inputs.pack, reply),
        ...checkDemands(inputs.brief, reply),
      ],
    }),
  };
}
