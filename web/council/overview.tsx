import type { JSX } from "preact";
import type { Live } from "../../client/shown/live.ts";
import { isHeld, needOf } from "../../client/shown/needs.ts";
import { metersOf, percent } from "../../client/shown/words.ts";
import type { Annex, Manifest } from "../../client/types.ts";
import { changeInWords } from "../../core/wording/phrases.ts";
import { Prose, Said } from "../parts/text.tsx";
import type { Loaded } from "../requests.ts";
import { Action, PastAWait } from "./action.tsx";
import { AfterTheRuling, ReviewDue } from "./annex.tsx";
import { Brief } from "./brief.tsx";
import { Comments } from "./comments.tsx";
import { Archive } from "./controls.tsx";
import { Movement } from "./movement.tsx";
import { seatLabel } from "./names.ts";
import { People } from "./people.tsx";
import { Controller, Seats } from "./seats.tsx";
import { whyStopped } from "./stops.ts";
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

const Panel = ({ head }: { head: Manifest }): JSX.Element => (
  <section class="stack tight">
    <h2>Panel</h2>
    <dl class="terms">
      {head.personas.map(({ id, lens }) => (
        <>
          <dt>
            <Said>{seatLabel(head, id)}</Said>
          </dt>
          <dd>
            <Prose>{lens}</Prose>
          </dd>
        </>
      ))}
    </dl>
  </section>
);

interface Props {
  live: Live;
  /** The revisions up to the one that is shown. */
  chain: Manifest[];
  annex: Loaded<Annex | undefined>;
  isPast: boolean;
}

export function Overview({ live, chain, annex, isPast }: Props): JSX.Element {
  const { head } = live;
  const need = needOf(head);
  const asked =
    need?.kind === "approval" ? need.approval : need?.kind === "answer" ? need.denied : null;
  const why = need && isPast && whyStopped(head, need);
  return (
    <div class="columns">
      <div class="stack">
        {!isPast && annex.value?.due && <ReviewDue head={head} />}
        {head.ruling && head.followed && (
          <Prose class="card">{`${changeInWords(head.followed, head.ruling)} The earlier decision was: ${head.followed.decision}`}</Prose>
        )}
        {head.ruling && (
          <Verdict head={head} ruling={head.ruling} dissent={head.dissent} standing="approved" />
        )}
        {asked && "ruling" in asked.proposal && (
          <Verdict head={head} {...asked.proposal} standing={asked.status} />
        )}
        {why && <Prose class="card">{why}</Prose>}
        {need && !isPast && <Action key={JSON.stringify(need)} need={need} head={head} />}
        {isHeld(head) && <PastAWait head={head} />}
        {head.archived && (
          <p class="card soft">
            This council was given up. It has no ruling, and its record stays.
          </p>
        )}
        <Comments head={head} isPast={isPast} />
        {head.ruling && !isPast && <AfterTheRuling annex={annex} />}
        {!isPast && <Controller live={live} />}
        <Movement live={live} />
        <Seats live={live} />
      </div>
      <div class="stack side">
        <section class="stack tight">
          <h2>Budget</h2>
          <Meters live={live} />
        </section>
        <People chain={chain} />
        <section class="stack tight">
          <h2>Brief</h2>
          <Brief head={head} />
        </section>
        {head.personas.length > 0 && <Panel head={head} />}
        {!isPast && <Archive />}
      </div>
    </div>
  );
}
