// What the controller has heard, and how it is shown that.
import { shuffled } from "../../base/seeded.ts";
import type { Part, Submission } from "../../record/call.ts";
import type { Panel, Persona } from "../../record/council.ts";
import { fence, labelled, type Fields } from "../../record/fences.ts";
import { instruction, submissionPart } from "../shared/parts.ts";
import { analysisShown, type Analysis } from "./analysis.ts";
import type { Critique, Dispute } from "./critique.ts";
import type { FactFinding } from "./fact.ts";
import { peersOf, withPeersNamed } from "./peers.ts";
import { positionShown, type Position } from "./position.ts";

export interface Hearing {
  panel: Panel;
  analyses: Submission<Analysis>[];
  critiques: Submission<Critique>[];
  facts: { fact: string; findings: Submission<FactFinding>[] }[];
  risks: { fact: string; accepted_by: string; note: string | null }[];
}

export const finalPositions = ({ facts, critiques }: Hearing): Submission<Position>[] =>
  facts.at(-1)?.findings ?? critiques;

/** The order in which the controller reads the seats. */
export const asHeard = ({ personas }: Panel, seed: string): Persona[] =>
  shuffled(personas, `${seed}:controller`);

export const disputesIn = ({ derived }: Submission<unknown>): Dispute[] =>
  (derived.disputes ?? []) as Dispute[];

/** What a digest can best do without. */
const MINOR = ["Its lens finds", "Unknown", "How it could fail"];

function heardPart(
  title: string,
  said: Submission<unknown>,
  fields: Fields,
  digest: boolean,
): Part {
  const shown = Object.entries(fields).filter(([label]) => !digest || !MINOR.includes(label));
  return submissionPart(title, said, Object.fromEntries(shown), digest);
}

export function seatParts(
  hearing: Hearing,
  persona: Persona,
  name: string,
  digest: boolean,
): Part[] {
  const own = <Reply>(round: Submission<Reply>[]): Submission<Reply>[] =>
    round.filter(({ persona_id }) => persona_id === persona.id);
  return [
    ...own(hearing.analyses).map((one) => {
      const shown = { Lens: persona.lens, ...analysisShown(one.reply) };
      return heardPart(`${name}, alone`, one, shown, digest);
    }),
    ...own(hearing.critiques).map((one) => {
      const { strongest_opposing_point: point, change_reason: answer } = one.reply;
      const Disputes = disputesIn(one).map(
        ({ persona_id, claim, why }) => `${persona_id} claimed: ${claim} But: ${why}`,
      );
      const shown = {
        Disputes,
        "Best opposing point": point,
        Answer: answer,
        ...positionShown(one.reply),
      };
      return heardPart(`${name}, after critique`, one, shown, digest);
    }),
    ...hearing.facts.flatMap(({ fact, findings }) =>
      own(findings).map((one) => {
        const shown = { Fact: fact, Finding: one.reply.finding, ...positionShown(one.reply) };
        return heardPart(`${name}, on an open fact`, one, shown, digest);
      }),
    ),
  ];
}

export const riskParts = ({ risks }: Hearing): Part[] =>
  risks.map(({ fact, note }) => {
    const gap = fence("A gap in the evidence", labelled({ Fact: fact, "The caller's note": note }));
    return instruction(`${gap}\n\nThe caller accepts the risk of this gap. Rule without the fact.`);
  });

/** Critiques, with each "Peer B" under that seat's own id. */
export const withNames = <Reply>(
  critiques: Submission<Reply>[],
  { personas }: Panel,
  seed: string,
): Submission<Reply>[] =>
  critiques.map((one) =>
    withPeersNamed(
      one,
      peersOf(
        personas.map(({ id }) => ({ persona_id: id })),
        one.persona_id,
        seed,
      ),
    ),
  );
