// A ruling with its dissent, whether it stands, is only proposed, or was denied.
import type { JSX } from "preact";
import { inWords, percent, rulingTitle } from "../../client/shown/words.ts";
import type { Approval, Manifest } from "../../client/types.ts";
import { standOf } from "../../core/wording/phrases.ts";
import { Prose, Said, shown } from "../parts/text.tsx";
import { Cites } from "./citations.tsx";
import { Caveats, Claims } from "./claims.tsx";
import { seatLabel } from "./names.ts";
import { WITHHELD } from "../../core/record/gaps.ts";

interface Props {
  head: Manifest;
  ruling: NonNullable<Manifest["ruling"]>;
  dissent: Manifest["dissent"];
  /** "approved" also for a ruling that needed no approval. */
  standing: Approval["status"];
}

const TITLES = {
  approved: "Ruling",
  pending: "Proposed ruling, not yet approved",
  denied: "Proposed ruling, denied",
  void: "Proposed ruling, now void",
};

/** A vote's strength, its count, and what follows from that. */
function Count({
  ruling: { consensus, tally, action },
}: Pick<Props, "ruling">): JSX.Element | null {
  if (typeof consensus !== "string" || typeof action !== "string") return null;
  const { pro, con, abstain } = tally as Record<string, number>;
  return (
    <p>
      <strong>{inWords(consensus)}:</strong> {pro} PRO, {con} CON, {abstain} ABSTAIN. {action}
    </p>
  );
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

export const Verdict = (props: Props): JSX.Element =>
  props.ruling.withheld ? (
    <section class="card verdict stack tight" aria-labelledby="ruling">
      <h2 id="ruling" class="eyebrow">
        {TITLES[props.standing]}
      </h2>
      <p>{WITHHELD} It went with an item that was erased.</p>
    </section>
  ) : (
    <Whole {...props} />
  );

const Whole = ({ head, ruling, dissent, standing }: Props): JSX.Element => (
  <section class={`card verdict stack ${head.ruling ? "" : "proposed"}`} aria-labelledby="ruling">
    <div class="stack tight">
      <h2 id="ruling" class="eyebrow">
        {TITLES[standing]}
      </h2>
      <Prose class="option">{rulingTitle(ruling)}</Prose>
      <Count ruling={ruling} />
      <Prose class="lead">{ruling.decision}</Prose>
      <Prose>{ruling.rationale}</Prose>
      <p class="row soft">
        <span>Confidence {percent(ruling.confidence)}, self-reported</span>
        <Cites citations={ruling.citations} />
      </p>
    </div>
    {standing !== "denied" && <Caveats head={head} />}
    <Claims title="What it stands on" grounds={ruling.grounds} />
    <Claims title="What must be true" grounds={ruling.conditions} />
    <div class="stack tight">
      <h2 class="eyebrow">Dissent</h2>
      {dissent.length === 0 && <p class="soft">None. No seat ended against it.</p>}
      {dissent.map(({ persona_id, rationale, citations, ...stand }) => (
        <div class="dissent">
          <h3>
            <Said>{seatLabel(head, persona_id)}</Said>, <Said>{standOf(stand)}</Said>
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
