import { setTimeout as sleep } from "node:timers/promises";
import { serveChat, type ChatServer } from "../chat-server.ts";
import { rehearse } from "./model.ts";

export function serveRehearsal({
  port,
  delayMs = 0,
}: {
  port: number;
  delayMs?: number;
}): Promise<ChatServer> {
  return serveChat(async (request, signal) => {
    const delay = delayMs > 0 ? sleep(delayMs, undefined, { signal }) : null;
    const [reply] = await Promise.all([Promise.resolve(request).then(rehearse), delay]);
    return reply;
  }, port);
}
