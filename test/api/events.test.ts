import { expect, onTestFinished, test } from "vitest";
import { gate } from "../support/model-server.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { convene, start } = await useService({ temporal: true });

// It shares nothing with the service that does the work but the database.
const other = await start("api");

async function follow(url, { id }, headers) {
  const leave = new AbortController();
  onTestFinished(() => leave.abort());
  const response = await fetch(`${url}/v1/councils/${id}/events`, {
    headers,
    signal: leave.signal,
  });
  const events = [];
  async function read() {
    let text = "";
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const blocks = (text + chunk).split("\n\n");
      text = blocks.pop();
      for (const block of blocks) {
        const [, type, number, data] =
          /^event: (.*)\n(?:id: (.*)\n)?data: ([^\n]*)$/.exec(block) ?? [];
        if (type) events.push({ type, id: number, ...JSON.parse(data) });
      }
    }
  }
  const of = (type) => events.filter((event) => event.type === type);
  return {
    status: response.status,
    events,
    of,
    ended: read().then(
      () => true,
      () => false,
    ),
  };
}

test("another API process tells each seat's progress and each revision, through a rest, to the end", async () => {
  const held = gate();
  const council = await convene(
    { start: false, require_approval: ["ruling"] },
    async (call, reply) => {
      if (call.seat !== "cost" || call.kind !== "analysis") return;
      await held.opened;
      if (call.try === 1) reply.say("No.\n\nevent: revision");
    },
  );
  const { of, events, ended } = await follow(other.url, council);
  await council.post("/start");
  const states = () =>
    Object.fromEntries(of("seat").map(({ persona_id, state }) => [persona_id, state]));
  await expectSoon(states).toEqual({ S1: "working", S2: "answered", S3: "answered" });
  await expectSoon(() => of("spend").at(-1).model_calls).toBe(2);
  expect(of("seat").findLast(({ persona_id }) => persona_id === "S2").submission).toHaveProperty(
    "rationale",
  );

  held.open();
  await council.rest();
  await council.post("/approvals/A1", { decision: "approve" });
  expect(await ended).toBe(true);
  expect(of("revision").map(({ id, manifest_id }) => [Number(id), manifest_id])).toEqual(
    (await council.revisions()).map(({ revision, manifest_id }) => [revision, manifest_id]),
  );
  const settled = of("seat").filter(({ state }) => state !== "working");
  expect(settled.filter(({ state }) => state === "answered")).toHaveLength(7);
  expect(settled.filter(({ state }) => state === "failed")).toMatchObject([
    { will_retry: true, persona_id: "S1", outcome: "invalid" },
  ]);
  expect(events.at(-1).status).toBe("complete");
});

test("Last-Event-ID goes on after that revision, and at the end tells a client to stop", async () => {
  const council = await convene();
  const { revision } = await council.rest();
  const late = await follow(other.url, council, { "last-event-id": String(revision - 1) });
  await late.ended;
  expect(late.events).toMatchObject([
    { type: "seat", persona_id: "controller" },
    { type: "revision", revision },
  ]);
  expect((await follow(other.url, council, { "last-event-id": String(revision) })).status).toBe(
    204,
  );
  expect((await follow(other.url, { id: "absent" })).status).toBe(404);
});

test("each of many streams is told every revision and every answer once, wherever it joined", async () => {
  const held = gate();
  const council = await convene({}, ({ kind }) => kind === "critique" && held.opened);
  const joining = () => Promise.all(Array.from({ length: 15 }, () => follow(other.url, council)));
  const early = await joining();
  await expectSoon(() => council.of("critique").length).toBeGreaterThan(0);
  const streams = [...early, ...(await joining())];
  held.open();
  const revisions = (await council.rest().then(council.revisions)).map((one) => one.manifest_id);
  for (const { ended, of } of streams) {
    expect(await ended).toBe(true);
    expect(of("revision").map((one) => one.manifest_id)).toEqual(revisions);
    expect(of("seat").filter(({ state }) => state === "answered")).toHaveLength(7);
  }
});

test("an API that stops ends its streams", async () => {
  const leaving = await start("api");
  const { ended, events } = await follow(leaving.url, await convene({ start: false }));
  await expectSoon(() => events.length).toBe(1);
  await leaving.stop();
  expect(await ended).toBe(true);
});
