import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { PROFILES } from "../../activities/models/profiles.ts";
import { historyText, KEY, PRICE, useService } from "../support/service.ts";

const OTHER_KEY = "b7e1/Other+Provider=Key";

// These are meant for OpenAI, and must reach no other provider.
vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Auth: stray\nAuthorization: Bearer stray");
vi.stubEnv("OPENAI_ORG_ID", "stray");

const { convene, temporal, logged, dataDir } = await useService({
  temporal: true,
  env: { OTHER_KEY },
  providers: (base_url) => ({
    ...Object.fromEntries(Object.keys(PROFILES).map((profile) => [profile, { base_url }])),
    other: {
      base_url,
      api_key_env: "OTHER_KEY",
      price: PRICE,
      models: { warm: { temperature: 0.9 } },
    },
    narrow: { base_url, price: PRICE, max_concurrent: 2 },
  }),
});

describe("who answers", () => {
  test("each seat and the controller have their own model and key, and the record says who answered", async () => {
    const council = await convene({
      models: { seats: ["mock:a", "other:warm"], controller: "narrow:c" },
    });
    const head = await council.rest();

    expect(
      head.rounds[1].submissions.map(({ model, answered_by }) => [model, answered_by]),
    ).toEqual([
      ["mock:a", "a-2026"],
      ["other:warm", "warm-2026"],
      ["mock:a", "a-2026"],
    ]);
    const sent = council.requests.map(({ model, headers, body }) =>
      [model, headers.authorization, body.temperature].join(),
    );
    expect(new Set(sent)).toEqual(
      new Set([`a,Bearer ${KEY},`, `warm,Bearer ${OTHER_KEY},0.9`, "c,,"]),
    );
    expect(JSON.stringify(council.requests.map(({ headers }) => headers))).not.toContain("stray");
    expect(head.rehearsal).toBe(false);
  });

  test("a change of model on resume keeps what the first one answered", async () => {
    const council = await convene({ budget: { max_model_calls: 3 } });
    await council.rest();
    const head = await council.command("/resume", {
      models: { default: "other:b" },
      budget: { max_model_calls: 7 },
    });
    expect(head.rounds.map(({ submissions }) => submissions[0].model)).toEqual([
      "mock:a",
      "other:b",
    ]);
    expect(council.requests).toHaveLength(7);
  });

  test("the rehearsal model is flagged under any name", async () => {
    const council = await convene(
      {},
      (call, reply) =>
        call.seat === "cost" && reply.edited((_, body) => (body.model = "rehearsal")),
    );
    expect((await council.rest()).rehearsal).toBe(true);
    expect(await council.get("/report")).toContain("Partly a rehearsal");
  });

  test("a local model that cannot be had blocks with the ways out, and spends nothing", async () => {
    const council = await convene({ models: { default: "local" } });
    const blocked = await council.rest();
    expect(blocked).toMatchObject({
      rehearsal: false,
      blocker: { kind: "provider" },
      spend: { model_calls: 0, rounds: 0 },
    });
    expect(blocked.blocker.message).toMatch(/no file at.*COUNCIL_LOCAL_MODEL.*OPENAI_API_KEY/);
    expect(
      (await council.command("/resume", { models: { default: "mock:a" } })).spend.model_calls,
    ).toBe(7);
  });

  test("a provider's cap on concurrent calls holds across councils", async () => {
    let [now, most] = [0, 0];
    const count = async () => {
      most = Math.max(most, ++now);
      await sleep(30);
      now--;
    };
    const councils = await Promise.all(
      [1, 2].map(() => convene({ models: { default: "narrow:a" } }, count)),
    );
    for (const council of councils) expect((await council.rest()).status).toBe("complete");
    expect(most).toBeLessThanOrEqual(2);
  });
});

