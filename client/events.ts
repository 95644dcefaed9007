// Server-sent events over fetch, since EventSource cannot send an API key.
import { createParser } from "eventsource-parser";
import { sleep, type CallOptions, type Transport } from "./transport.ts";
import type { CheckEvent, CouncilEvent, Stall, Waiting } from "./types.ts";

/** The service sends something every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 20_000;

const TYPES = ["revision", "seat", "check", "spend", "stall", "waiting"];

type WireEvent =
  | CouncilEvent
  | { type: "check"; data: CheckEvent }
  | { type: "stall"; data: { stall: Stall } }
  | { type: "waiting"; data: { waiting: Waiting } };

export interface EventOptions extends CallOptions {
  /** The last revision that you have. */
  after?: number;
  /** Told when a stall begins, and with null when it ends. A revision ends it too. */
  onStall?: (stall: Stall) => void;
  /** The same for a wait before a request, and whenever its reason or its end changes. */
  onWaiting?: (waiting: Waiting) => void;
  /** Told when the connection has gone silent, and when the service is heard from on a new one. */
  onSilence?: (isSilent: boolean) => void;
  /** Told of each call of the checker, as it ends. */
  onCheck?: (check: CheckEvent) => void;
}

/** Ends, and does not throw, when the connection does. */
async function* eventsIn(
  body: ReadableStream<Uint8Array>,
  onSilence?: () => void,
): AsyncGenerator<WireEvent> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  const hangUp = (): Promise<void> => reader.cancel().catch(() => undefined);
  const parsed: WireEvent[] = [];
  const parser = createParser({
    onEvent({ event: type = "", data }) {
      if (TYPES.includes(type)) parsed.push({ type, data: JSON.parse(data) } as WireEvent);
    },
  });
  try {
    for (;;) {
      const timer = setTimeout(() => void hangUp().then(onSilence), SILENCE_MS);
      const chunk = await reader.read().catch(() => null);
      clearTimeout(timer);
      if (!chunk || chunk.done) return;
      parser.feed(decoder.decode(chunk.value, { stream: true }));
      yield* parsed.splice(0);
    }
  } finally {
    await hangUp();
  }
}

/** Null if the service neither answers nor refuses. */
async function openStream(
  transport: Transport,
  path: string,
  after: number,
  signal?: AbortSignal,
): Promise<Response | null> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_MS);
  try {
    const either = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
    return await transport.open(path, { query: { after }, signal: either });
  } catch (error) {
    if (silence.signal.aborted) return null;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export async function* follow(
  transport: Transport,
  path: string,
  { after: from = 0, signal, onStall, onWaiting, onCheck, onSilence }: EventOptions,
): AsyncGenerator<CouncilEvent> {
  for (let after = from; ; await sleep(500, signal)) {
    const opened = await openStream(transport, path, after, signal);
    onSilence?.(!opened);
    if (!opened) continue;
    const { status, body } = opened;
    if (status === 204 || !body) return;
    for await (const event of eventsIn(body, () => onSilence?.(true))) {
      if (event.type === "stall") onStall?.(event.data.stall);
      else if (event.type === "waiting") onWaiting?.(event.data.waiting);
      else if (event.type === "check") onCheck?.(event.data);
      else yield event;
      if (event.type !== "revision") continue;
      if (event.data.status === "complete" || event.data.archived) return;
      after = event.data.revision;
    }
  }
}
