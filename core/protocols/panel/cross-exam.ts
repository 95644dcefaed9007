// Round 2: each member reads all the analyses, and takes on the others by name.
import { z } from "zod";
import { copiedShare, gist, stringsIn } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Submission } from "../../record/call.ts";
import type { Persona } from "../../record/council.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { hardIf, softIf } from "../shared/findings.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { nameField, prose, sharedSchema } from "../shared/reply-fields.ts";
import { impersonates, lensField, memberParts, positionFields, type Analysis } from "./analysis.ts";
import { ownPosition, transcript, type Exchange, type Hearing } from "./hearing.ts";

const TASK = `Test the other members' arguments by your own method, and against the evidence. Even one who chose as
you did may have a weak reason. Keep your choice unless someone has shown you a fact that you missed.
How many hold a view is no reason. Write new sentences: do not copy your analysis or anyone's answer.`;

export const exchangeFields = (pack: Pack, options: string[], members: string[]) => ({
  ...lensField,
  disagrees_with: z.object({
    member: nameField(members, "The name of the member whose argument is weakest."),
    reason: prose("One sentence: which part of your answer above that member overlooks."),
  }),
  strengthened_by: z.object({
    member: nameField(members, "The name of a different member, whose argument helps most."),
    reason: prose("One sentence: what that member said that bears on your Lens."),
  }),
  what_changed: prose('"Nothing", or one sentence on what the others made you see differently.'),
  ...positionFields(pack, options),
});

const schemaFor = sharedSchema(
  (pack: Pack, { options, others }: Record<"options" | "others", string[]>) =>
    z.object(exchangeFields(pack, options, others)),
);

export function checkExchange(
  exchange: Exchange,
  self: string,
  personas: Persona[],
  own?: Analysis,
): ReplyFinding[] {
  const { disagrees_with: against, strengthened_by: helped, what_changed, rationale } = exchange;
  const text = ` ${gist([against.reason, helped.reason, what_changed, rationale].join(" "))} `;
  const isOwn = (reason: string): boolean => copiedShare(reason, stringsIn(own).join(" ")) > 0.8;
  const chosen = [against.member, helped.member];
  const named = personas.filter(
    ({ id }) => id !== self && (chosen.includes(id) || text.includes(` ${gist(id)} `)),
  );
  const others = personas
    .filter(({ id }) => id !== self && id !== against.member)
    .map(({ id }) => id);
  return [
    ...hardIf(chosen.includes(self), `${self} must name other members, and not itself.`),
    ...hardIf(
      named.length < 2,
      `${self} must take on two different members. In strengthened_by, name ${others.join(" or ")}.`,
    ),
    // One reused sentence may still make a point against someone. Two are the analysis over again.
    ...(isOwn(helped.reason) ? hardIf : softIf)(
      isOwn(against.reason),
      `The reason in disagrees_with is copied from the analysis by ${self}. Say what ${against.member} gets wrong, in new words.`,
    ),
  ];
}

/** Members that repeat one another look like agreement. It stands as a warning, so that a reader knows. */
function parrots(
  exchange: Exchange,
  { analyses, exchanges }: Hearing,
  self: string,
): ReplyFinding[] {
  const copied = (said: Submission<object>[], text: string): string | undefined =>
    said.find(
      (one) => one.persona_id !== self && copiedShare(text, stringsIn(one.reply).join(" ")) > 0.9,
    )?.persona_id;
  const author =
    copied(exchanges, exchange.disagrees_with.reason) ??
    copied([...analyses, ...exchanges], exchange.rationale);
  return softIf(
    author !== undefined,
    `The reply copies sentences from ${author}. Argue by your own lens, in your own words.`,
  );
}

export function crossExamTurn(
  inputs: Inputs,
  hearing: Hearing,
  persona: Persona,
): SeatTurn<Exchange> {
  const { personas, options } = hearing.panel;
  const others = personas.map(({ id }) => id).filter((id) => id !== persona.id);
  const own = hearing.analyses.find(({ persona_id }) => persona_id === persona.id)?.reply;
  return {
    persona_id: persona.id,
    prompt: ({ digest }) => ({
      parts: transcript(inputs, hearing, "member", digest),
      own: memberParts(
        inputs,
        persona,
        `The other members are ${others.join(", ")}.\n${TASK}`,
        ownPosition(hearing, persona, digest),
      ),
      schema: schemaFor(inputs.pack, { options, others }),
      mostWords: 250,
      check: (exchange) => [
        ...checkExchange(exchange, persona.id, personas, own),
        ...parrots(exchange, hearing, persona.id),
        ...impersonates(exchange, persona),
        ...miscited(inputs.pack, exchange),
      ],
      derive: (exchange) => ({
        citations: citationsOf(exchange),
        changed: own?.option !== exchange.option,
      }),
    }),
  };
}
