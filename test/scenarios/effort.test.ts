// Version 2 of `evidence`: how much room its turns get, and what they are asked.
import { describe, expect, test } from "vitest";
import { haystack } from "../support/haystack.ts";
import { OPTIONS, personas, smallRequest } from "../support/requests.ts";
import { contradicting, judging, MISREAD, SOUND } from "../support/scripts.ts";
import { PRICE, useService } from "../support/service.ts";

const { convene, send } = await useService({
  providers: (base_url) => ({
    unpriced: { base_url },
    told: { base_url, models: { "llama-8b": { small: false } } },
    narrow: { base_url, price: PRICE, reasoning_tokens: 0, context_window: 6000 },
  }),
});

const estimate = async (fields) => (await send("POST", "/v1/estimates", smallRequest(fields))).body;
const schemaOf = ({ body }) => body.response_format.json_schema.schema;

describe.concurrent("effort", () => {
  test.each([
    [{}, "thorough"],
    [{ models: { default: "rehearsal" } }, "thorough"],
    [{ models: { default: "unpriced:llama-3.3-70b" } }, "thorough"],
    [{ models: { default: "told:llama-8b" } }, "thorough"],
    [{ models: { default: "unpriced:who-knows" } }, "brief"],
    [{ models: { default: "mock:SmolLM3-3B" } }, "brief"],
    [{ models: { seats: ["mock:a", "mock:qwen3:4b"] } }, "brief"],
    [{ models: { controller: "mock:gpt-5-nano" } }, "brief"],
    [{ models: { default: "narrow:a" } }, "brief"],
    [{ budget: { max_tokens: 30_000 } }, "brief"],
    [{ budget: { max_cost_usd: 0.03 } }, "brief"],
    [{ budget: { max_seconds: 60 } }, "brief"],
    [{ effort: "brief" }, "brief"],
    [{ effort: "thorough", models: { default: "mock:SmolLM3-3B" } }, "thorough"],
  ])("of %j is %s", async (fields, effort) => expect((await estimate(fields)).effort).toBe(effort));

  test("follows a draft's edits unless the caller chose it, and is pinned from the start", async () => {
    const council = await convene({ start: false, budget: { max_model_calls: 1 } });
    const after = async (fields) => (await council.send("PATCH", "", fields)).body.effort;
    const small = { models: { default: "mock:tiny-1b" } };
    expect([
      await after(small),
      await after({ effort: "thorough" }),
      await after({ reference: "x" }),
      await after({ effort: null }),
    ]).toEqual(["brief", "thorough", "thorough", "brief"]);
    await council.command("/start");
    const head = await council.command("/resume", {
      models: { default: "mock:a" },
      budget: { max_model_calls: 7 },
    });
    expect(head).toMatchObject({ status: "complete", effort: "brief" });
  });

  test("gives room in proportion to the pack, and a submission has one shape at either", async () => {
    const told = [];
    for (const [effort, bytes] of [
      ["brief", 69_000],
      ["thorough", 1000],
      ["thorough", 69_000],
    ]) {
      const council = await convene({
        effort,
        evidence: [{ text: haystack(bytes, "It is so.").text }],
      });
      const head = await council.rest();
      expect(head.rounds[0].submissions[0]).toMatchObject({
        lens_finding: expect.any(String),
        disconfirming: expect.any(Array),
        failure_modes: expect.any(Array),
      });
      expect(head.ruling).toMatchObject({
        conditions: expect.any(Array),
        revisit_if: expect.any(Array),
        assumptions: expect.any(Array),
      });
      told.push(
        /"grounds".*From 1 to (\d+)[^]*at most (\d+) words/
          .exec(council.of("analysis")[0].text)
          .slice(1)
          .map(Number),
      );
    }
    expect(told).toEqual([
      [3, 350],
      [4, 580],
      [10, 930],
    ]);
  });

  test("that another protocol cannot use is said to change nothing", async () => {
    expect((await estimate({ protocol: "vote", effort: "thorough" })).notices).toEqual([
      expect.stringContaining("effort changes nothing"),
    ]);
  });
});

