import { useEffect, useRef, useState } from "preact/hooks";
import { liveOf, tellingDelays, withEvent, type Live } from "../../client/shown/live.ts";
import { hasCode, sleep } from "../../client/transport.ts";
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

export function useLive(first: Manifest): Following {
  const { client } = useSession();
  const [live, setLive] = useState(() => liveOf(first));
  const [error, setError] = useState<Error | null>(null);
  const [isVisible, failure] = [useIsVisible(), useFailure()];
  const told = useRef(first.revision);
  const take = (event: CouncilEvent): void => setLive((last) => withEvent(last, event));

  async function follow(signal: AbortSignal): Promise<void> {
    for (let isLost = false; ; await sleep(2000, signal)) {
      try {
        // A council at rest sends nothing, so only an answer shows that the service is back.
        if (isLost) await client.caller({ signal });
        setError(null);
        for await (const event of client.events(first.council_id, {
          after: told.current,
          ...tellingDelays(setLive),
          signal,
        })) {
          if (event.type === "revision") told.current = event.data.revision;
          take(event);
        }
        return;
      } catch (cause) {
        signal.throwIfAborted();
        isLost = true;
        setError(failure(cause));
        if (hasCode(cause, "not_found", "unauthenticated")) return;
      }
    }
  }

  useEffect(() => {
    const leaving = new AbortController();
    if (isVisible) follow(leaving.signal).catch(() => undefined);
    return () => leaving.abort();
  }, [isVisible]);

  return { live, error, onHead: (data) => take({ type: "revision", data }) };
}
