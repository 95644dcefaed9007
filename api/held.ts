import { setMaxListeners } from "node:events";
import type { Server } from "node:http";
import type { Socket } from "node:net";
import type { FastifyReply } from "fastify";

/** Fires when a request that is held open must end: it is answered, its client has gone, the server closes, or its time is up. */
export function heldRequestSignal(
  reply: FastifyReply,
  closing: AbortSignal,
  mostMs?: number,
): AbortSignal {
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

/**
 * Browsers and fetch open connections ahead of need. Node takes one that has sent nothing for busy,
 * and a closing server would wait a minute for it.
 */
export function closeUnusedSockets(server: Server, closing: AbortSignal): void {
  const open = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    if (closing.aborted) return void socket.destroy();
    open.add(socket.once("close", () => open.delete(socket)));
  });
  closing.addEventListener("abort", () => {
    for (const socket of open) if (socket.bytesRead === 0) socket.destroy();
  });
}