describe.concurrent.each(["brief", "thorough"])("at %s effort", (effort) => {
  test("a critique sees every other seat's grounds, and the controller no head count", async () => {
    const council = await convene({ effort, panel: { personas: personas(5) } }, (call, reply) => {
      const grounds = [{ claim: `The cluster suits ${call.seat}.`, citation: "E1.1" }];
      if (call.kind === "analysis") reply.answer({ grounds });
    });
    const { personas: seats, created_at } = await council.rest();
    for (const { text } of council.of("critique"))
      for (const { lens } of seats) expect(text).toContain(`The cluster suits ${lens}.`);
    const [synthesis] = council.of("synthesis");
    expect(synthesis.text).not.toMatch(/\d for |count of seats|This is met by/);
    const fields = Object.keys(schemaOf(synthesis).properties);
    expect(
      fields.filter((name) => ["weighing", "conditions", "next_step", "ruling"].includes(name)),
    ).toEqual(["weighing", "conditions", "next_step", "ruling"]);
    for (const { text } of council.requests) {
      expect(text).toContain('labelled "assumption", it is taken on trust');
      expect(
        Date.parse(created_at) - Date.parse(/The council's date is ([\d-]+)/.exec(text)[1]),
      ).toBeLessThan(2 * 86_400_000);
    }
  });

  test("a ruling against the majority says why, with no repair", async () => {
    const council = await convene({ effort }, (call, reply) => {
      const ruling = {
        ...reply.valid().ruling,
        option: OPTIONS[2],
        why_not_others: "They misread E1.2.",
      };
      reply.answer(call.kind === "synthesis" ? { ruling } : { option: OPTIONS[0] });
    });
    expect((await council.rest()).ruling.against_majority).toBe("They misread E1.2.");
    expect(council.of("synthesis")).toHaveLength(1);
  });

  const doubting = judging(MISREAD, {
    evidence_sentence: "The passage does not say.",
    verdict: "unclear",
  });

  test("a second ruling cannot drop a condition that failed, and keep its option", async () => {
    const council = await convene({ effort, use_checker: true }, (call, reply) => {
      if (call.kind !== "synthesis") return contradicting(call, reply);
      const first = call.try === 1 ? MISREAD : { claim: "Traffic will grow.", citation: "E2.1" };
      const conditions = effort === "brief" ? { first, second: null, third: null } : [first];
      reply.answer({ conditions, ruling: { ...reply.valid().ruling, option: "Stay" } });
    });
    const { ruling } = await council.rest();
    expect(ruling.conditions.at(-1)).toEqual({ claim: MISREAD.claim, citation: null });
    expect(ruling.decision).toMatch(/^Only if the new service served 900/);
  });

  test.each([
    ["is shown", SOUND, () => undefined, "Move."],
    [
      "is not shown",
      { claim: "The asker owns a home.", citation: null },
      () => undefined,
      "Only if the asker owns a home: Move.",
    ],
    [
      "fails its check",
      MISREAD,
      contradicting,
      "Only if the new service served 900 reads a second: Move.",
    ],
    ["is doubted", MISREAD, doubting, "Only if the new service served 900 reads a second: Move."],
  ])("a decision whose condition %s", async (_, condition, checking, decision) => {
    const council = await convene({ effort, use_checker: true }, (call, reply) => {
      if (call.kind !== "synthesis") return checking(call, reply);
      const conditions =
        effort === "brief" ? { first: SOUND, second: condition, third: null } : [SOUND, condition];
      reply.answer({ conditions, ruling: { ...reply.valid().ruling, decision: "Move." } });
    });
    const { ruling } = await council.rest();
    expect(ruling).toMatchObject({
      decision,
      conditions: [{ ...SOUND, support: "supported" }, condition],
    });
  });
});

test("the rehearsal model writes sentences, names its seats plainly, and copies its claims from what it cites", async () => {
  const council = await convene({
    models: { default: "rehearsal" },
    panel: undefined,
    options: undefined,
    use_checker: true,
  });
  const head = await council.rest();
  expect(head.brief.options).toEqual(["Go ahead", "Run a small trial first"]);
  for (const { expertise } of head.personas)
    expect(expertise).toMatch(/^(\w+ (lead|manager|engineer)|Architect|Lawyer)$/);
  expect(head.ruling.decision).toBe(`The council settles on “${head.ruling.option}”.`);
  for (const { claim, citation, support } of head.ruling.grounds) {
    expect((await council.get(`/evidence/${citation}`)).passages[0].text).toContain(claim);
    expect(support).toBe("supported");
  }
  expect(await council.get("/report")).toContain("no model was consulted");
});
