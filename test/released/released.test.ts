// `MAKE_RELEASED=2` writes the files of release 2, unless they are there. The other tests read every release's.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import { Worker } from "@temporalio/worker";
import { expect, test } from "vitest";
import { readKeys } from "../../ledger/keys.ts";
import { installRuntime } from "../../worker/worker.ts";
import { council as run } from "../support/command.ts";
import { docx } from "../support/documents.ts";
import { scratchFolder } from "../support/files.ts";
import { haystack } from "../support/haystack.ts";
import { gate } from "../support/model-server.ts";
import { expectOpensWhole, finish, released, RELEASES, unpacked } from "../support/released.ts";
import { PRICE, useService } from "../support/service.ts";

const on = (kind, fields) => (call, reply) => call.kind === kind && reply.answer(fields);
const VOTES = { skeptic: "PRO", pragmatist: "CON", critic: "ABSTAIN" };
const stopped = { budget: { max_model_calls: 2 } };

/** Each protocol to its end, by way of a stop and an approval; and each state in which a council waits. */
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
  archived: [{ start: false }],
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
  "blocked paused": [{}],
};

async function pauseInFlight(council, held) {
  await expect.poll(() => council.requests.length).toBe(3);
  await council.post("/pause");
  held.open();
  await expect.poll(async () => (await council.get()).spend.model_calls).toBe(3);
}

const maker =
  process.env.MAKE_RELEASED &&
  (await useService({
    temporal: true,
    config: { models: { default: "a" }, providers: {} },
    env: (url) => ({ OPENAI_BASE_URL: url, COUNCIL_MODEL_PRICE: `${PRICE.input},${PRICE.output}` }),
  }));

test.runIf(maker)("the files are made", async () => {
  const { convene, temporal, settings, variables } = maker;
  mkdirSync(released("", process.env.MAKE_RELEASED));
  const keep = (name, bytes) =>
    writeFileSync(released(`${name}.gz`, process.env.MAKE_RELEASED), gzipSync(bytes, { level: 9 }));
  const [heads, histories] = [{}, {}];
  for (const [name, [fields, script]] of Object.entries(CASES)) {
    const held = gate();
    const council = await convene(fields, name === "blocked paused" ? () => held.opened : script);
    if (name === "blocked paused") await pauseInFlight(council, held);
    if (name === "archived") await council.post("/archive");
    const head = await (name.startsWith("complete") ? finish(council) : council.rest());
    expect([
      head.status,
      head.blocker?.kind,
      head.archived && "archived",
      head.protocol,
      "look-ups",
    ]).toEqual(expect.arrayContaining(name.split(" ")));
    const workflow = temporal.getHandle(council.id);
    await expect
      .poll(async () => (await workflow.fetchHistory()).events.at(-1))
      .toSatisfy(
        (last) =>
          last.markerRecordedEventAttributes || last.workflowExecutionCompletedEventAttributes,
      );
    const history = JSON.parse(historyToJSON(await workflow.fetchHistory()), (field, value) =>
      field === "identity" ? "council" : value,
    );
    [heads[name], histories[name]] = [head, history];
    if (name === "complete evidence")
      keep("council.car", (await council.send("GET", "/bundle")).bytes);
  }
  const backup = join(scratchFolder(), "ledger.db");
  expect((await run(["backup", backup], variables).ended).code).toBe(0);
  keep("ledger.db", readFileSync(backup));
  keep("heads.json", JSON.stringify({ did: readKeys(settings.keyFile).did, heads }));
  keep("histories.json", JSON.stringify(histories));
});

test.each(RELEASES)(
  "release %s: the history of each protocol and each resting state replays",
  async (release) => {
    installRuntime({ error() {} });
    const workflowBundle = { codePath: createRequire(import.meta.url).resolve("#workflow-bundle") };
    const histories = Object.entries(JSON.parse(unpacked("histories.json", release))).map(
      ([workflowId, history]) => ({ workflowId, history }),
    );
    const results = {};
    for await (const { workflowId, error } of Worker.runReplayHistories(
      { workflowBundle },
      histories,
    ))
      results[workflowId] = error?.message ?? "replays";
    expect(results).toEqual(
      Object.fromEntries(Object.keys(CASES).map((name) => [name, "replays"])),
    );
  },
);

test.each(RELEASES)(
  "release %s: the store opens whole, and each of its councils goes on with nothing paid twice",
  (release) => expectOpensWhole({ release }),
);

test.each(RELEASES)("release %s: the bundle is sound", async (release) => {
  const file = join(scratchFolder(), "council.car");
  writeFileSync(file, unpacked("council.car", release));
  const { did, heads } = JSON.parse(unpacked("heads.json", release));
  const { code } = await run([
    "verify",
    file,
    "--key",
    did,
    "--head",
    heads["complete evidence"].manifest_id,
  ]).ended;
  expect(code).toBe(0);
});
