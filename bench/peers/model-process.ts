// The model server that every contender calls. It has a process of its own, as any provider does.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { chatRequestOf, completionOf } from "../../activities/chat-server.ts";
import { rehearse } from "../../activities/rehearsal/model.ts";
import { hash } from "../../core/base/seeded.ts";
import type { Behaviour, Tally } from "./model.ts";

let behaviour: Behaviour = {};
let tally: Tally = { answered: 0, failed: 0, bodies: [] };
let recent: number[] = [];

async function answer(body: string): Promise<[number, object]> {
  const { callMs = 0, failShare = 0, perSecond = Infinity, keep, ringAt } = behaviour;
  if (keep) tally.bodies.push(body);
  if (hash(`request ${tally.answered + tally.failed}`) / 2 ** 32 < failShare) {
    tally.failed++;
    return [503, { error: { message: "The model is overloaded." } }];
  }
  recent = recent.filter((at) => at > Date.now() - 1000);
  if (recent.length >= perSecond) {
    tally.failed++;
    return [429, { error: { message: "Rate limit reached." } }];
  }
  if (perSecond < Infinity) recent.push(Date.now());
  if (++tally.answered === ringAt) process.send?.("ring");
  const latency = callMs > 0 && sleep(callMs, undefined, { ref: false });
  const reply = completionOf(rehearse(chatRequestOf(JSON.parse(body))));
  await latency;
  return [200, reply];
}

const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  void text(request)
    .then(answer)
    .then(
      ([status, body]) =>
        response
          .writeHead(status, {
            "content-type": "application/json",
            ...(status === 429 && { "retry-after": "1" }),
          })
          .end(JSON.stringify(body)),
      () => response.destroy(),
    );
});
await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");

process.on("message", (next: Behaviour) => {
  process.send?.(tally);
  [behaviour, tally] = [next, { answered: 0, failed: 0, bodies: [] }];
});
process.on("disconnect", () => process.exit());
process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
