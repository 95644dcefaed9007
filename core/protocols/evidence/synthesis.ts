// Step 4: the controller weighs, says whether it can rule, and then rules or names the one fact that stops it.
import { z } from "zod";
import type { Ground } from "../../claims/marks.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Inputs, ReplyFinding, Turn } from "../protocol.ts";
import {
  checkDemands,
  demandFields,
  demandsOf,
  demandWords,
  echoes,
  type Demanded,
  type Demands,
} from "../shared/demands.ts";
import { hardIf } from "../shared/findings.ts";
import { groundsField, miscited } from "../shared/grounds.ts";
import { instruction, openingWith } from "../shared/parts.ts";
import { confidence, optionField, prose, proseList, sharedSchema } from "../shared/reply-fields.ts";
import { reviewParts, type Review } from "../shared/ruling.ts";
import { openFactSchema, type OpenFact } from "./fact.ts";
import { asHeard, riskParts, seatParts, withNames, type Hearing } from "./hearing.ts";
import {
  conditionFields,
  conditionList,
  entriesField,
  type Conditions,
  type Entries,
  type Shape,
} from "./position.ts";
import { lengths, roomOf, wordsIn, type Room } from "./room.ts";

const TASK = `You are the controller, and you alone write the decision. Weigh four things: the evidence, the constraints,
how reversible each path is, and how bad its worst case. Fine words weigh nothing, and nor does how many hold a view.
Rest nothing on a claim that a check has marked UNSUPPORTED. Check one that has no mark against its passage.`;

const STEPS = {
  rule: '"rule" if you can choose an option now, even one that says that the evidence is not enough',
  another_round:
    '"another_round" if one fact could reverse your choice, and the seats can settle it from the evidence',
  ask_for_evidence:
    '"ask_for_evidence" if no option can be defended without a fact that the evidence lacks, which stops the council',
};
export type NextStep = keyof typeof STEPS;

// On the terms above, a small model stops one council in two, and writes a whole ruling all the same.
const briefSteps = (steps: NextStep[]): string =>
  `Almost always "rule", also when something is unknown. ${
    steps.includes("another_round")
      ? 'The others give no decision: "another_round" has the seats look for one fact in the passages, and'
      : "The other gives no decision:"
  } "ask_for_evidence" abandons the question until a person brings it.`;

export const stepField = (steps: NextStep[], isBrief = false): z.ZodType<NextStep> =>
  z
    .enum(steps)
    .describe(isBrief ? briefSteps(steps) : `${steps.map((step) => STEPS[step]).join("; ")}.`);

export function weighingField(room: Room) {
  const { short, long } = lengths(room);
  return z.object({
    evidence: prose(
      `${long}: what the passages bear out, above all where the seats disagree on a fact.`,
    ),
    constraints: prose(`${short}: which options the constraints allow.`),
    reversibility: prose(`${short}: which option is hardest to undo.`),
    worst_case: prose(`${short}: the worst that could happen, and under which option.`),
  });
}

export const RESULTS = ["met", "not_met", "unknown"] as const;

export const criterionKey = (index: number): string => `criterion_${index + 1}`;

function criteriaField(count: number, room: Room): z.ZodType {
  const [why, result] = [prose(""), z.enum(RESULTS)];
  const first = z.object({
    why: why.describe(
      `${lengths(room).short}: what the evidence shows of how your option does on it.`,
    ),
    result: result.describe('"met", "not_met", or "unknown" if the evidence does not show which.'),
  });
  const fields = Array.from({ length: count }, (_, index) => [
    criterionKey(index),
    index === 0 ? first : z.object({ why, result }),
  ]);
  return z
    .object(Object.fromEntries(fields))
    .describe("One for each success criterion of the brief, in its order.");
}

interface RulingShape extends Shape {
  /** How many success criteria the brief has. */
  criteria: number;
  demands: Demands;
}

/** A field is asked for only where the brief gives it a meaning. */
function decisionSchema({ options, room, criteria, demands }: RulingShape): z.ZodType {
  const { short, long } = lengths(room);
  return z.object({
    option: optionField(options, "Your answer to the brief's question."),
    decision: prose("One or two sentences: what is to be done."),
    why_not_others: prose(
      `${long}: why you turn down the other options, above all any that a seat chose.`,
    ),
    ...(criteria > 0 && { criteria: criteriaField(criteria, room) }),
    confidence,
    uncertainty: prose(`${short}: what remains unknown.`),
    // A small model files here what its choice turns on.
    ...(room.isThorough && {
      assumptions: proseList(
        0,
        3,
        "Lesser things that you take on trust. Whatever could change your choice is a condition, and does not go here.",
      ),
    }),
    revisit_if: entriesField(
      room,
      "a new fact that should reopen this decision, if someone found it.",
    ),
    next_actions: proseList(1, 6, "Concrete steps, in order."),
    ...demandFields(demands),
  });
}

