// What stands in a page's place while it loads, when it has nothing, and when it fails.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { budgetInWords } from "../../client/shown/words.ts";
import { hasCode, mayPass, sleep } from "../../client/transport.ts";
import type { Budget } from "../../client/types.ts";
import { mistakesIn } from "../forms/mistakes.ts";
import { useOverdue } from "../overdue.ts";
import { SITE } from "../place.ts";
import type { Loaded } from "../requests.ts";
import { Said, useTitle } from "./text.tsx";

export const Loading = (): JSX.Element => (
  <div class="loading" role="status">
    <span class="unseen">Loading</span>
    <i />
    <i />
    <i />
  </div>
);

export const LoadingPage = (): JSX.Element => (
  <>
    <h1 class="unseen">Council</h1>
    <Loading />
  </>
);

export const Empty = ({
  title,
  children,
}: {
  title: string;
  children: ComponentChildren;
}): JSX.Element => (
  <div class="empty">
    <h2>{title}</h2>
    {children}
  </div>
);

const RETRY_MS = 3000;

/** While what failed may pass, it retries a load; and for an act, it gives whether the service answers again. */
function useRecovery(error?: Error | null, retry?: () => void): boolean {
  const [outlived, setOutlived] = useState<Error | null>();
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    async function recover(): Promise<void> {
      for (;;) {
        await sleep(RETRY_MS, signal);
        if (retry) return retry();
        if ((await fetch(`${SITE}/healthz`, { signal }).catch(() => null))?.ok)
          return setOutlived(error);
      }
    }
    if (retry ? mayPass(error) : hasCode(error, "unreachable")) recover().catch(() => undefined);
    return () => leaving.abort();
  }, [error]);
  return outlived === error;
}

function inWords(error: Error, isLoad: boolean, isBack: boolean): string[] {
  if (isBack) return ["The service is back, but did not confirm that. It is safe to try again."];
  if (hasCode(error, "unreachable"))
    return [
      `The service does not answer. Nothing is lost${isLoad ? ", and this page keeps trying" : ""}.`,
    ];
  const lines = mistakesIn(error).map(({ name, text }) => (name ? `${name}: ${text}` : text));
  return lines.length > 0 ? lines : [error.message];
}

interface ProblemProps {
  error?: Error | null;
  /** For a load, which is safe to repeat unasked. */
  retry?: () => void;
  /** Puts limits in the form, where those are the way on. */
  onBudget?: (budget: Budget) => void;
}

export function Problem({ error, retry, onBudget }: ProblemProps): JSX.Element | null {
  const isBack = useRecovery(error, retry);
  if (!error) return null;
  const mistakes = mistakesIn(error);
  const budget = mistakes.find((one) => one.budget)?.budget;
  return (
    <div class={isBack ? "note" : "note bad"} role="alert">
      <div>
        {inWords(error, retry !== undefined, isBack).map((line) => (
          <p>
            <Said>{line}</Said>
          </p>
        ))}
      </div>
      {budget && onBudget && (
        <button type="button" onClick={() => onBudget(budget)}>
          Set {budgetInWords(budget)}
        </button>
      )}
      {retry && mistakes.length === 0 && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function StillWaiting(): JSX.Element | null {
  const overdue = useOverdue();
  if (overdue.length === 0) return null;
  return (
    <aside class="note still-waiting" aria-label="Connection">
      <p role="status">Still waiting for the service to answer.</p>
      {overdue.some(({ again }) => again) && (
        <button type="button" onClick={() => overdue.forEach(({ again }) => again?.())}>
          Ask again
        </button>
      )}
    </aside>
  );
}

export function Failed({
  title,
  ...problem
}: {
  title: string;
  error: Error;
  retry: () => void;
}): JSX.Element {
  useTitle(title);
  return (
    <div class="reading stack">
      <h1>{title}</h1>
      <Problem {...problem} />
    </div>
  );
}

export function NotFound({ what }: { what: string }): JSX.Element {
  useTitle("Not found");
  return (
    <div class="empty">
      <h1>There is no such {what}</h1>
      <p>The address may be mistyped, or from another service.</p>
      <Link class="button" href="/">
        All councils
      </Link>
    </div>
  );
}

export function Once<T>({
  loaded,
  children,
}: {
  loaded: Loaded<T>;
  children: (value: T) => ComponentChildren;
}): JSX.Element {
  const { value, error, reload } = loaded;
  return (
    <>
      <Problem error={error} retry={reload} />
      {value === undefined ? !error && <Loading /> : children(value)}
    </>
  );
}
