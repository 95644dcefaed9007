// One caller's flood, and everyone else.
import { expect, test } from "vitest";
import { Together } from "../../activities/together.ts";
import { gate } from "../support/model-server.ts";
import { smallRequest, withTag } from "../support/requests.ts";
import { PRICE, useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { send, handle, models, temporal } = await useService({
  temporal: true,
  providers: (base_url) => ({
    single: { base_url, price: PRICE, max_concurrent: 1 },
    crowded: { base_url, price: PRICE, max_concurrent: 1 },
  }),
});

async function convene(actor, model, script, fields) {
  const { tag, requests } = models.expect(script);
  const request = withTag(smallRequest({ models: { default: model }, ...fields }), tag);
  const { status, body } = await send("POST", "/v1/councils", request, { "council-actor": actor });
  expect(status, body.detail).toBe(201);
  return handle(body.council_id, requests);
}

const reasonOf = async (council) => (await council.get()).waiting?.reason;

test("callers take turns at a provider, however many turns one of them has queued", async () => {
  const [held, order] = [gate(), []];
  const as = (actor) =>
    convene(actor, "single:a", async () => {
      order.push(actor);
      await held.opened;
    });
  const councils = [];
  for (const actor of ["many", "many", "many", "one"]) {
    councils.push(await as(actor));
    await expectSoon(() => reasonOf(councils.at(-1))).toBe("max_concurrent");
  }
  held.open();
  await Promise.all(councils.map((one) => one.rest()));
  expect(order.slice(0, 4)).toEqual(["many", "one", "many", "one"]);
});

test("a flood waits to start while its own turns queue, says so, and holds up no other caller", async () => {
  const held = gate();
  const fields = { panel: { size: 7 }, protocol: "majority", budget: { max_model_calls: 7 } };
  const flooding = (count) =>
    Promise.all(
      Array.from({ length: count }, () => convene("flood", "crowded:a", () => held.opened, fields)),
    );
  const early = await flooding(15);
  for (const one of early) await expectSoon(() => reasonOf(one)).toBe("max_concurrent");
  const late = await flooding(8);
  for (const one of late) await expectSoon(() => reasonOf(one)).toBeDefined();
  const reasons = await Promise.all(late.map(reasonOf));
  const [jumper, last] = late.filter((_, at) => reasons[at] === "backlog").slice(-2);
  expect((await last.get()).notices.join()).toContain("Waiting its turn to start");

  expect((await (await convene("other", "mock:a")).rest()).status).toBe("complete");
  await expect(temporal.getHandle(last.id).describe()).rejects.toThrow(/not found/);
  expect((await jumper.post("/resume")).status).toBe(200);
  await expectSoon(() => reasonOf(jumper)).toBe("max_concurrent");

  held.open();
  const heads = await Promise.all([...early, ...late].map((one) => one.rest()));
  expect(heads.map(({ status }) => status)).toEqual(Array(23).fill("complete"));
});

test("a round's turns end together, but not one that fails or is stopped, nor another council's", async () => {
  const [together, held, stop, ended] = [new Together(), gate(), new AbortController(), []];
  const take = (id, name, work, { signal } = new AbortController()) =>
    together.take(id, signal, work).then(
      () => ended.push(name),
      () => ended.push(name),
    );
  const all = [take("a", "slow", () => held.opened), take("a", "quick", async () => undefined)];
  const stopped = take("a", "stopped", async () => undefined, stop);
  await take("a", "failed", () => Promise.reject(new Error("No")));
  await take("b", "other", async () => undefined);
  stop.abort();
  await stopped;
  expect(ended).toEqual(["failed", "other", "stopped"]);
  held.open();
  await Promise.all(all);
  expect(ended).toHaveLength(5);
});
