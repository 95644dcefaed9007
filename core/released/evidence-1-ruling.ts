// How the controller rules in version 1 of `evidence`. It knows the seats by number, and is told their count.
import { z } from "zod";
import type { Ground } from "../claims/marks.ts";
import type { Pack } from "../evidence/pack.ts";
import { openFactSchema } from "../protocols/evidence/fact.ts";
import {
  asHeard,
  finalPositions,
  riskParts,
  seatParts,
  type Hearing,
} from "../protocols/evidence/hearing.ts";
import { renamed } from "../protocols/evidence/peers.ts";
import type { Shape } from "../protocols/evidence/position.ts";
import { roomOf } from "../protocols/evidence/room.ts";
import {
  checkStep,
  stepField,
  stepsFor,
  weighingField,
  type NextStep,
  type Steering,
} from "../protocols/evidence/synthesis.ts";
import { countedFields, dissentOf } from "../protocols/evidence/verdict.ts";
import type { Inputs, ReplyFinding, Turn } from "../protocols/protocol.ts";
import {
  checkDemands,
  demandFields,
  demandsOf,
  demandWords,
  type Demanded,
  type Demands,
} from "../protocols/shared/demands.ts";
import { hardIf } from "../protocols/shared/findings.ts";
import { citationsOf, groundsField, miscited } from "../protocols/shared/grounds.ts";
import { instruction, openingWith } from "../protocols/shared/parts.ts";
import { holders, majorityOption, tally, tallyInWords } from "../protocols/shared/positions.ts";
import {
  confidence,
  optionField,
  prose,
  proseList,
  sharedSchema,
} from "../protocols/shared/reply-fields.ts";
import { reviewParts, type Review } from "../protocols/shared/ruling.ts";
import type { Council, Ruling, Verdict } from "../record/council.ts";
import { fence, labelled } from "../record/fences.ts";

const TASK = `You are the controller, and you alone write the decision. Where the seats disagree, weigh four
things: the evidence, the constraints, how reversible each path is, and how bad its worst case.
Fine words and head counts weigh nothing. Check the seats' claims against the passages.`;

type Decision = Pick<
  Ruling,
  "decision" | "rationale" | "confidence" | "assumptions" | "next_actions"
> &
  Demanded & {
    option: string;
    grounds: Ground[];
    against_majority?: string | null;
    success_criteria?: string[];
  };

const majorityOf = (hearing: Hearing): string | null =>
  majorityOption(holders(finalPositions(hearing)));

interface RulingShape extends Shape {
  hasMajority: boolean;
  /** How many success criteria the brief has. */
  count: number;
  demands: Demands;
  steps: NextStep[] | null;
}

const schemaFor = sharedSchema((pack: Pack, shape: RulingShape): z.ZodType => {
  const { options, room, hasMajority, count, demands, steps } = shape;
  const ruling = z.object({
    grounds: groundsField(pack, 5, "The facts that decide the question."),
    weighing: weighingField(room),
    rationale: prose(
      "Two or three sentences that name the option that this weighing favours, and say why.",
    ),
    option: optionField(options, "Your answer to the brief's question, as your rationale has it."),
    decision: prose("One or two sentences: what is to be done."),
    confidence,
    uncertainty: prose("One sentence: what remains unknown."),
    assumptions: proseList(0, 5, "What you take to be true without evidence."),
    next_actions: proseList(1, 6, "Concrete steps, in order."),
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
    ...demandFields(demands),
  });
  if (!steps) return z.object({ ruling: ruling.describe("Your decision.") });
  return z.object({
    ruling: ruling.nullable().describe("Your decision. Null only if you do not rule."),
    next_step: stepField(steps),
    open_fact: openFactSchema.nullable().describe("Null if you rule."),
  });
});

function check(
  { brief, pack }: Inputs,
  hearing: Hearing,
  { next_step = "rule", ruling }: Steering<Decision>,
): ReplyFinding[] {
  if (next_step !== "rule" || !ruling) return [];
  const majority = majorityOf(hearing);
  return [
    ...hardIf(
      majority !== null && majority !== ruling.option && !ruling.against_majority?.trim(),
      `Most seats chose ${JSON.stringify(majority)}. Say in against_majority why they are wrong.`,
    ),
    ...miscited(pack, ruling),
    ...checkDemands(brief, ruling),
  ];
}

export function synthesisTurn(
  inputs: Inputs,
  hearing: Hearing,
  review: Review,
): Turn<Steering<Decision>> {
  const { brief, setup } = inputs;
  const { panel } = hearing;
  const count = labelled({
    Alone: tallyInWords(tally(holders(hearing.analyses))),
    Now: tallyInWords(tally(holders(finalPositions(hearing)))),
  });
  return {
    extra: { rounds: 1, calls: panel.personas.length + 1 },
    prompt: ({ digest, extra }) => ({
      parts: [
        ...openingWith(inputs, panel.options),
        ...asHeard(panel, setup.seed).flatMap((persona, index) =>
          seatParts(hearing, persona, `Seat ${index + 1}`, digest),
        ),
        instruction(`${fence("The count of seats", count)}\n\n${TASK}`),
        ...riskParts(hearing),
        ...reviewParts(review, digest),
      ],
      schema: schemaFor(inputs.pack, {
        options: panel.options,
        room: roomOf(inputs),
        hasMajority: majorityOf(hearing) !== null,
        count: brief.success_criteria.length,
        demands: demandsOf(brief),
        steps: stepsFor(inputs, hearing, extra),
      }),
      mostWords: 600 + 50 * brief.success_criteria.length + demandWords(brief),
      check: (reply) => [...checkStep(reply), ...check(inputs, hearing, reply)],
    }),
  };
}

export function verdictOf(
  { brief }: Inputs,
  hearing: Hearing,
  { ruling }: Steering<Decision>,
): Verdict | null {
  if (!ruling) return null;
  const success_criteria = brief.success_criteria.map((criterion, index) => ({
    criterion,
    how_met: ruling.success_criteria?.[index] ?? "",
  }));
  const counted = countedFields(hearing, ruling, ruling.against_majority ?? null);
  return {
    ruling: { ...ruling, ...counted, citations: citationsOf(ruling), success_criteria },
    dissent: dissentOf(hearing, ruling.option),
  };
}

/** The controller's words, with each "Seat 3" under that seat's own id. */
export function withSeatsNamed(council: Council): Council {
  const { panel, setup, ruling, blocker, approvals } = council;
  if (panel.personas.length === 0) return council;
  const ids = new Map(asHeard(panel, setup.seed).map(({ id }, index) => [String(index + 1), id]));
  const named = <Value>(value: Value): Value => renamed(value, "seat", ids);
  return {
    ...council,
    ruling: named(ruling),
    blocker: blocker?.kind === "missing_evidence" ? named(blocker) : blocker,
    approvals: approvals.map(({ proposal, ...rest }) => ({
      ...rest,
      proposal: "ruling" in proposal ? { ...proposal, ruling: named(proposal.ruling) } : proposal,
    })),
  } as Council;
}
