// The bench's model server. It has a process of its own, as any provider does, so that the
// service's work does not hold up its clock.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { serveChat, type ChatRequest } from "../activities/chat-server.ts";
import { rehearse } from "../activities/rehearsal/model.ts";

const [callMs = "0", unanswered = ""] = process.argv.slice(2);

const received: ChatRequest[] = [];
const server = await serveChat(async (request, hungUp) => {
  received.push(request);
  if (request.messages[1]?.content.includes(unanswered)) await once(hungUp, "abort");
  const [, reply] = await Promise.all([
    sleep(Number(callMs)),
    Promise.resolve(request).then(rehearse),
  ]);
  return reply;
}, 0);

// Any message asks for the requests since the last one.
process.on("message", () => process.send?.(received.splice(0)));
process.on("disconnect", () => void server.close());
process.send?.(server.url);
