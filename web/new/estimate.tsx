import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { similarInWords } from "../../client/shown/life.ts";
import {
  amountInWords,
  budgetInWords,
  gapsInWords,
  readingInWords,
  wholeInWords,
} from "../../client/shown/words.ts";
import { sleep } from "../../client/transport.ts";
import type { Budget, Estimate, Manifest } from "../../client/types.ts";
import { clip, plural } from "../../core/base/text.ts";
import { REHEARSAL_NOTE } from "../../core/wording/phrases.ts";
import { Said } from "../parts/text.tsx";
import { useLoad, type Loaded } from "../requests.ts";
import { useSession } from "../session.ts";
import { sendDraft, type Draft } from "./draft.ts";

/** Each estimate uploads the files again, so past this size it waits to be asked. */
const LIVE_BYTES = 2e6;

export interface Estimating extends Loaded<Estimate | null> {
  /** Set when it waits to be asked. */
  ask: (() => void) | null;
}

/** While it is loading, its value is for an earlier draft. */
export function useEstimate(draft: Draft, followed: Manifest | null): Estimating {
  const { client } = useSession();
  const [askedFor, setAskedFor] = useState<Draft>();
  const hasQuestion = draft.question.trim() !== "";
  const isHeld =
    askedFor !== draft &&
    draft.items.reduce((sum, { file }) => sum + (file?.size ?? 0), 0) > LIVE_BYTES;
  const loaded = useLoad(
    async (signal) => {
      if (!hasQuestion || isHeld) return null;
      await sleep(500, signal);
      return sendDraft(draft, followed, (request, files) =>
        client.estimate(request, { files, signal }),
      );
    },
    [draft, isHeld],
  );
  return { ...loaded, ask: isHeld && hasQuestion ? () => setAskedFor(draft) : null };
}

interface Offers {
  onRaise: (budget: Budget) => void;
  onReading: (reading: Estimate["reading"]) => void;
}

/** Stale ones keep their room, so that the button below stays where it is. */
function Figures({
  estimate,
  isStale,
  onRaise,
  onReading,
}: { estimate: Estimate; isStale: boolean } & Offers): JSX.Element {
  const { calls, check_calls, rounds, models, indexed, reading, whole, notices } = estimate;
  const suggested = estimate.suggested_budget as Budget;
  const remarks = [...notices, ...gapsInWords(estimate)];
  return (
    <>
      <dl class="figures">
        <dt>Calls</dt>
        <dd>
          {calls}, in {plural(rounds, "round")}
          {check_calls > 0 && `, and up to ${check_calls} to check claims`}
        </dd>
        <dt>Likely</dt>
        <dd>{isStale ? "…" : amountInWords(estimate.likely)}</dd>
        <dt>At most</dt>
        <dd>{isStale ? "…" : amountInWords(estimate.worst_case)}</dd>
        <dt>Model</dt>
        <dd>
          <Said>{models.default}</Said>
        </dd>
      </dl>
      {models.pinned.some(({ provider }) => provider === "rehearsal") && (
        <p class="note">{REHEARSAL_NOTE}</p>
      )}
      {indexed && (
        <div class="note">
          <div class="stack tight">
            <p>The evidence: {readingInWords(estimate)}.</p>
            {whole && <p>Every passage can be read. {wholeInWords(whole)}.</p>}
            <button
              type="button"
              onClick={() => onReading(reading === "whole" ? "index" : "whole")}
            >
              {reading === "whole" ? "Use the index alone" : "Have every passage read"}
            </button>
          </div>
        </div>
      )}
      {Object.keys(suggested).length > 0 && (
        <div class="note">
          <p>It may stop early on this budget. You can resume it then.</p>
          <button type="button" onClick={() => onRaise(suggested)}>
            Allow {budgetInWords(suggested)}
          </button>
        </div>
      )}
      {estimate.similar.length > 0 && (
        <>
          <h3>Decided before</h3>
          <ul class="remarks">
            {estimate.similar.map((one) => (
              <li>
                <Link href={`/councils/${one.council_id}`}>
                  <Said>{clip(one.question, 100)}</Said>
                </Link>{" "}
                <Said>{clip(similarInWords(one), 120)}</Said>
              </li>
            ))}
          </ul>
        </>
      )}
      {remarks.length > 0 && (
        <ul class="remarks">
          {remarks.map((remark) => (
            <li>
              <Said>{remark}</Said>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function EstimateCard({
  estimating,
  ...offers
}: { estimating: Estimating } & Offers): JSX.Element | null {
  const { value, error, isLoading, ask } = estimating;
  if (ask) {
    return (
      <button type="button" onClick={ask}>
        Upload the files for an estimate
      </button>
    );
  }
  if (error) return null;
  return (
    <div class="stack tight estimate" aria-busy={isLoading}>
      {(isLoading || !value) && (
        <p class="soft" role="status">
          {isLoading
            ? "Estimating…"
            : "Write a question to see what it would cost. An estimate spends nothing."}
        </p>
      )}
      {value && (
        <div class={isLoading ? "stack tight stale" : "stack tight"}>
          <Figures estimate={value} isStale={isLoading} {...offers} />
        </div>
      )}
    </div>
  );
}
