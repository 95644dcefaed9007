// The yardstick for the others: one plain question, asked as often as there are seats, and counted by code.
import { z } from "zod";
import { invalidField } from "../base/refusal.ts";
import type { Submission } from "../record/call.ts";
import type { Persona, Verdict } from "../record/council.ts";
import { line, section } from "../wording/document.ts";
import { round, type Inputs, type Protocol, type Script } from "./protocol.ts";
import { convene } from "./shared/convening.ts";
import { rule } from "./shared/ruling.ts";
import {
  demandFields,
  demandsMet,
  demandsOf,
  demandWords,
  outputBlocks,
  type Demanded,
} from "./shared/demands.ts";
import { instruction, opening } from "./shared/parts.ts";
import {
  agree,
  holders,
  optionInWords,
  optionOrNull,
  tally,
  type Camp,
} from "./shared/positions.ts";
import { confidence, optionField, prose } from "./shared/reply-fields.ts";
import { settingsSchema } from "./shared/settings.ts";
import { tallyTable } from "./shared/tally-table.ts";

export const MOST_ASKINGS = 100;

const SIZES = `a majority has from 1 to ${MOST_ASKINGS} seats`;

const panelSchema = settingsSchema("majority", {
  size: z.int().min(1, SIZES).max(MOST_ASKINGS, SIZES).optional(),
});

type Choice = Demanded & { rationale: string; option: string; confidence: number };

const seatsOf = ({ setup }: Inputs): Persona[] =>
  Array.from({ length: panelSchema.parse(setup.panel).size ?? 1 }, (_, at) => ({
    id: `S${at + 1}`,
    expertise: `asking ${at + 1}`,
    lens: "None",
    mandate: "Answer the question.",
    blind_spot: "None given",
  }));

const weightOf = (picks: Submission<Choice>[]): number =>
  picks.reduce((sum, { reply }) => sum + reply.confidence, 0);

/** The most seats win. A tie goes to the more confident side, and then to the earlier seat. */
function winnersOf(picks: Submission<Choice>[]): Submission<Choice>[] {
  const sides = tally(holders(picks)).map(({ seats }) =>
    picks.filter(({ persona_id }) => seats.includes(persona_id)),
  );
  return sides.toSorted((a, b) => b.length - a.length || weightOf(b) - weightOf(a))[0] ?? [];
}

function* deliberate(inputs: Inputs): Script<Verdict> {
  const { brief } = inputs;
  const personas = seatsOf(inputs);
  yield* convene(inputs, { personas, options: brief.options }, null);
  const schema = z.object({
    rationale: prose("Two or three sentences that reason from the evidence to an answer."),
    option: optionField(
      brief.options,
      "Your answer to the brief's question, as your rationale has it.",
    ),
    confidence,
    ...demandFields(demandsOf(brief)),
  });
  const turns = personas.map(({ id, expertise }) => ({
    persona_id: id,
    prompt: () => ({
      parts: [...opening(inputs), instruction("Answer the question.")],
      // Else a gateway's cache would give every seat one reply.
      own: [instruction(`This is ${expertise} of ${personas.length}.`)],
      schema,
      mostWords: 150 + demandWords(brief),
    }),
  }));
  const picks = yield* round<Choice>("answer", turns, { blind: true });

  const winners = winnersOf(picks);
  const [source] = winners;
  if (!source) throw new Error("A majority has no seats");
  const { option, rationale } = source.reply;
  // What a dissenter does not give to its own choice is shared among the other options.
  const doubt = picks.length - winners.length - (weightOf(picks) - weightOf(winners));
  const belief = weightOf(winners) + doubt / Math.max(1, brief.options.length - 1);
  const ruling = {
    option: optionOrNull(option),
    decision: `${winners.length} of ${picks.length} chose ${optionInWords(option)}.`,
    rationale,
    confidence: Math.round((1000 * belief) / picks.length) / 1000,
    citations: [],
    assumptions: [],
    next_actions: [],
    ...demandsMet(source.reply),
    tally: tally(holders(picks)),
    unanimous: winners.length === picks.length,
  };
  const dissent = picks
    .filter((one) => one !== source && !agree(one.reply.option, option))
    .map(({ persona_id, reply }) => ({
      persona_id,
      option: optionOrNull(reply.option),
      rationale: reply.rationale,
      citations: [],
    }));
  // oxlint-disable-next-line require-yield -- A count has nothing to write again.
  return yield* rule(inputs, function* () {
    return { verdict: { ruling, dissent }, source };
  });
}

export const majority: Protocol = {
  name: "majority",
  version: 1,
  about: {
    summary: "Each seat answers the same plain question alone, with no persona, and code counts.",
    use_for: "Measuring what the other protocols add",
    calls: "1 for each seat",
    depth: "1",
  },
  isBaseline: true,
  skipsChecks: true,
  panelSchema,
  pin({ brief }) {
    if (brief.options.length > 0) return {};
    throw invalidField(
      "/options",
      "must be given, since a majority has no controller to frame them",
    );
  },
  deliberate,
  report: {
    verdict: ({ ruling, dissent }, { panel }) => [
      line(ruling.option ?? "None of the options", ruling.decision),
      line(null, ruling.rationale),
      tallyTable(panel.options, [["Alone", ruling.tally as Camp[]]]),
      ...section(
        "Dissent",
        dissent.map((one) => ({ label: optionInWords(one.option), text: one.rationale })),
      ),
      ...outputBlocks(ruling),
    ],
    submission({ reply }) {
      const pick = reply as unknown as Choice;
      return `${pick.option}, confidence ${pick.confidence}. ${pick.rationale}`;
    },
  },
};
