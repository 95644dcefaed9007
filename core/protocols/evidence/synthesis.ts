// Step 4: the controller rules, or names the one fact that keeps it from ruling.
import { z } from "zod";
import { shuffled } from "../../base/seeded.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Brief, Panel, Persona } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, Turn } from "../protocol.ts";
import { deniedRulingParts, type DeniedRuling } from "../shared/approvals.ts";
import {
  checkDemands,
  demandFields,
  demandWords,
  echoes,
  type Demanded,
} from "../shared/demands.ts";
import { hardIf } from "../shared/findings.ts";
import { groundsField, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, submissionPart } from "../shared/parts.ts";
import { holders, majorityOption, tally, tallyInWords } from "../shared/positions.ts";
import { confidence, optionField, prose, proseList, sharedSchema } from "../shared/reply-fields.ts";
import { analysisShown, positionShown, type Analysis, type Position } from "./analysis.ts";
import type { Critique } from "./critique.ts";
import { openFactSchema, type FactFinding, type OpenFact } from "./fact.ts";

/** Everything that the controller has heard so far. */
export interface Hearing {
  panel: Panel;
  analyses: Submission<Analysis>[];
  critiques: Submission<Critique>[];
  facts: { fact: string; findings: Submission<FactFinding>[] }[];
  risks: { fact: string; accepted_by: string; note: string | null }[];
}

export const finalPositions = ({ facts, critiques }: Hearing): Submission<Position>[] =>
  facts.at(-1)?.findings ?? critiques;

const TASK = `You are the controller, and you alone write the decision. Where the seats disagree, weigh four
things: the evidence, the constraints, how reversible each path is, and how bad its worst case.
Fine words and head counts weigh nothing. Check the seats' claims against the passages.`;

const STEPS = {
  rule: '"rule" to decide now, which is right unless one specific fact could reverse the decision',
  another_round: '"another_round" if the seats can settle that fact from the evidence',
  ask_for_evidence: '"ask_for_evidence" if the evidence cannot settle it, which stops the council',
};
type NextStep = keyof typeof STEPS;

const commonFields = (pack: Pack, options: string[]) => ({
  grounds: groundsField(pack, 5, "The facts that decide the question."),
  weighing: z.object({
    evidence: prose(
      "One or two sentences: where the seats disagree on a fact, and which side the passage bears out.",
    ),
    constraints: prose("One sentence: which options the constraints allow."),
    reversibility: prose("One sentence: which option is hardest to undo."),
    worst_case: prose("One sentence: the worst that could happen, and under which option."),
  }),
  rationale: prose(
    "Two or three sentences that name the option that this weighing favours, and say why.",
  ),
  option: optionField(options, "Your answer to the brief's question, as your rationale has it."),
  decision: prose("One or two sentences: what is to be done."),
  confidence,
  uncertainty: prose("One sentence: what remains unknown."),
  assumptions: proseList(0, 5, "What you take to be true without evidence."),
  next_actions: proseList(1, 6, "Concrete steps, in order."),
});

export type Decision = z.infer<z.ZodObject<ReturnType<typeof commonFields>>> &
  Demanded & { against_majority?: string | null; success_criteria?: string[] };

interface Asked {
  brief: Brief;
  options: string[];
  hasMajority: boolean;
  /** Null if it must rule. */
  steps: NextStep[] | null;
}

/** A field is asked for only where the brief or the tally gives it a meaning. */
function decisionSchema(pack: Pack, { brief, options, hasMajority }: Asked): z.ZodType {
  const count = brief.success_criteria.length;
  return z.object({
    ...commonFields(pack, options),
    ...(hasMajority && {
      against_majority: z
        .string()
        .nullable()
        .describe("If most seats chose another option than you, why they are wrong. Else null."),
    }),
    ...(count > 0 && {
      success_criteria: proseList(
        count,
        count,
        'One sentence for each success criterion, in order, that begins "This is met by".',
      ),
    }),
    ...demandFields(brief),
  });
}

export interface Synthesis {
  next_step?: NextStep;
  ruling: Decision | null;
  open_fact?: OpenFact | null;
}

function stepsFor({ pack }: Inputs, { risks }: Hearing, roomForRound: boolean): Asked["steps"] {
  // A person who has accepted the risk of a gap is owed a ruling.
  if (risks.length > 0) return null;
  return roomForRound && pack.items.length > 0
    ? ["rule", "another_round", "ask_for_evidence"]
    : ["rule", "ask_for_evidence"];
}

