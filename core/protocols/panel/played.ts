// The two cheap modes, in which one call plays the members. It is recorded as what it is: a round with
// one seat, the controller's.
import { z } from "zod";
import type { Pack } from "../../evidence/pack.ts";
import type { Submission } from "../../record/call.ts";
import { fence, labelled, type Fields } from "../../record/fences.ts";
import { CONTROLLER } from "../../record/models.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { instruction, submissionPart } from "../shared/parts.ts";
import type { Holder } from "../shared/positions.ts";
import { prose, sharedSchema } from "../shared/reply-fields.ts";
import {
  analysisSchema,
  analysisShown,
  impersonates,
  NO_PERSON,
  type Analysis,
} from "./analysis.ts";
import { commonView } from "./counterfactual.ts";
import { checkExchange, exchangeFields } from "./cross-exam.ts";
import { finalFields } from "./final.ts";
import {
  exchangeShown,
  finalShown,
  transcript,
  type Exchange,
  type Final,
  type Hearing,
} from "./hearing.ts";
import {
  checkFindings,
  coversAll,
  findingsSchema,
  findingsWords,
  perMember,
  seatedOn,
  type Findings,
  type Outcome,
  type Seated,
} from "./verdict.ts";

const TASK = `Play every one of these members, one section at a time, and then report what they found. ${NO_PERSON}
Keep each to its own method, and let them differ where the methods do. In the cross-examination each
member names two other members. Final positions bring no new argument.`;

const COUNTERFACTUAL =
  "Suppose that the most common view of the analyses is wrong. Two sentences: the strongest alternative, and why.";

type Spoken<Reply> = (Reply & { member: string })[];

export interface Played {
  /** Only when the analyses were not made apart. */
  analyses?: Spoken<Analysis>;
  cross_examination: Spoken<Exchange>;
  counterfactual?: string;
  final_positions: Spoken<Omit<Final, "citations">>;
  verdict: Findings;
}

const analysesOf = (hearing: Hearing, played?: Played): Spoken<Analysis> =>
  played?.analyses ??
  hearing.analyses.map(({ persona_id, reply }) => ({ ...reply, member: persona_id }));

const held = (spoken: Spoken<{ option: string }>): Holder[] =>
  spoken.map(({ member, option }) => ({ persona_id: member, option }));

interface Shape extends Seated {
  options: string[];
  playsAll: boolean;
  hasCommonView: boolean;
}

const schemaFor = sharedSchema(
  (pack: Pack, { options, playsAll, hasCommonView, members, demands }: Shape) =>
    z.object({
      ...(playsAll && {
        analyses: perMember(
          members,
          analysisSchema(pack, options).shape,
          "Round 1: each member's own view.",
        ),
      }),
      cross_examination: perMember(
        members,
        exchangeFields(pack, options, members),
        "Round 2: each member answers the others.",
      ),
      ...((playsAll || hasCommonView) && { counterfactual: prose(COUNTERFACTUAL) }),
      final_positions: perMember(
        members,
        finalFields(options),
        "Round 3: where each member ends up.",
      ),
      verdict: findingsSchema(pack, { members, demands, split: null }),
    }),
);

function check(inputs: Inputs, hearing: Hearing, played: Played): ReplyFinding[] {
  const { personas } = hearing.panel;
  const analyses = analysesOf(hearing, played);
  return [
    ...coversAll("analyses", analyses, personas),
    ...coversAll("cross_examination", played.cross_examination, personas),
    ...coversAll("final_positions", played.final_positions, personas),
    ...played.cross_examination.flatMap((one) =>
      checkExchange(
        one,
        one.member,
        personas,
        analyses.find(({ member }) => member === one.member),
      ),
    ),
    ...[...(played.analyses ?? []), ...played.cross_examination].flatMap((one) =>
      miscited(inputs.pack, one),
    ),
    ...personas.flatMap((persona) => impersonates(played, persona)).slice(0, 1),
    ...checkFindings(inputs, hearing.panel, held(played.final_positions), played.verdict),
  ];
}

export function playedTurn(inputs: Inputs, hearing: Hearing): SeatTurn<Played> {
  const { panel } = hearing;
  const members = panel.personas.map(({ id, expertise, lens, mandate }) => [
    id,
    `Expertise: ${expertise}. Lens: ${lens} ${mandate}`,
  ]);
  const cast = fence("The members", labelled(Object.fromEntries(members)));
  const playsAll = hearing.analyses.length === 0;
  const hasCommonView = commonView(held(analysesOf(hearing))) !== null;
  const shape = { ...seatedOn(inputs, panel), options: panel.options, playsAll, hasCommonView };
  const wordsEach = playsAll ? 400 : 250;
  return {
    persona_id: CONTROLLER,
    rules: true,
    prompt: ({ digest }) => ({
      parts: transcript(inputs, hearing, "controller", digest),
      own: [instruction(`${cast}\n\n${TASK}`, inputs.sources.panel)],
      schema: schemaFor(inputs.pack, shape),
      mostWords: wordsEach * panel.personas.length + findingsWords(inputs, panel),
      check: (played) => check(inputs, hearing, played),
    }),
  };
}

export function playedOutcome(
  inputs: Inputs,
  hearing: Hearing,
  source: Submission<Played>,
): Outcome {
  const { reply: played } = source;
  const blind = held(analysesOf(hearing, played));
  const finals = played.final_positions.map(({ member, ...final }) => ({
    ...final,
    persona_id: member,
    citations: played.cross_examination.filter((one) => one.member === member).flatMap(citationsOf),
  }));
  const shown = ({ analyses = [], cross_examination }: Played): [string, Fields][] => [
    ...analyses.map((one): [string, Fields] => [`Analysis by ${one.member}`, analysisShown(one)]),
    ...cross_examination.map((one): [string, Fields] => [
      `Cross-examination by ${one.member}`,
      exchangeShown(one),
    ]),
    ...finals.map((one): [string, Fields] => [
      `Final position of ${one.persona_id}`,
      finalShown(one),
    ]),
  ];
  return {
    panel: hearing.panel,
    blind,
    examined: held(played.cross_examination),
    finals,
    counterfactual: commonView(blind) !== null,
    said: hearing.analyses,
    parts: (digest, marked) => [
      ...transcript(inputs, marked(hearing), "controller", digest),
      ...shown(marked(played)).map(([title, fields]) =>
        submissionPart(title, source, fields, digest),
      ),
    ],
  };
}
