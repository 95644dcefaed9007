import type { JSX } from "preact";
import { seatName, type Live } from "../../client/shown/live.ts";
import { isHeld, needOf } from "../../client/shown/needs.ts";
import { metersOf, percent } from "../../client/shown/words.ts";
import type { Manifest } from "../../client/types.ts";
import { capitalised } from "../../core/base/text.ts";
import { Prose, Said, When } from "../parts/text.tsx";
import { Action, PastAWait } from "./action.tsx";
import { Brief } from "./brief.tsx";
import type { Following } from "./live.ts";
import { Movement } from "./movement.tsx";
import { Controller, Seats } from "./seats.tsx";
import { Verdict } from "./verdict.tsx";

const Meters = ({ live: { head, spend } }: { live: Live }): JSX.Element => (
  <ul class="meters">
    {metersOf(head, spend).map(({ limit, name, text, share }) => (
      <li class={head.exhaustion?.limit === limit ? "reached" : undefined}>
        <span>{name}</span>
        <span>{text}</span>
        {share !== null && (
          <span
            class="bar"
            role="meter"
            aria-label={name}
            aria-valuenow={Math.round(share * 100)}
            aria-valuetext={text}
            style={{ "--share": percent(share) }}
          />
        )}
      </li>
    ))}
  </ul>
);

/** What people decided along the way. A ruling that rests on an accepted risk must say so. */
function Acts({ head: { approvals, answers } }: { head: Manifest }): JSX.Element | null {
  const acts = [
    ...approvals.flatMap(({ subject, status, decided_by: by, decided_at: at, note }) =>
      by && at
        ? {
            what: `${capitalised(subject)} ${status === "void" ? "approved, now void" : status}`,
            by,
            at,
            said: note,
          }
        : [],
    ),
    ...answers.map(({ accept_risk, actor: by, at, answer, note }) => ({
      what: accept_risk ? "Risk accepted" : "Answered",
      by,
      at,
      said: answer ?? note,
    })),
  ].toSorted((a, b) => a.at.localeCompare(b.at));
  if (acts.length === 0) return null;
  return (
    <section class="stack tight">
      <h2>People</h2>
      <dl class="terms">
        {acts.map(({ what, by, at, said }) => (
          <>
            <dt>{what}</dt>
            <dd>
              {said && <Prose>{said}</Prose>}
              <small>
                <Said>{by}</Said>, <When time={at} />
              </small>
            </dd>
          </>
        ))}
      </dl>
    </section>
  );
}

const Panel = ({ head }: { head: Manifest }): JSX.Element => (
  <section class="stack tight">
    <h2>Panel</h2>
    <dl class="terms">
      {head.personas.map(({ id, lens }) => (
        <>
          <dt>
            <Said>{seatName(head, id)}</Said>
          </dt>
          <dd>
            <Prose>{lens}</Prose>
          </dd>
        </>
      ))}
    </dl>
  </section>
);

export function Overview({ live, onHead }: Following): JSX.Element {
  const { head } = live;
  const need = needOf(head);
  const proposal =
    need?.kind === "approval" && "ruling" in need.approval.proposal && need.approval.proposal;
  const verdict = head.ruling ? { ruling: head.ruling, dissent: head.dissent } : proposal;
  return (
    <div class="columns">
      <div class="stack">
        {verdict && <Verdict head={head} {...verdict} />}
        {need && <Action key={JSON.stringify(need)} need={need} head={head} onHead={onHead} />}
        {isHeld(head) && <PastAWait head={head} onHead={onHead} />}
        {head.archived && (
          <p class="card soft">
            This council was given up. It has no ruling, and its record stays.
          </p>
        )}
        <Controller live={live} />
        <Movement live={live} />
        <Seats live={live} />
      </div>
      <div class="stack side">
        <section class="stack tight">
          <h2>Budget</h2>
          <Meters live={live} />
        </section>
        <Acts head={head} />
        <section class="stack tight">
          <h2>Brief</h2>
          <Brief head={head} />
        </section>
        {head.personas.length > 0 && <Panel head={head} />}
      </div>
    </div>
  );
}