/** The ruling comes first. Asked for its next step before it has weighed anything, a small model guesses. */
const schemaFor = sharedSchema((pack: Pack, asked: Asked): z.ZodType => {
  const [ruling, { steps }] = [decisionSchema(pack, asked), asked];
  if (!steps) return z.object({ ruling: ruling.describe("Your decision.") });
  return z.object({
    ruling: ruling.nullable().describe("Your decision. Null only if you do not rule."),
    next_step: z.enum(steps).describe(`${steps.map((step) => STEPS[step]).join("; ")}.`),
    open_fact: openFactSchema.nullable().describe("Null if you rule."),
  });
});

function check(
  hearing: Hearing,
  { next_step = "rule", ruling, open_fact }: Synthesis,
): ReplyFinding[] {
  if (next_step !== "rule") return hardIf(!open_fact, "open_fact must name the fact.");
  if (!ruling) return hardIf(true, 'ruling must not be null when next_step is "rule".');
  const majority = majorityOption(holders(finalPositions(hearing)));
  return hardIf(
    majority !== null && majority !== ruling.option && !ruling.against_majority?.trim(),
    `Most seats chose ${JSON.stringify(majority)}. Say in against_majority why they are wrong.`,
  );
}

const checkWording = ({ brief, pack }: Inputs, decision: Decision): ReplyFinding[] => [
  ...miscited(pack, decision),
  ...checkDemands(brief, decision),
  ...echoes(
    "success_criteria",
    brief.success_criteria.join(" "),
    decision.success_criteria?.join(" "),
  ),
];

function seatParts(hearing: Hearing, persona: Persona, name: string, digest: boolean): Part[] {
  const own = <Reply>(round: Submission<Reply>[]): Submission<Reply>[] =>
    round.filter(({ persona_id }) => persona_id === persona.id);
  return [
    ...own(hearing.analyses).map((one) => {
      const shown = { Lens: persona.lens, ...analysisShown(one.reply) };
      return submissionPart(`${name}, alone`, one, shown, digest);
    }),
    ...own(hearing.critiques).map((one) => {
      const { strongest_opposing_point: point, change_reason: answer } = one.reply;
      const shown = { "Best opposing point": point, Answer: answer, ...positionShown(one.reply) };
      return submissionPart(`${name}, after critique`, one, shown, digest);
    }),
    ...hearing.facts.flatMap(({ fact, findings }) =>
      own(findings).map((one) => {
        const shown = { Fact: fact, Finding: one.reply.finding, ...positionShown(one.reply) };
        return submissionPart(`${name}, on an open fact`, one, shown, digest);
      }),
    ),
  ];
}

const riskParts = ({ risks }: Hearing): Part[] =>
  risks.map(({ fact, note }) => {
    const gap = fence("A gap in the evidence", labelled({ Fact: fact, "The caller's note": note }));
    return instruction(`${gap}\n\nThe caller accepts the risk of this gap. Rule without the fact.`);
  });

export function synthesisTurn(
  inputs: Inputs,
  hearing: Hearing,
  denials: DeniedRuling[],
): Turn<Synthesis> {
  const { personas, options } = hearing.panel;
  const count = labelled({
    Alone: tallyInWords(tally(holders(hearing.analyses))),
    Now: tallyInWords(tally(holders(finalPositions(hearing)))),
  });
  const hasMajority = majorityOption(holders(finalPositions(hearing))) !== null;
  return {
    extra: { rounds: 1, calls: personas.length + 1 },
    prompt: ({ digest, extra }) => ({
      parts: [
        ...openingWith(inputs, options),
        ...shuffled(personas, `${inputs.setup.seed}:controller`).flatMap((persona, index) =>
          seatParts(hearing, persona, `Seat ${index + 1}`, digest),
        ),
        instruction(`${fence("The count of seats", count)}\n\n${TASK}`),
        ...riskParts(hearing),
        ...deniedRulingParts(denials, digest),
      ],
      schema: schemaFor(inputs.pack, {
        brief: inputs.brief,
        options,
        hasMajority,
        steps: stepsFor(inputs, hearing, extra),
      }),
      mostWords: 600 + 50 * inputs.brief.success_criteria.length + demandWords(inputs.brief),
      check: (reply) => [
        ...check(hearing, reply),
        ...(reply.ruling ? checkWording(inputs, reply.ruling) : []),
      ],
    }),
  };
}
