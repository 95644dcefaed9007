// The smallest whole protocol. To offer it, move it to core/protocols and add it to PROTOCOLS there.
import { z } from "zod";
import type { Ground } from "../core/claims/marks.ts";
import { ask, round, type Inputs, type Protocol, type Script } from "../core/protocols/protocol.ts";
import { convene } from "../core/protocols/shared/convening.ts";
import { reviewParts, seatMarks, rule } from "../core/protocols/shared/ruling.ts";
import { citationsOf, groundsInWords, groundsField } from "../core/protocols/shared/grounds.ts";
import { instruction, opening, seatPart, submissionPart } from "../core/protocols/shared/parts.ts";
import { holders, majorityOption, optionOrNull } from "../core/protocols/shared/positions.ts";
import { confidence, optionField, prose } from "../core/protocols/shared/reply-fields.ts";
import { settingsSchema } from "../core/protocols/shared/settings.ts";
import type { Persona, Verdict } from "../core/record/council.ts";
import { line } from "../core/wording/document.ts";

const SEATS: Persona[] = ["cost", "safety", "speed"].map((id) => ({
  id,
  expertise: id,
  lens: `Which option is best for ${id}?`,
  mandate: "Judge by that alone.",
  blind_spot: "Everything else",
}));

type Pick = { grounds: Ground[]; rationale: string; option: string };

const summarySchema = z.object({
  rationale: prose("One sentence: why the seats picked as they did."),
  decision: prose("One sentence: what most of them want done."),
  confidence,
});
type Summary = z.infer<typeof summarySchema>;

function* deliberate(inputs: Inputs): Script<Verdict> {
  const { options } = yield* convene(
    inputs,
    { personas: SEATS, options: inputs.brief.options },
    null,
  );
  const schema = z.object({
    grounds: groundsField(inputs.pack, 2, "The facts that matter most."),
    rationale: prose("One sentence: which option they favour, and why."),
    option: optionField(options, "That option."),
  });
  const turns = SEATS.map((persona) => ({
    persona_id: persona.id,
    prompt: () => ({
      parts: opening(inputs),
      own: [seatPart(inputs, persona), instruction("Pick an option.")],
      schema,
      mostWords: 120,
    }),
  }));
  const picks = yield* round<Pick>("poll", turns, { blind: true });

  return yield* rule(inputs, function* (review) {
    const marked = yield* seatMarks();
    const { reply, id } = yield* ask<Summary>("summary", {
      prompt: ({ digest }) => ({
        parts: [
          ...opening(inputs),
          ...marked(picks).map((one) =>
            submissionPart(
              one.persona_id,
              one,
              {
                Pick: one.reply.option,
                Why: one.reply.rationale,
                Grounds: groundsInWords(one.reply),
              },
              digest,
            ),
          ),
          instruction("Sum up the poll."),
          ...reviewParts(review, digest),
        ],
        schema: summarySchema,
        mostWords: 120,
      }),
    });
    const option = majorityOption(holders(picks));
    const citations = picks.flatMap((one) => citationsOf(one.reply));
    const dissent = picks
      .filter((one) => one.reply.option !== option)
      .map(({ persona_id, reply: pick }) => ({
        persona_id,
        option: optionOrNull(pick.option),
        rationale: pick.rationale,
        citations: citationsOf(pick),
      }));
    const ruling = { ...reply, option, citations, assumptions: [], next_actions: [] };
    return { verdict: { ruling, dissent }, source: { id, reply } };
  });
}

export const poll: Protocol = {
  name: "poll",
  version: 1,
  about: {
    summary: "Three seats pick an option.",
    use_for: "A straw poll",
    calls: "4",
    depth: "2",
  },
  panelSchema: settingsSchema("poll", {}),
  seats: SEATS,
  deliberate,
  report: {
    verdict: ({ ruling }) => [line(ruling.decision, ruling.rationale)],
    submission: ({ reply }) => (reply as Pick).rationale,
  },
};
