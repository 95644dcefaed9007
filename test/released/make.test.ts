// `MAKE_RELEASED=3` writes the files of release 3, unless they are there.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import { expect, test } from "vitest";
import { readKeys } from "../../ledger/keys.ts";
import { council as run } from "../support/command.ts";
import { docx } from "../support/documents.ts";
import { scratchFolder } from "../support/files.ts";
import { haystack } from "../support/haystack.ts";
import { gate } from "../support/model-server.ts";
import { BUNDLES, finish, released, smallProvider, WORKSPACES } from "../support/released.ts";
import { EVIDENCE, smallRequest, withTag } from "../support/requests.ts";
import { PRICE, useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const RELEASE = process.env.MAKE_RELEASED;

const on = (kind, fields) => (call, reply) => call.kind === kind && reply.answer(fields);
const VOTES = { skeptic: "PRO", pragmatist: "CON", critic: "ABSTAIN" };
const COMMENT = { text: "Has anyone asked the support team?" };
const stopped = { budget: { max_model_calls: 2 } };

async function pauseInFlight(council, held) {
  await expectSoon(() => council.requests.length).toBe(3);
  await council.post("/pause");
  held.open();
  await expectSoon(async () => (await council.get()).spend.model_calls).toBe(3);
}

async function commentLate(council, held) {
  await expectSoon(() => council.of("synthesis").length).toBe(1);
  await council.post("/comments", COMMENT);
  held.open();
}

const afterRuling =
  (...commands) =>
  async (council) => {
    await finish(council);
    for (const [path, body] of commands)
      expect((await council.post(path, body)).status).toBeLessThan(300);
  };

/**
 * Each protocol to its end, by way of a stop and an approval; each state in which a council waits; and each part of the format.
 * A case is a request, a script for its model, and what people then do. Its name says how it ends.
 */
const CASES = {
  ...Object.fromEntries(
    [
      ...["evidence", "panel", "vote", "four-voice"].map((protocol) => ({ protocol })),
      { protocol: "majority", panel: { size: 3 }, options: ["Yes", "No"] },
    ].flatMap((fields) => [
      [`complete ${fields.protocol}`, [{ ...fields, require_approval: ["ruling"], ...stopped }]],
      [`exhausted ${fields.protocol}`, [{ ...fields, ...stopped }]],
    ]),
  ),
  "exhausted look-ups": [
    { evidence: [{ text: haystack(700_000, "A fact.").text }], budget: { max_tool_calls: 1 } },
  ],
  draft: [{ start: false, files: { "plan.docx": docx([{ heading: "Plan" }, "Move in spring."]) } }],
  archived: [{ start: false }, undefined, (council) => council.post("/archive")],
  "blocked approval": [{ require_approval: ["ruling"] }],
  "blocked clarification": [
    { protocol: "four-voice" },
    on("framing", { next_step: "ask", clarification: { why: "too_vague", question: "Where to?" } }),
  ],
  "blocked missing_evidence": [{}, on("synthesis", { next_step: "ask_for_evidence" })],
  "blocked deadlock": [
    { protocol: "vote" },
    (call, reply) => reply.answer({ vote: VOTES[call.seat] }),
  ],
  "blocked provider": [{}, (_, reply) => reply.send(401, {})],
  "blocked invalid_reply": [{}, (_, reply) => reply.say("No.")],
  "blocked paused": [{}, (_call, _reply, held) => held.opened, pauseInFlight],
  "blocked unanswered": [
    {},
    ({ kind }, _, held) => kind === "synthesis" && held.opened,
    commentLate,
  ],
  "exhausted in reading": [
    { evidence: [{ text: haystack(700_000, "A fact.").text }], reading: "whole", ...stopped },
  ],
  "exhausted in a small model's reading": [
    {
      evidence: [{ text: haystack(150_000, "A fact.").text }],
      models: { default: "tiny:a" },
      reading: "whole",
      ...stopped,
    },
  ],
  "exhausted in another workspace": [{ workspace: "legal", ...stopped }],
  "complete with checks and a comment": [
    { use_checker: true, start: false },
    undefined,
    (council) => council.post("/comments", COMMENT).then(() => council.post("/start")),
  ],
  "complete from a template": [{ template: "architecture-decision" }],
  "complete with an annex": [
    {},
    undefined,
    afterRuling(
      ["/annex", { kind: "outcome", result: "right" }],
      ["/annex", { kind: "review", review_at: "2099-01-01" }],
    ),
  ],
  "complete with an erasure": [
    { evidence: [...EVIDENCE, { text: "The offer is 81,400 a year.", sealed: true }] },
    undefined,
    afterRuling(["/erasures", { item: "E3", reason: "On request" }]),
  ],
};

const maker =
  RELEASE &&
  (await useService({
    temporal: true,
    providers: (url) => ({ mock: undefined, ...smallProvider(url) }),
    config: { models: { default: "a" }, workspaces: WORKSPACES },
    env: (url) => ({ OPENAI_BASE_URL: url, COUNCIL_MODEL_PRICE: `${PRICE.input},${PRICE.output}` }),
  }));

async function convene({ workspace, ...fields }, script) {
  if (!workspace) return maker.convene(fields, script);
  const request = withTag(smallRequest(fields), maker.models.expect(script).tag);
  const { body } = await maker.send("POST", `/v1/councils?workspace=${workspace}`, request);
  return maker.handle(body.council_id);
}

/** Once it waits or has ended, and without the name of the machine. */
async function historyOf(id) {
  const workflow = maker.temporal.getHandle(id);
  const lastEvent = async () => (await workflow.fetchHistory()).events.at(-1);
  await expectSoon(lastEvent).toSatisfy(
    (last) =>
      last.markerRecordedEventAttributes ||
      last.timerStartedEventAttributes ||
      last.workflowExecutionCompletedEventAttributes,
  );
  return JSON.parse(historyToJSON(await workflow.fetchHistory()), (field, value) =>
    field === "identity" || /^\d+@/.test(typeof value === "string" ? value : "")
      ? "council"
      : value,
  );
}

test.runIf(maker)("the files are made", { timeout: 900_000 }, async () => {
  const { settings, variables, send } = maker;
  mkdirSync(released("", RELEASE));
  const keep = (name, bytes) =>
    writeFileSync(released(`${name}.gz`, RELEASE), gzipSync(bytes, { level: 9 }));
  const [heads, histories] = [{}, {}];
  for (const [name, [fields, script, act]] of Object.entries(CASES)) {
    const held = gate();
    const council = await convene(fields, (call, reply) => script?.(call, reply, held));
    await act?.(council, held);
    const { revision } = await (name.startsWith("complete") ? finish(council) : council.rest());
    const head = await council.get(`/revisions/${revision}`);
    expect(head.archived ? "archived" : head.status).toBe(name.split(" ")[0]);
    expect(head.blocker?.kind).toBe(/^blocked (.*)/.exec(name)?.[1]);
    [heads[name], histories[name]] = [head, await historyOf(council.id)];
  }
  histories.review = await historyOf(`review-${heads["complete with an annex"].council_id}`);
  for (const [file, { of, query = "" }] of Object.entries(BUNDLES))
    keep(file, (await send("GET", `/v1/councils/${heads[of].council_id}/bundle${query}`)).bytes);
  keep("checkpoint", (await run(["checkpoint", "--entries"], variables).ended).stdout);
  const backup = join(scratchFolder(), "ledger.db");
  expect((await run(["backup", backup], variables).ended).code).toBe(0);
  keep("ledger.db", readFileSync(backup));
  keep("heads.json", JSON.stringify({ did: readKeys(settings.keyFile).did, heads }));
  keep("histories.json", JSON.stringify(histories));
});
