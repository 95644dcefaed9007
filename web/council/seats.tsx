// The rounds, with each seat as it answers.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  CHECKING,
  controllerInWords,
  isChecking,
  controllerTurn,
  liveOf,
  positionIn,
  stagesOf,
  stateOf,
  type Live,
  type Seat,
  type Stage,
} from "../../client/shown/live.ts";
import { inWords, percent } from "../../client/shown/words.ts";
import type { Manifest, Submission } from "../../client/types.ts";
import { unsupportedIn } from "../../core/claims/marks.ts";
import { Prose, Said, shown } from "../parts/text.tsx";
import { Cites, PackContext } from "./citations.tsx";
import { Claim, type Claimed } from "./claims.tsx";
import { colourOf, seatLabel } from "./names.ts";
import { WITHHELD } from "../../core/record/gaps.ts";

const STATES = {
  waiting: "Waiting",
  working: "Thinking",
  looking_up: "Looking up passages",
  retrying: "Trying again",
  failed: "Failed",
  answered: "Answered",
};

/** A turn's main words, by the names that the protocols give them. */
const GISTS = ["rationale", "reasoning", "position", "if_wrong"];

const BOOKKEEPING = [
  "id",
  "persona_id",
  "answered_by",
  "option",
  "vote",
  "confidence",
  "citations",
  "sent",
  "shown",
];

const isBlank = (value: unknown): boolean =>
  value === null || value === "" || (Array.isArray(value) && value.length === 0);

/** Any protocol's reply, field by field. */
function Fields({ value }: { value: unknown }): JSX.Element {
  if (Array.isArray(value)) {
    return (
      <ul>
        {value.map((one) => (
          <li>
            <Fields value={one} />
          </li>
        ))}
      </ul>
    );
  }
  if (typeof value === "boolean") return <>{value ? "Yes" : "No"}</>;
  if (typeof value !== "object" || value === null) return <Said>{String(value)}</Said>;
  if ("claim" in value && !("why" in value)) return <Claim ground={value as Claimed} />;
  const { citation, citations, ...rest } = value as Record<string, unknown>;
  const fields = Object.entries(rest).filter(([, inner]) => !isBlank(inner));
  return (
    <>
      {fields.length === 1 ? (
        <Fields value={fields[0]?.[1]} />
      ) : (
        <dl class="terms">
          {fields.map(([name, inner]) => (
            <>
              <dt>{inWords(name)}</dt>
              <dd>
                <Fields value={inner} />
              </dd>
            </>
          ))}
        </dl>
      )}{" "}
      <Cites citations={citation ?? citations} />
    </>
  );
}

function Turn({ head, submission }: { head: Manifest; submission: Submission }): JSX.Element {
  const position = positionIn(submission);
  const gist = GISTS.find((name) => typeof submission[name] === "string");
  const rest = Object.entries(submission).filter(
    ([name]) => name !== gist && !BOOKKEEPING.includes(name),
  );
  return (
    <>
      {position && (
        <p class={`position ${colourOf(head, position.option)}`}>
          <strong>
            <Said>{position.option}</Said>
          </strong>{" "}
          {percent(position.confidence)}
          {submission.changed === true && ", changed"}
        </p>
      )}
      {gist && (
        <p dir="auto">
          {shown(String(submission[gist]))} <Cites citations={submission.citations} />
        </p>
      )}
      {unsupportedIn({ ...submission, disputes: null }).map((ground) => (
        <p>
          <Claim ground={ground} />
        </p>
      ))}
      {head.models.fallback.includes(submission.model) && (
        <small>
          By the fallback, <Said>{submission.model}</Said>
        </small>
      )}
      <details>
        <summary>The whole turn</summary>
        <Fields
          value={Object.fromEntries([
            ...rest.filter(([name]) => name !== "model"),
            ["model", submission.answered_by ?? submission.model],
          ])}
        />
      </details>
    </>
  );
}

function SeatCard({
  head,
  seat: { id, state, remark, submission },
  absent,
}: {
  head: Manifest;
  seat: Seat;
  absent: string;
}): JSX.Element {
  const idle = state === "waiting" && head.status !== "in_progress" ? absent : STATES[state];
  return (
    <li class={`seat ${state}`}>
      <h3>
        <Said>{seatLabel(head, id)}</Said>
      </h3>
      {submission ? (
        <Turn head={head} submission={submission} />
      ) : (
        <Prose class={`state ${state}`}>{remark ? `${idle}: ${remark}` : idle}</Prose>
      )}
    </li>
  );
}

function Round({
  head,
  stage,
  isOpen,
}: {
  head: Manifest;
  stage: Stage;
  isOpen: boolean;
}): JSX.Element {
  const withheld = head.rounds
    .filter(({ number, superseded }) => number === stage.number && !superseded)
    .flatMap(({ submissions }) =>
      submissions.filter(({ persona_id }) => persona_id === WITHHELD),
    ).length;
  const answered = stage.seats.filter(({ state }) => state === "answered").length + withheld;
  // Whose they were is withheld with them.
  const absent = answered === stage.seats.length ? WITHHELD : `${WITHHELD}, or has not answered`;
  // From then on it is the reader's to fold.
  const [beganOpen] = useState(isOpen);
  return (
    <details class="round" open={beganOpen}>
      <summary>
        Round {stage.number}: {stage.name}{" "}
        <small>
          {answered} of {stage.seats.length} answered
        </small>
      </summary>
      <ul class="seats">
        {stage.seats.map((seat) => (
          <SeatCard
            key={seat.id}
            head={head}
            seat={seat}
            absent={withheld > 0 ? absent : "Has not answered"}
          />
        ))}
      </ul>
    </details>
  );
}

function Superseded({ head }: { head: Manifest }): JSX.Element | null {
  const rounds = head.rounds.filter(({ superseded }) => superseded);
  if (rounds.length === 0) return null;
  return (
    <details class="round">
      <summary>
        Superseded rounds <small>from before the evidence or the question changed</small>
      </summary>
      {rounds.map((round) => (
        <PackContext.Provider value={round.evidence_pack_id}>
          {stagesOf(liveOf({ ...head, rounds: [{ ...round, superseded: false }] })).map((stage) => (
            <Round
              head={{ ...head, status: "blocked", rounds: [{ ...round, superseded: false }] }}
              stage={stage}
              isOpen={false}
            />
          ))}
        </PackContext.Provider>
      ))}
    </details>
  );
}

/** What is going on while no seat is at work. */
export function Controller({ live }: { live: Live }): JSX.Element | null {
  const turn = controllerTurn(live);
  if (isChecking(live)) return <Prose class="card state working">{CHECKING}</Prose>;
  if (live.head.status !== "in_progress" || (!turn && stagesOf(live).length > 0)) return null;
  if (!turn) return <Prose class="card state working">Starting</Prose>;
  return (
    <Prose class={`card state ${stateOf(turn, live.head)}`}>
      {controllerInWords(turn, live.head)}
    </Prose>
  );
}

export function Seats({ live }: { live: Live }): JSX.Element | null {
  const [{ head }, stages] = [live, stagesOf(live)];
  if (stages.length + head.rounds.length === 0) return null;
  return (
    <section class="stack tight" aria-labelledby="seats">
      <h2 id="seats">Seats</h2>
      {stages.map((stage, at) => (
        <Round
          key={`${head.epoch} ${stage.number}`}
          head={head}
          stage={stage}
          isOpen={at === stages.length - 1}
        />
      ))}
      <Superseded head={head} />
    </section>
  );
}
