// Requests as state: what is loading, what came, and what failed.
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { hasCode } from "../client/transport.ts";
import { watched } from "./overdue.ts";
import { SessionContext } from "./session.ts";

/** Any request may be the one that finds the key revoked. */
export function useFailure(): (error: unknown) => Error {
  const session = useContext(SessionContext);
  return (error) => {
    if (hasCode(error, "unauthenticated")) session?.onRefused();
    return error instanceof Error ? error : new Error(String(error));
  };
}

export interface Loaded<T> {
  /** The last that came, also while it is loaded again. */
  value?: T;
  error?: Error;
  isLoading: boolean;
  reload: () => void;
}

export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, "reload">>({ isLoading: true });
  const [tries, setTries] = useState(0);
  const failure = useFailure();
  const reload = (): void => setTries((count) => count + 1);
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    setState((last) => ({ ...last, isLoading: true }));
    watched(load(signal), reload).then(
      (value) => signal.aborted || setState({ value, isLoading: false }),
      (error: unknown) =>
        signal.aborted ||
        setState(({ value }) => ({ value, error: failure(error), isLoading: false })),
    );
    return () => leaving.abort();
  }, [...inputs, tries]);
  return { ...state, reload };
}

export interface Doing {
  /** Does nothing while earlier work is under way, so a second click sends no second command. */
  run: (work: () => Promise<unknown>) => void;
  isBusy: boolean;
  error: Error | null;
}

export function useDoing(): Doing {
  const [state, setState] = useState<Omit<Doing, "run">>({ isBusy: false, error: null });
  const busy = useRef(false);
  const failure = useFailure();
  function run(work: () => Promise<unknown>): void {
    if (busy.current) return;
    busy.current = true;
    setState({ isBusy: true, error: null });
    void watched(work())
      .then(() => null, failure)
      .then((error) => {
        busy.current = false;
        setState({ isBusy: false, error });
      });
  }
  return { ...state, run };
}

/** A hidden tab holds no stream open, since a browser allows only six to one host. */
export function useIsVisible(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return isVisible;
}

/** A link cannot send the key, so a download is fetched and then saved. */
export function save(name: string, content: Blob | string): void {
  // Of no type that a browser would show, and so run, under this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
