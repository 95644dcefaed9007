// Server-sent events over fetch, since EventSource cannot send an API key.
import { createParser } from "eventsource-parser";
import { sleep, type Transport } from "./transport.ts";
import type { CouncilEvent } from "./types.ts";

/** The service sends something every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 45_000;

const TYPES = ["revision", "seat", "spend", "stall"];

/** Ends, and does not throw, when the connection does. */
async function* eventsIn(body: ReadableStream<Uint8Array>): AsyncGenerator<CouncilEvent> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  const hangUp = (): Promise<void> => reader.cancel().catch(() => undefined);
  const parsed: CouncilEvent[] = [];
  const parser = createParser({
    onEvent({ event: type = "", data }) {
      if (TYPES.includes(type)) parsed.push({ type, data: JSON.parse(data) } as CouncilEvent);
    },
  });
  try {
    for (;;) {
      const timer = setTimeout(() => void hangUp(), SILENCE_MS);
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

export async function* follow(
  transport: Transport,
  path: string,
  from: number,
  signal?: AbortSignal,
): AsyncGenerator<CouncilEvent> {
  for (let after = from; ; await sleep(500, signal)) {
    const { status, body } = await transport.open(path, { query: { after }, signal });
    if (status === 204 || !body) return;
    for await (const event of eventsIn(body)) {
      yield event;
      if (event.type !== "revision") continue;
      if (event.data.status === "complete" || event.data.archived) return;
      after = event.data.revision;
    }
  }
}
