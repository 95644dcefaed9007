import { useEffect, useRef, useState } from "preact/hooks";
import { withDelays, type Delays } from "../../client/shown/delays.ts";
import { liveOf, tellingDelays, withEvent, type Live } from "../../client/shown/live.ts";
import { errorOf, hasCode, sleep } from "../../client/transport.ts";
import type { CouncilEvent, Manifest } from "../../client/types.ts";
import { useFailure, useIsVisible } from "../requests.ts";
import { useSession } from "../session.ts";

export interface Following {
  live: Live;
  /** Set while the page may be behind. */
  error: Error | null;
  /** Takes the answer to a command, which may come before its event. */
  onHead: (head: Manifest) => void;
}

const POLL_MS = 5000;

const SILENT = errorOf(0, "unreachable", "The service has gone silent.");

/** A stream may outlast its network without a sign. */
function useNetworkChanges(): number {
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    const leaving = new AbortController();
    for (const type of ["online", "offline"])
      addEventListener(type, () => setChanges((count) => count + 1), { signal: leaving.signal });
    return () => leaving.abort();
  }, []);
  return changes;
}

export function useLive(first: Manifest): Following {
  const { client } = useSession();
  const [live, setLive] = useState(() => liveOf(first));
  const [error, setError] = useState<Error | null>(null);
  const [isVisible, networkChanges, failure] = [useIsVisible(), useNetworkChanges(), useFailure()];
  const told = useRef(first.revision);
  const take = (event: CouncilEvent): void => setLive((last) => withEvent(last, event));
  const onHead = (data: Manifest): void => take({ type: "revision", data });
  const setDelays = (delays: Delays): void =>
    setLive((last) => ({ ...last, head: withDelays(last.head, delays) }));

  async function stream(signal: AbortSignal): Promise<void> {
    for await (const event of client.events(first.council_id, {
      after: told.current,
      ...tellingDelays(setLive),
      onSilence(isSilent) {
        setError(isSilent ? SILENT : null);
        // A new stream tells of those that go on, and not of one that ended unheard.
        if (!isSilent) setDelays({ stall: null, waiting: null });
      },
      signal,
    })) {
      if (event.type === "revision") told.current = event.data.revision;
      take(event);
    }
  }

  /** For a hidden tab, whose title must still be true. */
  async function poll(signal: AbortSignal): Promise<void> {
    for (let { head } = live; head.status !== "complete" && !head.archived;) {
      await sleep(POLL_MS, signal);
      head = await client.get(first.council_id, { signal });
      onHead(head);
      setDelays({ stall: head.stall ?? null, waiting: head.waiting ?? null });
    }
  }

  async function follow(signal: AbortSignal): Promise<void> {
    for (; ; await sleep(2000, signal)) {
      try {
        return await (isVisible ? stream : poll)(signal);
      } catch (cause) {
        signal.throwIfAborted();
        setError(failure(cause));
        if (hasCode(cause, "not_found", "unauthenticated")) return;
      }
    }
  }

  useEffect(() => {
    const leaving = new AbortController();
    follow(leaving.signal).catch(() => undefined);
    return () => leaving.abort();
  }, [isVisible, networkChanges]);

  return { live, error, onHead };
}
