import { expect, test } from "vitest";
import { hashOfKey } from "../../ledger/api-keys.ts";
import { readKeys } from "../../ledger/keys.ts";
import { verifyFile } from "../../ledger/bundle-file.ts";
import { readSettings } from "../../service/settings.ts";
import { clientOf } from "../support/client.ts";
import { folderWith } from "../support/files.ts";
import { forge } from "../support/forge.ts";
import { billed } from "../support/model-server.ts";
import { smallRequest } from "../support/requests.ts";
import { PRICE, useService } from "../support/service.ts";

const LIMIT = 0.06;
const workspaces = {
  legal: {
    providers: ["inside"],
    models: { default: "inside:a" },
    require_approval: ["ruling"],
    approvers: 2,
    budget_ceiling: { max_model_calls: 20 },
  },
  strict: {
    require_template: true,
    templates: { own: { request: { constraints: ["Be careful"] } }, "release-gate": "shared" },
  },
  thrifty: { monthly_limit_usd: LIMIT },
};
const holders = {
  ann: "legal",
  bob: "legal",
  cy: "strict",
  dee: "thrifty",
  eli: "thrifty",
  other: "default",
};
const { url, models, settings } = await useService({
  providers: (base_url) => ({ inside: { base_url, price: PRICE }, unpriced: { base_url } }),
  config: {
    workspaces,
    api_keys: Object.entries(holders).map(([name, workspace]) => ({
      name,
      workspace,
      roles: ["run", "approve"],
      sha256: hashOfKey(name),
    })),
  },
});
const as = (name) => clientOf(() => url, models, name);
const refusal = async (name, fields) =>
  (await as(name).send("POST", "/v1/councils", smallRequest(fields))).body.detail;

/** Until the test ends, as after a restart on another config file. */
function changeRules(name, rules, onTestFinished) {
  const held = settings.workspaceNamed(name).rules;
  const before = { ...held };
  Object.assign(held, rules);
  onTestFinished(() => void Object.assign(held, before));
}

test("no other provider sees a workspace's evidence, by a create, a resume or a rule that came later", async ({
  onTestFinished,
}) => {
  expect(await refusal("ann", { models: { fallback: ["mock:a"] } })).toContain(
    "lets only inside see its evidence",
  );
  expect(await refusal("ann", { budget: { max_model_calls: 21 } })).toContain("ceiling of 20");
  const stopped = await as("ann").convene({ budget: { max_model_calls: 2 } });
  expect((await stopped.rest()).models.default).toBe("inside:a");
  expect(
    (
      await stopped.post("/resume", {
        budget: { max_model_calls: 9 },
        models: { default: "mock:a" },
      })
    ).status,
  ).toBe(422);

  changeRules("legal", {}, onTestFinished);
  const running = await as("ann").convene(
    {},
    () => void (settings.workspaceNamed("legal").rules.providers = ["mock"]),
  );
  expect((await running.rest()).blocker.message).toContain("lets only mock see its evidence");
  expect(running.of("critique")).toEqual([]);
  expect((await running.post("/archive")).status).toBe(200);
});

test("an approval that always applies takes two different people, and a record that has one is faulty", async () => {
  const council = await as("ann").convene({ require_approval: [], start: false });
  await council.send("PATCH", "", { require_approval: [] });
  expect((await council.command("/start")).blocker.message).toContain(
    "It takes 2 people, and has 0",
  );
  const approve = (name) =>
    as(name).handle(council.id).post("/approvals/A1", { decision: "approve" });
  expect((await approve("ann")).body).toMatchObject({
    status: "blocked",
    approvals: [{ status: "pending", endorsed: [{ actor: "ann" }] }],
  });
  expect((await approve("ann")).body.detail).toContain("approved A1 already");
  expect(await council.get("/report")).toMatch(/Endorsed by ann/);
  const mayApprove = async (name) =>
    (await as(name).send("GET", `/v1/caller?council_id=${council.id}`)).body.may_approve;
  expect([await mayApprove("ann"), await mayApprove("bob")]).toEqual([false, true]);
  await approve("bob");
  expect((await council.rest()).status).toBe("complete");
  expect(await council.get("/report")).toMatch(/Approved by ann[^]*Approved by bob/);

  const { secret, did } = readKeys(settings.keyFile);
  const twice = forge((await council.send("GET", "/bundle")).bytes, secret, {
    approval: ({ decided }) => decided && (decided.actor = "ann"),
    manifest: (manifest, { get, put }) =>
      (manifest.cause = put({
        ...get(manifest.cause),
        actor: get(manifest.cause).actor.replace("bob", "ann"),
      })),
  });
  const { findings } = await verifyFile(`${folderWith({ "a.car": twice })}/a.car`, { keys: [did] });
  expect(findings[0]).toMatchObject({
    finding: "approval_mismatch",
    detail: expect.stringContaining("too few approvers"),
  });
});

