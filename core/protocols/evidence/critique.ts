// Step 3: each seat faces the best case against its position.
import { z } from "zod";
import { shuffled } from "../../base/seeded.ts";
import { copiedShare, stringsIn } from "../../base/text.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Panel } from "../../record/council.ts";
import { fence } from "../../record/fences.ts";
import type { Inputs, ReplyFinding, SeatTurn } from "../protocol.ts";
import { hardIf, noteIf } from "../shared/findings.ts";
import { citationsOf, miscited } from "../shared/grounds.ts";
import { instruction, openingWith, seatPart, submissionPart } from "../shared/parts.ts";
import { holders, OTHER } from "../shared/positions.ts";
import { prose, sharedSchema } from "../shared/reply-fields.ts";
import { analysisShown, positionFields, positionShown, type Analysis } from "./analysis.ts";
import { assignTargets, type Target } from "./targets.ts";

const PEER_TASK = `Put your opponent's strongest point, then check it against the evidence.`;

// Told to argue for an option, a small model chooses it, whatever its own reasons say.
const optionTask = (option: string): string =>
  `${fence("An option that nobody chose", option)}

Every seat chose as you did, so nobody has tested that choice. Put the strongest point that someone
could make for the option above, then check that point against the evidence.`;

const closing = (own: string): string => `${fence("Your choice so far", own)}

Keep your choice unless that point shows you a fact that you missed. How many hold a view is no reason.
Write new sentences: do not repeat your analysis.`;

const schemaFor = sharedSchema((pack: Pack, options: string[]) =>
  z.object({
    strongest_opposing_point: prose(
      'The best argument against your choice, in one or two sentences that begin "The other side would say".',
    ),
    change_reason: prose(
      'Look that point up in the evidence. Begin with "That is right" or "That is wrong", and say why.',
    ),
    ...positionFields(pack, options),
    // Last, so that it reports the choice. Asked first, a small model says true and then changes to fit.
    changed: z
      .boolean()
      .describe("True only if the option above is not the one that you chose before."),
  }),
);

export type Critique = z.infer<ReturnType<typeof schemaFor>>;

/** Only between two positions in the seat's own words can code not tell. */
const hasChanged = (before: Analysis, now: Critique): boolean =>
  before.option === OTHER && now.option === OTHER ? now.changed : before.option !== now.option;

const check = (own: Analysis, critique: Critique): ReplyFinding[] => [
  ...hardIf(
    copiedShare(critique.strongest_opposing_point, stringsIn(own).join(" ")) > 0.8,
    "strongest_opposing_point is copied from your own analysis. Put the case against your choice, in new words.",
  ),
  ...noteIf(
    critique.changed !== hasChanged(own, critique),
    `The seat gave changed as ${critique.changed}, but its positions say otherwise.`,
  ),
];

const peerName = (index: number): string => `Peer ${String.fromCharCode(65 + index)}`;

function exchange(
  own: Submission<Analysis>,
  peers: Submission<Analysis>[],
  target: Target,
  digest: boolean,
): Part[] {
  const brief = peers.map((peer, index) => {
    const shown = { Position: peer.reply.option, Why: peer.reply.rationale };
    return submissionPart(peerName(index), peer, shown, digest);
  });
  // The opponent comes last and in full, or a small model answers whichever peer it read first.
  const opponent = peers.flatMap((peer, index) =>
    "peer" in target && peer.persona_id === target.peer
      ? [
          submissionPart(
            `Your opponent, ${peerName(index)}`,
            peer,
            analysisShown(peer.reply),
            digest,
          ),
        ]
      : [],
  );
  return [
    submissionPart("Your analysis", own, positionShown(own.reply), digest),
    ...brief,
    ...opponent,
    instruction(
      `${"peer" in target ? PEER_TASK : optionTask(target.option)}\n\n${closing(own.reply.option)}`,
    ),
  ];
}

export function critiqueTurns(
  inputs: Inputs,
  { personas, options }: Panel,
  analyses: Submission<Analysis>[],
): SeatTurn<Critique>[] {
  const { seed } = inputs.setup;
  const targets = assignTargets(holders(analyses), options, `${seed}:targets`);
  const ring = shuffled(analyses, `${seed}:peers`);

  return personas.map((persona) => {
    // Each reader starts at another place in one shuffled ring, so no two see the same order.
    const at = ring.findIndex(({ persona_id }) => persona_id === persona.id);
    const [own, ...peers] = [...ring.slice(at), ...ring.slice(0, at)];
    const target = targets.get(persona.id);
    if (!own || !target) throw new Error("A seat has no analysis to critique from");
    return {
      persona_id: persona.id,
      prompt: ({ digest }) => ({
        parts: openingWith(inputs, options),
        own: [seatPart(inputs, persona), ...exchange(own, peers, target, digest)],
        schema: schemaFor(inputs.pack, options),
        mostWords: 350,
        check: (critique) => [...check(own.reply, critique), ...miscited(inputs.pack, critique)],
        derive: (critique) => ({
          citations: citationsOf(critique),
          changed: hasChanged(own.reply, critique),
          target_persona_id: "peer" in target ? target.peer : null,
          argued_for: "option" in target ? target.option : null,
        }),
      }),
    };
  });
}
