// The controller reports what the panel found. Whether there is a consensus is for code to count.
import { z } from "zod";
import { bare } from "../../base/text.ts";
import type { Marker } from "../../claims/marks.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Dissent, Panel, Persona, Verdict } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, Turn } from "../protocol.ts";
import { reviewParts, type Review } from "../shared/ruling.ts";
import {
  checkDemands,
  demandFields,
  demandsMet,
  demandsOf,
  demandWords,
  type Demanded,
  type Demands,
} from "../shared/demands.ts";
import { hardIf, misattributed } from "../shared/findings.ts";
import { citationsOf, groundsField, miscited } from "../shared/grounds.ts";
import { instruction } from "../shared/parts.ts";
import {
  majorityOption,
  optionOrNull,
  tally,
  tallyInWords,
  type Holder,
} from "../shared/positions.ts";
import { confidence, nameField, prose, proseList, sharedSchema } from "../shared/reply-fields.ts";
import type { Composition, Mode } from "./choosing.ts";
import type { Final } from "./hearing.ts";

const TASK = `You are the controller. Report what the panel found, and add no argument of your own.
If there is a consensus, the decision is to follow it. If there is none, say so, and force none.`;

/** Where the members stood, however their rounds were held. */
export interface Outcome {
  panel: Panel;
  blind: Holder[];
  examined: Holder[];
  finals: (Final & Holder)[];
  counterfactual: boolean;
  /** The turns that members took apart. */
  said: Submission<object>[];
  /** All that was said, as the controller is shown it. */
  parts: (digest: boolean, marked: Marker) => Part[];
}

/** A list with one entry for each member. */
export const perMember = <Shape extends z.ZodRawShape>(
  members: string[],
  shape: Shape,
  description: string,
) =>
  z
    .array(
      z.object({
        member: nameField(members, "The member's name."),
        ...shape,
      }),
    )
    .length(members.length)
    .describe(description);

export function coversAll(
  field: string,
  entries: { member: string }[],
  personas: Persona[],
): ReplyFinding[] {
  const missing = personas.filter(({ id }) => !entries.some(({ member }) => member === id));
  return hardIf(
    missing.length > 0,
    `${field} has no entry for ${missing.map(({ id }) => id).join(" or ")}.`,
  );
}

const findingFields = (pack: Pack, members: string[]) => ({
  problem: prose("One sentence: the problem that the panel faced."),
  key_insights: perMember(
    members,
    { insight: prose("One sentence: the best point that this member made.") },
    "One entry for each member.",
  ),
  agreement: proseList(0, 3, "Facts or aims that all the members accept, each as a sentence."),
  disagreement: proseList(
    0,
    3,
    'What they disputed in any round. Begin each with "Whether", and say who took which side.',
  ),
  grounds: groundsField(pack, 3, "The facts that weighed most with the panel."),
  rationale: prose("Two or three sentences: why the final positions came out as they did."),
  decision: prose(
    "One or two sentences: what is to be done, by the final position of most members.",
  ),
  confidence,
  assumptions: proseList(0, 3, "What the panel takes to be true without evidence."),
  open_questions: proseList(0, 3, "Questions that are still unanswered."),
  next_actions: proseList(1, 5, "Concrete steps, in order."),
});

export type Findings = z.infer<z.ZodObject<ReturnType<typeof findingFields>>> &
  Demanded & { minority_report?: string | null };

const MINORITY =
  "One or two sentences: the case of the members whose final position is not that of most, put fairly.";

/** What the findings' schema depends on. */
export interface Seated {
  members: string[];
  demands: Demands;
}

export const seatedOn = ({ brief }: Inputs, { personas }: Panel): Seated => ({
  members: personas.map(({ id }) => id),
  demands: demandsOf(brief),
});

/**
 * `split` is null where the final positions are written in the same reply. The minority report is then always asked
 * for, and code drops it if all agree: a small model left it out when it was due, and that reply is a long one to repair.
 */