test("a draft from before a rule cannot start without it", async ({ onTestFinished }) => {
  const draft = await as("ann").convene({ start: false });
  changeRules("legal", { approvers: 3 }, onTestFinished);
  expect((await draft.post("/start")).body.detail).toContain("Edit the draft");
  await draft.send("PATCH", "", {});
  expect((await draft.command("/start")).approvers).toBe(3);
});

test("a workspace has its own templates, and may require one", async () => {
  const names = async (name) =>
    (await as(name).send("GET", "/v1/templates")).body.items.map((one) => one.name);
  expect(await names("cy")).toEqual(["own", "release-gate"]);
  expect(await names("other")).not.toContain("own");
  expect(await refusal("cy")).toMatch(
    /template.*required in the workspace strict.*own, release-gate/,
  );
  expect(await refusal("other", { template: "own" })).toContain("is not one of the templates");
  expect(
    (await as("cy").convene({ template: "own", start: false })).created.brief.constraints,
  ).toEqual(["Be careful"]);
});

test("parallel councils never pass the monthly limit, say why they stop, and go on once it is raised", async ({
  onTestFinished,
}) => {
  expect(await refusal("dee", { models: { default: "unpriced:x" } })).toContain(
    "cannot be held to the monthly limit",
  );
  const councils = await Promise.all(
    ["dee", "dee", "eli", "eli", "eli"].map((name) => as(name).convene()),
  );
  const heads = await Promise.all(councils.map((council) => council.rest()));
  const spent = () => billed(councils.flatMap(({ requests }) => requests)).cost_usd;
  const stopped = heads.filter(({ status }) => status !== "complete");
  expect(stopped.length).toBeGreaterThan(0);
  for (const { blocker, next } of stopped) {
    expect(blocker).toMatchObject({
      kind: "spending_limit",
      message: expect.stringContaining("workspaces.thrifty.monthly_limit_usd"),
    });
    expect(next).toMatchObject([{ body: {} }]);
  }
  expect([spent() > LIMIT / 2, spent() <= LIMIT]).toEqual([true, true]);
  expect((await (await as("other").convene()).rest()).status).toBe("complete");

  changeRules("thrifty", { monthlyMicros: 1e6 }, onTestFinished);
  for (const council of councils)
    if ((await council.get()).blocker) await council.command("/resume");
  expect(councils.map(({ requests }) => requests.length)).toEqual([7, 7, 7, 7, 7]);
  const [month] = (await as("dee").send("GET", "/v1/spend")).body.months;
  expect(month).toMatchObject({
    cost_usd: spent(),
    by_model: [{ name: "mock:a", model_calls: 35 }],
    by_person: [
      { name: "eli", model_calls: 21 },
      { name: "dee", model_calls: 14 },
    ],
  });
});

test.each([
  ["workspaces: { Legal: {} }", /lower-case/],
  ["workspaces: { legal: { providers: [azure] } }", /legal: there is no provider named azure/],
  [
    "workspaces: { legal: { providers: [rehearsal] } }",
    /legal: its default model cannot be used.*models.default/,
  ],
  ["workspaces: { legal: { monthly_limit: 5 } }", /legal.monthly_limit: unknown field/],
  ["workspaces: { legal: { templates: { gate: shared } } }", /no shared template/],
  [
    "oidc: { issuer: 'http://id.example', client_id: c, groups: {} }",
    /oidc.issuer: must be an https/,
  ],
  ["oidc: { issuer: 'https://id.example', client_id: c, groups: {} }", /needs COUNCIL_PUBLIC_URL/],
])("%s is refused at start-up with the cause", (config, cause) => {
  expect(() =>
    readSettings({ COUNCIL_CONFIG: `${folderWith({ "c.yaml": config })}/c.yaml` }),
  ).toThrow(cause);
});