test.concurrent.each([
  ["openai", "json_schema", "max_completion_tokens"],
  ["azure", "json_schema", "max_completion_tokens"],
  ["groq", "json_schema", "max_completion_tokens"],
  ["deepseek", "json_object", "max_tokens"],
  ...["openrouter", "gemini", "ollama", "llama.cpp", "vllm", "lmstudio", "generic"].map((name) => [
    name,
    "json_schema",
    "max_tokens",
  ]),
])("%s is sent %s and %s, and nothing that it may not know", async (provider, format, capField) => {
  const council = await convene(
    { panel: undefined, models: { default: `${provider}:m` }, budget: { max_model_calls: 1 } },
    (_, reply) => reply.say("No."),
  );
  await council.rest();
  const [{ body, text }] = council.requests;
  expect(new Set(Object.keys(body))).toEqual(
    new Set(["model", "messages", "response_format", capField]),
  );
  expect(body.response_format.type).toBe(format);
  expect(text).toContain("JSON");
});

test("every wire schema is closed, requires every field, and has no bounds or references", async () => {
  const council = await convene({
    panel: undefined,
    options: undefined,
    success_criteria: ["Safe"],
    authority_boundary: "None",
  });
  await council.rest();
  const check = (schema) => {
    const allowed = [
      "type",
      "description",
      "enum",
      "properties",
      "required",
      "additionalProperties",
      "items",
      "anyOf",
    ];
    expect(allowed).toEqual(expect.arrayContaining(Object.keys(schema)));
    expect(schema.additionalProperties).toBe(schema.properties && false);
    expect(schema.required).toEqual(schema.properties && Object.keys(schema.properties));
    [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items]
      .filter(Boolean)
      .forEach(check);
  };
  for (const { body } of council.requests) check(body.response_format.json_schema.schema);
});

test("listed prices count cached input at its own rate, and reasoning as output", async () => {
  const usage = {
    prompt_tokens: 2000,
    completion_tokens: 1000,
    prompt_tokens_details: { cached_tokens: 1200 },
    completion_tokens_details: { reasoning_tokens: 800 },
  };
  const council = await convene({ models: { default: "openai:gpt-5-mini" } }, (_, reply) =>
    reply.edited((_choice, body) => (body.usage = usage)),
  );
  const head = await council.rest();
  expect(head.models.pinned).toMatchObject([
    { price: [{ input: 0.25, cached_input: 0.025, output: 2 }] },
  ]);
  expect(head.spend).toMatchObject({
    tokens: 7 * 3000,
    cost_usd: (7 * (800 * 0.25 + 1200 * 0.025 + 1000 * 2)) / 1e6,
  });
});

test("no key reaches a block, a log, an answer or Temporal, even when a provider echoes it", async () => {
  const echo = `${KEY} ${OTHER_KEY} ${encodeURIComponent(OTHER_KEY)} ${KEY.slice(0, 16)}****`;
  const keys = `${KEY} and ${OTHER_KEY}`;
  const council = await convene({}, (call, reply) => {
    if (call.kind === "synthesis")
      return reply.send(401, { error: { message: `${"x".repeat(500)} Bad key: ${echo}` } });
    if (call.try === 1) return reply.send(200, `<html>${echo}</html>`);
    if (call.try === 2)
      return reply.answer({ grounds: [{ claim: "It says so.", citation: keys }] });
    const escaped = JSON.stringify({ ...reply.valid(), rationale: keys }).replace(
      "sk-",
      "\\u0073k-",
    );
    reply.send(200, { ...reply.completion(escaped), model: KEY });
  });
  const head = await council.rest();
  expect(head.blocker.message).toContain("Bad key: [key] [key] [key] [key]");
  expect(head.rounds[0].submissions[0].rationale).toBe("[key] and [key]");

  const stored = readdirSync(dataDir).filter((name) => name.startsWith("ledger.db"));
  const everywhere = [
    ...stored.map((name) => readFileSync(join(dataDir, name), "latin1")),
    JSON.stringify(await council.revisions()),
    await council.get("/report?rounds=true"),
    await historyText(temporal, council.id),
    ...logged,
  ].join();
  expect(everywhere).toContain("Bad key");
  expect(everywhere.includes("4f9a1c7e")).toBe(false);
  expect(everywhere.includes("Other+Provider")).toBe(false);
});
