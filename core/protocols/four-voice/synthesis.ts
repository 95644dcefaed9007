// Step 4: the Architect judges views that include its own, so code holds it to account.
import { z } from "zod";
import { shuffled } from "../../base/seeded.ts";
import { gist } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Submission } from "../../record/call.ts";
import type { Panel } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, Turn } from "../protocol.ts";
import { reviewParts, type Review } from "../shared/ruling.ts";
import {
  checkDemands,
  demandFields,
  demandsOf,
  demandWords,
  type Demanded,
  type Demands,
} from "../shared/demands.ts";
import { hardIf, softIf } from "../shared/findings.ts";
import { groundsField, miscited } from "../shared/grounds.ts";
import type { Ground } from "../../claims/marks.ts";
import { instruction, restOfBrief, seatPart, submissionPart } from "../shared/parts.ts";
import { agree, holders, OTHER, tally, type Camp } from "../shared/positions.ts";
import {
  confidence,
  nameField,
  optionField,
  prose,
  proseList,
  sharedSchema,
} from "../shared/reply-fields.ts";
import { ARCHITECT, framedOpening, viewShown, type View } from "./voices.ts";

const TASK = `You are the Architect, and you now write the decision. Your opening position has no more standing than the
other three. Check each view against the evidence. Reject none without a reason, and if one changes your mind, say which.
Each voice spoke once, and still holds the option that it gave.`;

const FLAG =
  "Two or more voices chose this apart from each other, and you did not. Take that seriously.";

export const KEEP_IN = {
  adr: "an architecture decision record",
  project_note: "a project note",
  issue_update: "an issue update",
  nowhere: "nowhere",
};

export interface Hearing {
  panel: Panel;
  opening: Submission<View>;
  voices: Submission<View>[];
}

export interface Synthesis extends Demanded {
  grounds: Ground[];
  consensus: string;
  premise_check: string;
  answer_to_shared_view?: string;
  rationale: string;
  option: string;
  decision: string;
  /** By the ids of the three voices. */
  rejected_because: Record<string, string | null>;
  changed_mind: { by: string; how: string } | null;
  strongest_dissent: string;
  confidence: number;
  assumptions: string[];
  next_actions: string[];
  keep_in: keyof typeof KEEP_IN;
}

/** Two or more voices on one option that is not the opening one. */
export const sharedView = ({ opening, voices }: Hearing): Camp | undefined =>
  tally(holders(voices)).find(
    ({ option, seats }) => seats.length > 1 && option !== opening.reply.option,
  );

/** Only between two positions in its own words can code not tell. */
export const hasChanged = ({ opening }: Hearing, { option, changed_mind }: Synthesis): boolean =>
  option === OTHER && opening.reply.option === OTHER
    ? changed_mind !== null
    : option !== opening.reply.option;

export const dissenters = ({ voices }: Hearing, { option }: Synthesis): Submission<View>[] =>
  voices.filter(({ reply }) => !agree(reply.option, option));

/** Who changed the Architect's mind, if it was a person who turned its ruling down. */
export const CALLER = "caller";

/** Code cannot tell whether a course in a voice's own words is the one taken, so that always gets an answer. */
const rejectionField = (name: string, hasOwnCourse: boolean): z.ZodType =>
  hasOwnCourse
    ? prose(
        `The ${name} proposed a course of its own. One sentence: how much of it you take, and why no more.`,
      )
    : z
        .string()
        .nullable()
        .describe(
          `Null if the ${name} chose the option that you now do. Else a sentence that begins "That would be a mistake, because".`,
        );

interface Shape {
  options: string[];
  voices: { name: string; hasOwnCourse: boolean }[];
  denied: boolean;
  isOpposed: boolean;
  demands: Demands;
}