export const findingsSchema = sharedSchema(
  (pack: Pack, { members, demands, split }: Seated & { split: boolean | null }): z.ZodType =>
    z.object({
      ...findingFields(pack, members),
      ...(split && { minority_report: prose(MINORITY) }),
      ...(split === null && {
        decision: prose(
          "One or two sentences: what is to be done, by the final position of most members. If no option has most, say that the panel is split.",
        ),
        minority_report: prose(`${MINORITY} If all agree, the best case against them.`),
      }),
      ...demandFields(demands),
    }),
);

export const findingsWords = ({ brief }: Inputs, { personas }: Panel): number =>
  450 + 30 * personas.length + demandWords(brief);

/** Code counts the final positions, so a decision that only names another option would contradict the ruling. */
function againstCount({ options }: Panel, finals: Holder[], decision: string): ReplyFinding[] {
  const [majority, named] = [
    majorityOption(finals),
    options.find((one) => bare(one) === bare(decision)),
  ];
  const count =
    majority === null ? "no option has most of them" : `most are for ${JSON.stringify(majority)}`;
  return hardIf(
    named !== undefined && named !== majority,
    `decision must follow the final positions, and ${count}.`,
  );
}

export const checkFindings = (
  { brief, pack }: Inputs,
  panel: Panel,
  finals: Holder[],
  findings: Findings,
): ReplyFinding[] => [
  ...againstCount(panel, finals, findings.decision),
  ...coversAll("key_insights", findings.key_insights, panel.personas),
  ...miscited(pack, findings),
  ...checkDemands(brief, findings),
];

const isSplit = (finals: Holder[]): boolean => tally(finals).length > 1;

export function verdictTurn(
  inputs: Inputs,
  outcome: Outcome,
  review: Review,
  marked: Marker,
): Turn<Findings> {
  const { panel, blind, finals } = outcome;
  const seated = seatedOn(inputs, panel);
  const count = labelled({
    Alone: tallyInWords(tally(blind)),
    "In the end": tallyInWords(tally(finals)),
    Consensus: majorityOption(finals) ?? "There is none.",
  });
  return {
    prompt: ({ digest }) => ({
      parts: outcome.parts(digest, marked),
      own: [
        instruction(`${fence("The count of members", count)}\n\n${TASK}`),
        ...reviewParts(review, digest),
      ],
      schema: findingsSchema(inputs.pack, { ...seated, split: isSplit(finals) }),
      otherSchema: () => findingsSchema(inputs.pack, { ...seated, split: !isSplit(finals) }),
      mostWords: findingsWords(inputs, panel),
      check: (findings) => [
        ...checkFindings(inputs, panel, finals, findings),
        ...findings.key_insights.flatMap(({ member, insight }) =>
          misattributed("insight", member, insight, outcome.said),
        ),
      ],
    }),
  };
}

function rulingOf({ panel, blind, examined, finals, counterfactual }: Outcome, findings: Findings) {
  const { mode, ...composition } = panel.details as unknown as Composition & { mode: Mode };
  const { key_insights, minority_report = null, ...rest } = findings;
  const option = majorityOption(finals);
  return {
    ...rest,
    ...demandsMet(findings),
    option,
    citations: citationsOf(findings),
    composition,
    mode,
    key_insights: key_insights.map(({ member, insight }) => ({ persona_id: member, insight })),
    minority_report: isSplit(finals) ? minority_report : null,
    tallies: { analysis: tally(blind), cross_exam: tally(examined), final: tally(finals) },
    unanimous: !isSplit(finals),
    counterfactual_pass: counterfactual,
    suggests_full: option === null && !composition.full,
  };
}

export type PanelRuling = ReturnType<typeof rulingOf>;

export function verdictOf(outcome: Outcome, findings: Findings): Verdict {
  const ruling = rulingOf(outcome, findings);
  const dissent = outcome.finals
    .filter(({ option }) => option !== ruling.option)
    .map((final): Dissent => ({
      persona_id: final.persona_id,
      option: optionOrNull(final.option),
      rationale: final.rationale,
      citations: final.citations,
      confidence: final.confidence,
    }));
  return { ruling, dissent };
}
