import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/files.ts";
import { personas } from "../support/requests.ts";
import { voting } from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const POLICY = join(scratchFolder(), "policy.md");
writeFileSync(POLICY, "Customer data stays in the European Union.");

const RULE = "No data leaves the EU";
const house = {
  request: {
    protocol: "evidence",
    panel: { personas: personas(3) },
    constraints: [RULE],
    success_criteria: ["It is cheap"],
    evidence: [{ file: POLICY, label: "fact" }],
    models: { default: "mock:a" },
    budget: { max_model_calls: 8, max_tokens: 900_000 },
    require_approval: ["ruling"],
  },
  locked: [
    "protocol",
    "panel",
    "constraints",
    "evidence",
    "models",
    "budget.max_model_calls",
    "require_approval",
  ],
};
const roomy = { ...house, request: { ...house.request, budget: { max_model_calls: 30 } } };
const { convene, send, handle } = await useService({ config: { templates: { roomy, house } } });

const template = "house";
const pointers = ({ status, body }) => [
  status,
  ...(body.errors ?? []).map(({ pointer }) => pointer),
];

test("a caller adds to a locked list, tightens a locked limit and replaces the rest, and the record pins the template", async () => {
  const council = await convene({
    template,
    start: false,
    constraints: ["By March"],
    success_criteria: ["It is fast"],
    require_approval: [],
    budget: { max_model_calls: 7, max_tokens: 1_000_000 },
  });
  expect(council.created).toMatchObject({
    brief: { constraints: [RULE, "By March"], success_criteria: ["It is fast"] },
    require_approval: ["ruling"],
    budget: { max_model_calls: 7, max_tokens: 1_000_000 },
    template: {
      name: template,
      request: { constraints: [RULE] },
      locked: house.locked,
      standing: ["E1"],
    },
  });
  expect((await council.get("/evidence")).evidence).toMatchObject([
    { text: expect.stringContaining("European") },
    {},
    {},
  ]);
  const edited = await council.send("PATCH", "", { constraints: [], require_approval: ["panel"] });
  expect(edited.body).toMatchObject({
    brief: { constraints: [RULE] },
    require_approval: ["ruling", "panel"],
  });
});

test.each([
  ["/protocol", { protocol: "vote" }],
  ["/budget/max_model_calls", { budget: { max_model_calls: 9 } }],
  ["/models", { models: { default: "mock:b" } }],
  ["/models", { models: { fallback: ["rehearsal"] } }],
])("neither a create nor an edit can weaken %s", async (pointer, fields) => {
  const draft = await convene({ template, start: false });
  const answers = [
    await send("POST", "/v1/councils", { template, question: "Move?", ...fields }),
    await send("POST", "/v1/estimates", { template, question: "Move?", ...fields }),
    await draft.send("PATCH", "", { ...fields, ...(fields.protocol && { panel: {} }) }),
  ];
  for (const answer of answers)
    expect(pointers(answer), answer.body.detail).toEqual(expect.arrayContaining([422]));
  expect(pointers(answers[0])).toContain(pointer);
  expect(answers[0].body.detail).toContain("locked by the template house");
  expect((await draft.get()).revision).toBe(1);
});

test("nor can a resume, or a change of evidence", async () => {
  const council = await convene({ template, budget: { max_model_calls: 2 } });
  const { revision } = await council.rest();
  const {
    evidence: [standing, ...own],
  } = await council.get("/evidence");
  const answers = [
    await council.post("/resume", { budget: { max_model_calls: 9 } }),
    await council.post("/resume", {
      budget: { max_model_calls: 8 },
      models: { default: "mock:b" },
    }),
    await council.send("PUT", "/evidence", { evidence: own }),
    await council.send("PUT", "/evidence", {
      evidence: [{ ...standing, label: "disputed" }, ...own],
    }),
  ];
  expect(answers.map((answer) => pointers(answer).slice(0, 2))).toEqual([
    [422, "/budget/max_model_calls"],
    [422, "/models"],
    [422, "/evidence"],
    [422, "/evidence"],
  ]);
  expect((await council.get()).revision).toBe(revision);
  expect((await council.send("PUT", "/evidence", { evidence: [standing] })).status).toBe(200);
  const { exhaustion } = await council.command("/resume", { budget: { max_model_calls: 8 } });
  expect(exhaustion).toMatchObject({
    locked_by: template,
    message: expect.stringContaining("locks that limit"),
  });
});

test.each(["architecture-decision", "release-gate", "vendor-choice"])(
  "%s runs as it is shipped",
  async (name) => {
    const { body } = await send("POST", "/v1/councils", {
      template: name,
      question: name === "release-gate" ? undefined : "Which queue should we take?",
      evidence: [{ text: "The present queue lost no message last year." }],
    });
    const council = handle(body.council_id);
    const head = await council.rest();
    const end = head.ruling
      ? head
      : await council.command("/approvals/A1", { decision: "approve" });
    expect(end).toMatchObject({ status: "complete", template: { name } });
  },
);

test("a template that is not known, or has no question, is refused with the cause", async () => {
  expect(
    (await send("POST", "/v1/councils", { template: "huose", question: "Move?" })).body.detail,
  ).toMatch(/release-gate.*house/);
  expect((await send("POST", "/v1/councils", { template })).body.detail).toMatch(
    /question.*template has none/,
  );
  expect((await send("GET", "/v1/templates")).body.items.at(-1)).toMatchObject({
    name: template,
    locked: house.locked,
  });
});

test("a vote that is put again with no follows discloses those before it", async () => {
  const first = await convene({ protocol: "vote" }, voting("CON"));
  const { brief, evidence_pack_id } = await first.rest();
  const { evidence } = await first.get("/evidence");
  const again = async (fields) => {
    const request = { question: brief.question, protocol: "vote", evidence, ...fields };
    return handle((await send("POST", "/v1/councils", request)).body.council_id);
  };
  const second = await again({ question: ` ${brief.question.toUpperCase()}` });
  expect(await second.rest()).toMatchObject({
    evidence_pack_id,
    earlier_councils: [{ council_id: first.id, status: "complete", option: "reject" }],
  });
  const third = await again();
  expect((await third.rest()).earlier_councils).toHaveLength(2);
  expect(await third.get("/report")).toContain(
    "2 earlier councils had this same question and evidence",
  );
  expect((await (await again({ evidence: evidence.slice(1) })).rest()).earlier_councils).toEqual(
    [],
  );
});

test("a reopening keeps the template, and the panel and the budget that were given under it", async () => {
  const budget = { max_model_calls: 20, max_cost_usd: 0.5 };
  const first = await convene({ template: "roomy", budget, panel: { personas: personas(4) } });
  await first.rest();
  const head = await first.command("/approvals/A1", { decision: "approve" });
  const { body } = await first.post("/reopen", { start: false });
  expect(body).toMatchObject({
    template: { name: "roomy" },
    budget: head.budget,
    personas: head.personas,
  });
});

test("to supersede a decision without its template is for an approver", async () => {
  const first = await convene({ template });
  await first.rest();
  const { manifest_id: follows } = await first.command("/approvals/A1", { decision: "approve" });
  const [request, runner] = [
    { question: "Undo it?", follows, start: false },
    { "council-roles": "run" },
  ];
  const draft = handle((await send("POST", "/v1/councils", request, runner)).body.council_id);
  expect(
    (await send("POST", "/v1/councils", { ...request, supersedes: true }, runner)).status,
  ).toBe(403);
  expect((await draft.send("PATCH", "", { supersedes: true }, runner)).status).toBe(403);
  expect((await draft.send("PATCH", "", { supersedes: true })).status).toBe(200);
});