export interface Decision extends Demanded {
  option: string;
  decision: string;
  why_not_others: string;
  criteria?: Record<string, { why: string; result: (typeof RESULTS)[number] }>;
  confidence: number;
  uncertainty: string;
  assumptions?: string[];
  revisit_if: Entries;
  next_actions: string[];
}

/** What steers the council, in every version. */
export interface Steering<Ruled = unknown> {
  next_step?: NextStep;
  open_fact?: OpenFact | null;
  ruling: Ruled | null;
}

export interface Synthesis extends Steering<Decision> {
  grounds: Ground[];
  weighing: z.infer<ReturnType<typeof weighingField>>;
  rationale: string;
  conditions: Conditions;
}

/** Null if it must rule. */
export function stepsFor(
  { pack }: Inputs,
  { risks }: Hearing,
  roomForRound: boolean,
): NextStep[] | null {
  // A person who has accepted the risk of a gap is owed a ruling.
  if (risks.length > 0) return null;
  return roomForRound && pack.items.length > 0
    ? ["rule", "another_round", "ask_for_evidence"]
    : ["rule", "ask_for_evidence"];
}

const schemaFor = sharedSchema(
  (pack: Pack, { steps, ...shape }: RulingShape & { steps: NextStep[] | null }) => {
    const { room } = shape;
    const ruling = decisionSchema(shape);
    return z.object({
      grounds: groundsField(pack, room.grounds + 2, "The facts that decide the question."),
      weighing: weighingField(room),
      rationale: prose(
        `${room.isThorough ? "A paragraph" : "Two or three sentences"}: the option that this weighing favours, and why.`,
      ),
      ...(room.isThorough ? conditionList : conditionFields)(pack),
      ...(steps && {
        next_step: stepField(steps, !room.isThorough),
        open_fact: openFactSchema.nullable().describe("Null if you rule."),
      }),
      ruling: steps
        ? ruling.nullable().describe("Your decision. Null only if you do not rule.")
        : ruling.describe("Your decision."),
    });
  },
);

export const checkStep = ({ next_step = "rule", ruling, open_fact }: Steering): ReplyFinding[] =>
  next_step === "rule"
    ? hardIf(!ruling, 'ruling must not be null when next_step is "rule".')
    : hardIf(!open_fact, "open_fact must name the fact.");

/** What comes with a call for more is never used. */
function checkWording({ brief, pack }: Inputs, reply: Synthesis): ReplyFinding[] {
  const { next_step = "rule", ruling } = reply;
  if (next_step !== "rule" || !ruling) return [];
  const whys = Object.values(ruling.criteria ?? {})
    .map(({ why }) => why)
    .join(" ");
  return [
    ...miscited(pack, reply),
    ...checkDemands(brief, ruling),
    ...echoes("criteria", brief.success_criteria.join(" "), whys),
  ];
}

export function synthesisTurn(inputs: Inputs, hearing: Hearing, review: Review): Turn<Synthesis> {
  const { brief, pack, setup } = inputs;
  const { panel } = hearing;
  const { personas, options } = panel;
  const room = roomOf(inputs);
  const shape = {
    options,
    room,
    criteria: brief.success_criteria.length,
    demands: demandsOf(brief),
  };
  const mustRule = review.failed ?? review.again;
  return {
    ...(!mustRule && { extra: { rounds: 1, calls: personas.length + 1 } }),
    prompt({ digest, extra }) {
      const heard = { ...hearing, critiques: withNames(hearing.critiques, panel, setup.seed) };
      return {
        parts: [
          ...openingWith(inputs, options),
          ...asHeard(panel, setup.seed).flatMap((persona) =>
            seatParts(heard, persona, persona.id, digest),
          ),
        ],
        own: [instruction(TASK), ...riskParts(hearing), ...reviewParts(review, digest)],
        schema: schemaFor(pack, {
          ...shape,
          steps: mustRule ? null : stepsFor(inputs, hearing, extra),
        }),
        otherSchema: () => schemaFor(pack, { ...shape, steps: null }),
        mostWords: wordsIn(room, 600 + 50 * brief.success_criteria.length) + demandWords(brief),
        check: (reply) => [...checkStep(reply), ...checkWording(inputs, reply)],
      };
    },
  };
}
