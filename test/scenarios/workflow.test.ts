// Each protocol on the real workflow, by way of a stop and a resume.
import { expect, test } from "vitest";
import { readSettings } from "../../service/settings.ts";
import { personas } from "../support/requests.ts";
import { historyText, useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { convene, temporal } = await useService({
  temporal: true,
  env: { COUNCIL_HEARTBEAT_SECONDS: "60" },
});

test.concurrent.each([
  { protocol: "evidence", panel: { personas: personas(3) } },
  { protocol: "evidence", panel: undefined, options: undefined },
  { protocol: "panel" },
  { protocol: "panel", panel: { mode: "single" } },
  { protocol: "panel", panel: { mode: "local_cross_exam" } },
  { protocol: "vote" },
  { protocol: "four-voice" },
])("%j runs each turn as an activity, and puts no one's words in Temporal", async (fields) => {
  const council = await convene({
    ...fields,
    reference: "TICKET-77",
    budget: { max_model_calls: 0 },
  });
  await council.rest();
  const head = await council.command("/resume", {
    budget: { max_model_calls: 20 },
    note: "Worth it.",
  });
  expect(head.status).toBe("complete");
  const workflow = temporal.getHandle(council.id);
  await workflow.result();

  const { events } = await workflow.fetchHistory();
  expect(events.filter((event) => event.activityTaskScheduledEventAttributes)).toHaveLength(
    council.requests.length,
  );
  const history = await historyText(temporal, council.id);
  for (const { turn } of await council.calls()) expect(history).toContain(turn);
  expect(history).not.toMatch(/database|TICKET|Worth it|Expert in|Rehearsal|cluster|Upgrade/);
});

test("a five-seat council is eighteen of Temporal Cloud's actions, and its heartbeats are a minute apart", async () => {
  const { timings } = readSettings({ TEMPORAL_ADDRESS: "team.a1b2c.tmprl.cloud:7233" });
  expect(timings.heartbeatMs).toBe(60_000);

  const workflow = temporal.getHandle((await convene({ panel: undefined })).id);
  await expectSoon(() => workflow.result().then(() => true)).toBe(true);
  const { events } = await workflow.fetchHistory();
  const turns = events.flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
  const advances = events.filter((event) => event.markerRecordedEventAttributes);
  expect(1 + turns.length + advances.length).toBe(18);
  expect(new Set(turns.map(({ heartbeatTimeout }) => Number(heartbeatTimeout.seconds)))).toEqual(
    new Set([120]),
  );
});
