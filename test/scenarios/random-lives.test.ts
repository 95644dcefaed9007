// Councils under random budgets, faults and commands. The model server keeps its own books.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { expectSoundChain } from "../support/chain.ts";
import { billed } from "../support/model-server.ts";
import { useService } from "../support/service.ts";

const SEED = Number(process.env.SEED ?? 20_261);

const { convene } = await useService({ temporal: true });

const FAULTS = {
  none: () => undefined,
  slow: () => sleep(40),
  busy: (reply) => reply.send(429, { error: { message: "Busy" } }),
  dropped: (reply) => reply.response.destroy(),
  unpaid: (reply) => reply.send(402, { error: { message: "No credit" } }),
  prose: (reply) => reply.say("I would rather not."),
  wordy: (reply) => reply.answer({ rationale: "word ".repeat(360) }),
  abstains: (reply) => reply.answer({ vote: "ABSTAIN" }),
  cut: (reply) => reply.edited((choice) => (choice.finish_reason = "length")),
  unmetered(reply, call) {
    const { usage, ...unreported } = reply.completion();
    reply.send(200, unreported);
    call.usage = usage;
  },
};

const budgets = fc.record(
  {
    max_model_calls: fc.nat(14),
    max_tokens: fc.nat(40).map((thousands) => thousands * 1000),
    max_cost_usd: fc.nat(40).map((thousandths) => thousandths / 1000),
    max_rounds: fc.nat(3),
  },
  { requiredKeys: [] },
);

const commands = fc.oneof(
  fc.constantFrom(
    ["POST", "/start", {}],
    ["POST", "/pause", {}],
    ["POST", "/resume", {}],
    ["POST", "/resume", { answer: "Try again." }],
    ["POST", "/resume", { accept_risk: true, note: "Time is short." }],
    ["POST", "/approvals/A1", { decision: "approve" }],
    ["POST", "/approvals/A1", { decision: "deny" }],
  ),
  budgets.map((budget) => ["POST", "/resume", { budget }]),
  fc.nat(2).map((n) => ["POST", "/evidence", { evidence: [{ text: `Fact ${n}.` }] }]),
  // No pack comes back, so no request has a reason to be made twice.
  fc.uuid().map((text) => ["PUT", "/evidence", { evidence: [{ text }] }]),
);

const lives = fc.record({
  request: fc.record({
    protocol: fc.constantFrom("evidence", "panel", "vote", "four-voice"),
    budget: budgets,
    start: fc.boolean(),
    use_checker: fc.boolean(),
    require_approval: fc.subarray(["panel", "ruling"]),
    models: fc.constantFrom({}, { fallback: ["mock:b"] }),
    options: fc.constantFrom(undefined, ["Go", "Stay"]),
  }),
  faults: fc.array(fc.constantFrom("none", "none", "slow", ...Object.keys(FAULTS)), {
    minLength: 6,
    maxLength: 16,
  }),
  // Each command waits for that many more model requests, or for a rest.
  steps: fc.array(fc.tuple(fc.nat(3), commands), { minLength: 3, maxLength: 10 }),
});

async function afterRequests(council, count) {
  const target = council.requests.length + count;
  while (
    council.requests.length < target &&
    (await council.get("?wait=0.02")).status === "in_progress"
  );
}

/** Does whatever the council says would let it go on. */
async function seeThrough(council) {
  for (let stops = 0; stops < 40; stops++) {
    const head = await council.rest();
    if (head.status === "complete") return head;
    // A reworded question would lose the tag by which the model server knows this council.
    const next = head.next.find(({ body }) => !body?.question && !body?.evidence);
    const path = next.path.replace(`/v1/councils/${council.id}`, "");
    const { status, body } = await council.post(path, next.body);
    if (status !== 200) await council.post(path, { ...next.body, budget: body.suggested_budget });
  }
  return council.get();
}

test.concurrent.each(fc.sample(lives, { seed: SEED, numRuns: 40 }))(
  `life %# of seed ${SEED}`,
  async ({ request, faults, steps }) => {
    // The limits in force. While a command is on its way, the higher of the old and the new.
    let ceiling = { max_model_calls: 150, max_tokens: 5e6, max_cost_usd: 5, ...request.budget };
    const passedLimits = [];
    const pending = [...faults];
    const council = await convene(request, async (call, reply) => {
      await FAULTS[pending.shift() ?? "none"](reply, call);
      if (!reply.response.headersSent && !reply.response.destroyed) reply.say();
      const books = billed(call.all);
      passedLimits.push(
        ...Object.keys(books).filter((meter) => books[meter] > ceiling[`max_${meter}`]),
      );
    });
    const post = council.post;
    council.post = async (path, body) => {
      const before = ceiling;
      ceiling = Object.fromEntries(
        Object.entries(before).map(([limit, most]) => [
          limit,
          Math.max(most, body.budget?.[limit] ?? 0),
        ]),
      );
      const answer = await post(path, body);
      ceiling = answer.status === 200 ? { ...before, ...body.budget } : before;
      return answer;
    };

    for (const [requests, [method, path, given]] of steps) {
      // By this the model server knows the checks of claims on the new evidence.
      const evidence = given.evidence?.map((item) => ({ ...item, source: council.tag }));
      const body = { ...given, evidence };
      await afterRequests(council, requests);
      const { status } = await (method === "PUT"
        ? council.send(method, path, body)
        : council.post(path, body));
      expect([200, 404, 409, 422]).toContain(status);
    }
    const head = await seeThrough(council);

    expect(head.status).toBe("complete");
    expect(passedLimits).toEqual([]);
    expectSoundChain(await council.revisions());
    expect(await council.get("/verify")).toMatchObject({ verdict: "sound", findings: [] });
    const books = billed(council.requests);
    expect(head.spend.model_calls).toBe(books.model_calls);
    expect(head.spend.tokens).toBeGreaterThanOrEqual(books.tokens);
    expect(head.spend.cost_usd).toBeGreaterThanOrEqual(books.cost_usd);

    // Each epoch has its claims checked afresh, and a check does not hold the pack that tells them apart.
    const replied = council.requests.filter(
      ({ status, kind }) => status === 200 && (kind !== "check" || head.epoch === 1),
    );
    expect(new Set(replied.map(({ model, text }) => model + text)).size).toBe(replied.length);
    const answered = (await council.calls()).filter(({ outcome }) => outcome === "answered");
    expect(new Set(answered.map(({ epoch, turn }) => [epoch, turn].join())).size).toBe(
      answered.length,
    );
  },
);
