// A ruling with its dissent, whether it stands or is only proposed.
import type { JSX } from "preact";
import { seatName } from "../../client/shown/live.ts";
import { percent, rulingTitle } from "../../client/shown/words.ts";
import type { Manifest } from "../../client/types.ts";
import { standOf } from "../../core/wording/phrases.ts";
import { Prose, Said, shown } from "../parts/text.tsx";
import { Cites } from "./citations.tsx";
import { Caveats, Claims } from "./claims.tsx";

interface Props {
  head: Manifest;
  ruling: NonNullable<Manifest["ruling"]>;
  dissent: Manifest["dissent"];
}

/** Fields of one protocol or another that a reader of the ruling must not miss. */
const REMARKS = {
  against_majority: "Why against the majority",
  override: "Why against the vote",
  uncertainty: "Still uncertain",
  required_output: "Required output",
};

const Points = ({ title, points }: { title: string; points: unknown }): JSX.Element | null => {
  const texts = [points]
    .flat()
    .filter((point) => typeof point === "string" && point !== "") as string[];
  if (texts.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      {Array.isArray(points) ? (
        <ul>
          {texts.map((text) => (
            <li dir="auto">{shown(text)}</li>
          ))}
        </ul>
      ) : (
        texts.map((text) => <Prose>{text}</Prose>)
      )}
    </div>
  );
};

export const Verdict = ({ head, ruling, dissent }: Props): JSX.Element => (
  <section class={`card verdict stack ${head.ruling ? "" : "proposed"}`} aria-labelledby="ruling">
    <div class="stack tight">
      <h2 id="ruling" class="eyebrow">
        {head.ruling ? "Ruling" : "Proposed ruling, not yet approved"}
      </h2>
      <Prose class="option">{rulingTitle(ruling)}</Prose>
      <Prose class="lead">{ruling.decision}</Prose>
      <Prose>{ruling.rationale}</Prose>
      <p class="row soft">
        <span>Confidence {percent(ruling.confidence)}, self-reported</span>
        <Cites citations={ruling.citations} />
      </p>
    </div>
    <Caveats head={head} />
    <Claims title="What it stands on" grounds={ruling.grounds} />
    <Claims title="What must be true" grounds={ruling.conditions} />
    <div class="stack tight">
      <h2 class="eyebrow">Dissent</h2>
      {dissent.length === 0 && <p class="soft">None. No seat ended against it.</p>}
      {dissent.map(({ persona_id, rationale, citations, ...stand }) => (
        <div class="dissent">
          <h3>
            <Said>{seatName(head, persona_id)}</Said>, <Said>{standOf(stand)}</Said>
          </h3>
          <p dir="auto">
            {shown(rationale)} <Cites citations={citations} />
          </p>
        </div>
      ))}
    </div>
    <div class="stack tight">
      {Object.entries(REMARKS).map(([field, title]) => (
        <Points title={title} points={ruling[field]} />
      ))}
      <Points title="Next actions" points={ruling.next_actions} />
      <Points title="Revisit if" points={ruling.revisit_if} />
      <Points title="Assumptions" points={ruling.assumptions} />
    </div>
  </section>
);
