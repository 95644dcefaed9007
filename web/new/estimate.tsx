import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  amountInWords,
  budgetInWords,
  gapsInWords,
  readingInWords,
  wholeInWords,
} from "../../client/shown/words.ts";
import { sleep } from "../../client/transport.ts";
import type { Budget, CreateRequest, Estimate, Upload } from "../../client/types.ts";
import { plural } from "../../core/base/text.ts";
import { REHEARSAL_NOTE } from "../../core/wording/phrases.ts";
import { Said } from "../parts/text.tsx";
import { useLoad, type Loaded } from "../requests.ts";
import { useSession } from "../session.ts";

/** Each estimate uploads the files again, so past this size it waits to be asked. */
const LIVE_BYTES = 2e6;

export interface Estimating extends Loaded<Estimate | null> {
  /** Set when it waits to be asked. */
  ask: (() => void) | null;
}

/** `version` changes whenever the request does. */
export function useEstimate(request: CreateRequest, files: Upload[], version: string): Estimating {
  const { client } = useSession();
  const [askedFor, setAskedFor] = useState<string>();
  const isHeld =
    askedFor !== version && files.reduce((sum, { content }) => sum + content.size, 0) > LIVE_BYTES;
  const loaded = useLoad(
    async (signal) => {
      if (!request.question || isHeld) return null;
      await sleep(500, signal);
      return client.estimate(request, { files, signal });
    },
    [version, isHeld],
  );
  return { ...loaded, ask: isHeld && request.question ? () => setAskedFor(version) : null };
}

interface Offers {
  onRaise: (budget: Budget) => void;
  onReading: (reading: Estimate["reading"]) => void;
}

function Figures({ estimate, onRaise, onReading }: { estimate: Estimate } & Offers): JSX.Element {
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
        <dd>{amountInWords(estimate.likely)}</dd>
        <dt>At most</dt>
        <dd>{amountInWords(estimate.worst_case)}</dd>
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
    <div class="stack tight" aria-busy={isLoading}>
      {value ? (
        <Figures estimate={value} {...offers} />
      ) : (
        <p class="soft">
          {isLoading
            ? "Estimating…"
            : "Write a question to see what it would cost. An estimate spends nothing."}
        </p>
      )}
    </div>
  );
}
