import { setMaxListeners } from "node:events";
import type { FastifyReply } from "fastify";

/** Fires when a request that is held open must end: it is answered, its client has gone, the server closes, or its time is up. */
export function whileHeld(reply: FastifyReply, closing: AbortSignal, mostMs?: number): AbortSignal {
  const over = new AbortController();
  const timer = mostMs === undefined ? undefined : setTimeout(end, mostMs);
  function end(): void {
    clearTimeout(timer);
    closing.removeEventListener("abort", end);
    over.abort();
  }
  setMaxListeners(0, closing);
  closing.addEventListener("abort", end);
  reply.raw.once("close", end);
  if (closing.aborted || reply.raw.destroyed) end();
  return over.signal;
}
