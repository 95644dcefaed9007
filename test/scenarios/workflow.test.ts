// Each protocol on the real workflow, by way of a stop and a resume.
import { expect, test } from "vitest";
import { personas } from "../support/requests.ts";
import { historyText, useService } from "../support/service.ts";

const { convene, temporal } = await useService({ temporal: true });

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