const schemaFor = sharedSchema((pack: Pack, shape: Shape) => {
  const { options, voices, denied, isOpposed, demands } = shape;
  const rejected = voices.map(({ name, hasOwnCourse }) => [
    name,
    rejectionField(name, hasOwnCourse),
  ]);
  const names = [...voices.map(({ name }) => name), ...(denied ? [CALLER] : [])];
  return z.object({
    grounds: groundsField(pack, 3, "The facts that decide the question."),
    consensus: prose(
      'A fact or an aim that none of you disputes, in one sentence that begins "All four accept that".',
    ),
    premise_check: prose(
      'One sentence that begins "The skeptic": whether it doubted the question itself, and whether the question stands.',
    ),
    ...(isOpposed && {
      answer_to_shared_view: prose(
        "One or two sentences: whether the voices who agree against you are right, and why.",
      ),
    }),
    rationale: prose(
      "Two or three sentences that name the option that is best on the whole, and say why.",
    ),
    option: optionField(options, "The option that your rationale favours."),
    decision: prose("One or two sentences: what is to be done."),
    rejected_because: z.object(Object.fromEntries(rejected)),
    changed_mind: z
      .object({
        by: nameField(names, `Who did most to change it: ${names.join(", ")}.`),
        how: prose("One sentence: what it showed you."),
      })
      .nullable()
      .describe("Null if your option is the one that you opened with."),
    strongest_dissent: prose(
      "Name the voice that is furthest from your decision, and give its best point in one sentence. If all agree, give the gravest risk that one named.",
    ),
    confidence,
    assumptions: proseList(0, 3, "What you take to be true without evidence."),
    next_actions: proseList(1, 5, "Concrete steps, in order."),
    keep_in: nameField(
      Object.keys(KEEP_IN),
      'Where this is worth recording: "adr" if it shapes a system for years, "project_note" if it guides this ' +
        'project, "issue_update" if it changes one piece of work, or "nowhere" if it changes nothing.',
    ),
    ...demandFields(demands),
  });
});

/** A dissent that is credited only to voices that agree leaves out the ones that do not. */
function checkDissent(hearing: Hearing, reply: Synthesis): ReplyFinding[] {
  const names = dissenters(hearing, reply).map(({ persona_id }) => persona_id);
  const credited = hearing.voices.filter(({ persona_id }) =>
    gist(reply.strongest_dissent).includes(persona_id),
  );
  return softIf(
    names.length > 0 &&
      credited.length > 0 &&
      !credited.some(({ persona_id }) => names.includes(persona_id)),
    `strongest_dissent must be that of the ${names.join(" or the ")}, who chose another option.`,
  );
}

const check = (hearing: Hearing, reply: Synthesis): ReplyFinding[] => [
  ...dissenters(hearing, reply).flatMap(({ persona_id: name }) =>
    hardIf(
      !reply.rejected_because[name]?.trim(),
      `You reject the view of the ${name}. Say why, in rejected_because.`,
    ),
  ),
  ...hardIf(
    hasChanged(hearing, reply) && !reply.changed_mind,
    "Your option is not the one that you opened with. Say in changed_mind who changed it, and how.",
  ),
  ...checkDissent(hearing, reply),
];

export function synthesisTurn(inputs: Inputs, hearing: Hearing, review: Review): Turn<Synthesis> {
  const { brief, pack, setup } = inputs;
  const voices = shuffled(hearing.voices, `${setup.seed}:controller`);
  const shape = {
    options: hearing.panel.options,
    voices: voices.map(({ persona_id, reply }) => ({
      name: persona_id,
      hasOwnCourse: reply.option === OTHER,
    })),
    demands: demandsOf(brief),
  };
  const shared = sharedView(hearing);
  const flag =
    shared &&
    fence("A shared view", labelled({ Option: shared.option, "Held by": shared.seats.join(", ") }));
  const held = [hearing.opening, ...voices].map(({ persona_id, reply }) => [
    persona_id,
    reply.option,
  ]);
  return {
    prompt: ({ digest }) => ({
      parts: [
        ...framedOpening(inputs, hearing.panel),
        ...restOfBrief(inputs),
        submissionPart(
          "Your opening position",
          hearing.opening,
          viewShown(hearing.opening.reply),
          digest,
        ),
        ...voices.map((one) =>
          submissionPart(`The ${one.persona_id}`, one, viewShown(one.reply), digest),
        ),
      ],
      own: [
        seatPart(inputs, ARCHITECT),
        instruction(fence("Who chose what", labelled(Object.fromEntries(held)))),
        ...(flag ? [instruction(`${flag}\n\n${FLAG}`)] : []),
        instruction(TASK),
        ...reviewParts(review, digest),
      ],
      schema: schemaFor(pack, { ...shape, denied: review.denials.length > 0, isOpposed: !!shared }),
      otherSchema: () => schemaFor(pack, { ...shape, denied: false, isOpposed: !shared }),
      mostWords: 550 + demandWords(brief),
      check: (reply) => [
        ...check(hearing, reply),
        ...miscited(pack, reply),
        ...checkDemands(brief, reply),
      ],
    }),
  };
}
