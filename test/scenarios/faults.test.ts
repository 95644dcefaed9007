// Each fault that providers are known for, over real HTTP. The controller's synthesis meets it,
// after six paid calls, because that is where a fault hurts most.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { hash } from "../../core/base/seeded.ts";
import { billed } from "../support/model-server.ts";
import { unusedPort } from "../support/ports.ts";
import { PRICE, useService } from "../support/service.ts";

const closedPort = await unusedPort();
const { convene } = await useService({
  providers: (base_url) => ({
    thinking: { base_url, price: PRICE, reasoning_tokens: 6000 },
    hasty: { base_url, price: PRICE, deadline_seconds: 1 },
    router: { base_url, price: PRICE, profile: "openrouter" },
    down: { base_url: `http://127.0.0.1:${closedPort}/v1`, price: PRICE },
  }),
});

const error = (message, more = {}) => ({ error: { message, ...more } });

/** Runs a council whose first `times` syntheses meet `fault`. */
async function meet(fault, { times = 1, models } = {}) {
  const council = await convene({ models, effort: "brief" }, (call, reply) => {
    if (call.kind === "synthesis" && call.try <= times) return fault(reply, call);
  });
  const head = await council.rest();
  const calls = (await council.calls()).filter(({ seat }) => seat === "controller");
  return { council, head, calls, sent: council.of("synthesis") };
}

/** The spend is what the server billed, plus the reservation of each call whose outcome is unknown. */
function expectSpend({ council, head, calls, sent }, unknown = []) {
  const known = billed(
    council.requests.filter((request) => !unknown.includes(sent.indexOf(request))),
  );
  const reserved = (field) => unknown.reduce((sum, index) => sum + calls[index].reserved[field], 0);
  expect(head.spend.model_calls).toBe(council.requests.length);
  expect(head.spend.tokens).toBe(known.tokens + reserved("tokens"));
  expect(head.spend.cost_usd).toBeCloseTo(known.cost_usd + reserved("cost_micros") / 1e6, 9);
  expect(calls.flatMap((call, index) => (call.estimated ? [index] : []))).toEqual(unknown);
}

function expectMet(met, status, outcomes, unknown) {
  expect([met.head.status, met.calls.map(({ outcome }) => outcome)]).toEqual([status, outcomes]);
  expect(met.council.requests).toHaveLength(6 + outcomes.length);
  expectSpend(met, unknown);
}

const json = (reply) => JSON.stringify(reply.valid());
const moved = (place) => (reply) =>
  reply.edited((choice) => (choice.message = { content: null, ...place(json(reply)) }));

describe.concurrent("a valid answer is accepted with no second call", () => {
  test.each([
    ["in a code fence", (reply) => reply.say(`\`\`\`json\n${json(reply)}\n\`\`\``)],
    [
      "in a sentence",
      (reply) => reply.say(`Voilà, my "ruling" {as asked}: ${json(reply)} Anything else?`),
    ],
    [
      "after a think block",
      (reply) => reply.say(`<think>SECRET {"ruling": 1}</think>\n${json(reply)}`),
    ],
    [
      "after a think block that the template opened",
      (reply) => reply.say(`SECRET</think>${json(reply)}`),
    ],
    ["after a [THINK] block", (reply) => reply.say(`[THINK]SECRET[/THINK]${json(reply)}`)],
    [
      "after an analysis channel",
      (reply) =>
        reply.say(
          `<|channel|>analysis<|message|>SECRET<|end|><|channel|>final<|message|>${json(reply)}`,
        ),
    ],
    ["under a wrapping key", (reply) => reply.say(`{"reply": ${json(reply)}}`)],
    ["in an array of one", (reply) => reply.say(`[${json(reply)}]`)],
    ["encoded twice", (reply) => reply.say(JSON.stringify(json(reply)))],
    [
      "as content parts",
      moved((text) => ({
        content: [
          { type: "thinking", text: "SECRET" },
          { type: "text", text },
        ],
      })),
    ],
    ["as an object", moved((text) => ({ content: JSON.parse(text) }))],
    [
      "as a tool call",
      moved((text) => ({ tool_calls: [{ function: { name: "reply", arguments: text } }] })),
    ],
    ["as the whole of the reasoning field", moved((text) => ({ reasoning_content: text }))],
    ["beside reasoning", moved((text) => ({ content: text, reasoning: "SECRET" }))],
  ])("%s", async (_, fault) => {
    const met = await meet(fault);
    expectMet(met, "complete", ["answered"]);
    const { text, accepted } = met.calls[0].reply;
    expect(text).not.toContain("SECRET");
    expect(
      Buffer.from(text)
        .subarray(...accepted)
        .toString(),
    ).toMatch(/^"?\{\\?"grounds.*\}"?$/);
  });

  test("with a lone surrogate, which is mended", async () => {
    const met = await meet((reply) =>
      reply.answer({ ruling: { ...reply.valid().ruling, decision: "Go \ud83d </think>" } }),
    );
    expectMet(met, "complete", ["answered"]);
    expect(met.head.ruling.decision).toBe("Go \ufffd </think>");
  });
});

describe.concurrent("what is no answer is booked, and sent back", () => {
  const other = (reply) =>
    JSON.stringify({ ...reply.valid(), ruling: { ...reply.valid().ruling, decision: "Or this." } });

  test.each([
    ["empty content", (reply) => reply.say(""), /was empty/],
    [
      "a draft inside a thought",
      (reply) => reply.say(`<thought>SECRET ${json(reply)}</thought>I cannot.`),
      /no whole JSON/,
    ],
    ["prose", (reply) => reply.say("I would stay."), /no whole JSON object/],
    [
      "a missing key",
      (reply) => reply.answer({ ruling: { ...reply.valid().ruling, decision: undefined } }),
      /decision: is required/,
    ],
    [
      "an unknown evidence id",
      (reply) => reply.answer({ grounds: [{ claim: "It says so.", citation: "E7" }] }),
      /"E7"/,
    ],
    [
      "two different answers",
      (reply) => reply.say(`${json(reply)}\n${other(reply)}`),
      /more than one/,
    ],
    [
      "a verdict inside reasoning",
      moved((text) => ({ reasoning_content: `SECRET, so: ${text}` })),
      /was empty/,
    ],
    [
      "a verdict inside an open think block",
      (reply) => reply.say(`<think>SECRET ${json(reply)}`),
      /was empty/,
    ],
  ])("%s", async (_, fault, reason) => {
    const met = await meet(fault);
    expectMet(met, "complete", ["invalid", "answered"]);
    expect(met.sent[1].body.messages.at(-1).content).toMatch(reason);
    expect(JSON.stringify(met.calls)).not.toContain("SECRET");
  });

  test("JSON that the provider itself failed with a 400", async () => {
    const failed = error("Failed to generate JSON.", {
      code: "json_validate_failed",
      failed_generation: "{oops",
    });
    expectMet(
      await meet((reply) => reply.send(400, failed)),
      "complete",
      ["invalid", "answered"],
      [0],
    );
  });

  test.each([
    ["cut", (text) => text.slice(0, 80)],
    ["empty", () => ""],
    ["whole, by luck", (text) => text],
  ])("a reply at its cap, %s, is asked for again with a larger cap", async (_, cut) => {
    const met = await meet((reply) =>
      reply.edited((choice) =>
        Object.assign(choice, { finish_reason: "length", message: { content: cut(json(reply)) } }),
      ),
    );
    expectMet(met, "complete", ["truncated", "answered"]);
    expect(met.sent[1].body.max_tokens).toBe(2 * met.sent[0].body.max_tokens);
  });
});

describe.concurrent("a passing fault is tried again", () => {
  const geminiLimit = [
    error("You exceeded your current quota, please check your plan and billing details.", {
      code: 429,
      details: [{ retryDelay: "0.05s" }],
    }),
  ];

  test.each([
    ["429", (reply) => reply.send(429, error("Rate limit reached")), []],
    ["498", (reply) => reply.send(498, error("No capacity")), []],
    ["500", (reply) => reply.send(500, error("Server error")), []],
    ["502 from a proxy", (reply) => reply.send(502, "<html>Bad gateway</html>"), []],
    ["529", (reply) => reply.send(529, { type: "error", ...error("Overloaded") }), []],
    [
      "200 with an embedded 502",
      (reply) => reply.send(200, error("Upstream failed", { code: 502 })),
      [],
    ],
    [
      "200 with an error in the choice",
      (reply) => reply.edited((choice) => (choice.error = { code: 503, message: "Gone" })),
      [],
    ],
    ["200 with a page", (reply) => reply.send(200, "<html>Sign in to the network</html>"), [0]],
    ["200 with no choices", (reply) => reply.send(200, { choices: [] }), [0]],
    ["200 with null", (reply) => reply.send(200, "null"), [0]],
    ["a dropped connection", ({ response }) => response.destroy(), [0]],
    [
      "half a body",
      ({ response }) => response.write('{"choices":[', () => response.destroy()),
      [0],
    ],
  ])("%s", async (_, fault, unknown) => {
    expectMet(await meet(fault), "complete", ["failed", "answered"], unknown);
  });

  test.each([
    [
      "retry-after-ms",
      (reply) => reply.send(429, error("Slow"), { "retry-after-ms": "120", "retry-after": "9" }),
      120,
    ],
    ["Retry-After", (reply) => reply.send(503, error("Busy"), { "retry-after": "1" }), 1000],
    [
      "retryDelay, in a 429 that is worded like billing",
      (reply) => reply.send(429, geminiLimit),
      50,
    ],
  ])("after the wait in %s", async (_, fault, wait) => {
    const met = await meet(fault);
    expectMet(met, "complete", ["failed", "answered"]);
    expect(met.calls[0].retry_after_ms).toBe(wait);
    expect(met.calls[1].started_at - met.calls[0].ended_at).toBeGreaterThanOrEqual(wait);
  });

  test("ten times; then every round is kept, and a resume pays for the controller alone", async () => {
    const met = await meet((reply) => reply.send(503, error("Down for the night")), { times: 10 });
    expectMet(met, "blocked", Array(10).fill("failed"));
    expect(met.head.blocker).toEqual({
      kind: "provider",
      message: expect.stringMatching(/controller.*10 tries.*Down for the night/),
    });
    expect(met.head.rounds.map(({ submissions }) => submissions.length)).toEqual([3, 3]);

    expect((await met.council.command("/resume")).status).toBe("complete");
    expect(met.council.requests.slice(16).map(({ kind }) => kind)).toEqual(["synthesis"]);
  });

  test("by the fallback, when the wait asked for is long", async () => {
    const quota = (reply) => reply.send(429, error("Daily limit"), { "retry-after": "30000" });
    const met = await meet(quota, { models: { default: "mock:spent", fallback: ["mock:b"] } });
    expectMet(met, "complete", ["failed", "answered"]);
    expect(met.sent[1].model).toBe("b");
  });

  test("a server that is not there costs calls and no tokens", async () => {
    const head = await (await convene({ panel: undefined, models: { default: "down:x" } })).rest();
    expect(head.blocker.message).toMatch(/ECONNREFUSED/);
    expect(head.spend).toMatchObject({ model_calls: 10, tokens: 0, cost_usd: 0 });
  });

  test("headers and then padding for ever are ended by the deadline", async () => {
    const drip = async (reply) => {
      const padding = setInterval(() => reply.response.write(" "), 20);
      await reply.hang();
      clearInterval(padding);
    };
    const met = await meet(drip, { times: Infinity, models: { controller: "hasty:x" } });
    expectMet(met, "blocked", Array(4).fill("timed_out"), [0, 1, 2, 3]);
  });

  test("when a seat times out the rest are no panel, and a resume runs that seat alone", async () => {
    const council = await convene(
      { models: { seats: ["mock:a", "hasty:x"] } },
      (call, reply) => call.model === "x" && reply.hang(),
    );
    const blocked = await council.rest();
    expect(blocked).toMatchObject({ status: "blocked", ruling: null, spend: { model_calls: 6 } });
    expect(blocked.blocker.message).toMatch(
      /^Seat S2 has no usable reply for the analysis round.*within 1 s/,
    );

    expect((await council.command("/resume", { models: { seats: [] } })).spend.model_calls).toBe(
      11,
    );
    expect(council.requests.slice(6, 8).map(({ kind }) => kind)).toEqual(["analysis", "critique"]);
    expect(council.requests[6].seat).toBe("safety");
  });
});

describe.concurrent("a lasting fault is never repeated", () => {
  const cutShort = (reply) =>
    reply.edited((_, { usage }) => Object.assign(usage, { prompt_tokens: 200, total_tokens: 0 }));
  const cases = [
    [
      "401",
      (reply) => reply.send(401, error("Incorrect API key provided")),
      "rejected",
      /401: Incorrect API key/,
    ],
    [
      "402",
      (reply) => reply.send(402, error("Insufficient Balance")),
      "rejected",
      /Insufficient Balance/,
    ],
    [
      "an unknown model, in a flat body",
      (reply) => reply.send(404, { message: "No model `a`" }),
      "rejected",
      /No model `a`/,
    ],
    [
      "a bad key, in an array",
      (reply) => reply.send(400, [error("API key not valid")]),
      "rejected",
      /API key not valid/,
    ],
    [
      "429 for spent credit",
      (reply) =>
        reply.send(429, error("Out", { code: "insufficient_quota" }), { "retry-after": "1" }),
      "rejected",
      /429: Out/,
    ],
    [
      "400 for low credit",
      (reply) => reply.send(400, error("Your credit balance is too low")),
      "rejected",
      /credit balance/,
    ],
    [
      "200 with an embedded 402",
      (reply) => reply.send(200, error("Pay up", { code: 402 })),
      "rejected",
      /402: Pay up/,
    ],
    [
      "a redirect",
      (reply) => reply.send(307, "", { location: "/elsewhere" }),
      "rejected",
      /HTTP 307/,
    ],
    ["a refusal", moved(() => ({ refusal: "I will not." })), "refused", /declined: I will not/],
    [
      "a content filter",
      (reply) => reply.edited((choice) => (choice.finish_reason = "content_filter")),
      "refused",
      /content_filter/,
    ],
    [
      "a content filter as a 400",
      (reply) => reply.send(400, error("Filtered", { code: "content_filter" })),
      "refused",
      /Filtered/,
    ],
    [
      "context overflow",
      (reply) => reply.send(400, error("The maximum context length is 4096; lower max_tokens")),
      "overflow",
      /4096/,
    ],
    ["a prompt cut in silence", cutShort, "overflow", /read only 200 tokens/],
    [
      "context overflow as a 500",
      (reply) => reply.send(500, error("Context size has been exceeded")),
      "overflow",
      /Context size/,
    ],
  ];

  test.each(cases)("%s blocks, in the provider's words", async (_, fault, outcome, words) => {
    const met = await meet(fault);
    expectMet(met, "blocked", [outcome]);
    expect(met.head.blocker).toEqual({ kind: "provider", message: expect.stringMatching(words) });
  });

  test.each([cases[0], cases[8], cases[12]])(
    "%s goes to the fallback",
    async (_, fault, outcome) => {
      const met = await meet(fault, { models: { fallback: ["mock:b"] } });
      expectMet(met, "complete", [outcome, "answered"]);
      expect(met.calls[1]).toMatchObject({ model: "mock:b", answered_by: "b-2026" });
    },
  );

  const reading = (evidence, tokens) =>
    convene({ evidence: [{ text: evidence }] }, (call, reply) =>
      reply.edited((_, { usage }) =>
        Object.assign(usage, { prompt_tokens: tokens(call.text), total_tokens: 0 }),
      ),
    );

  test("a prompt that loses a tenth to the server's window is no answer", async () => {
    const head = await (await reading("word ".repeat(3900), () => 4096)).rest();
    expect(head).toMatchObject({ rounds: [], spend: { model_calls: 3 } });
    expect(head.blocker.message).toMatch(/read only 4096/);
  });

  test("but a tokenizer that packs another script tightly is no sign of a cut", async () => {
    const hindi = "डेटाबेस इस तिमाही में स्थानांतरित किया जाएगा। ".repeat(300);
    expect((await (await reading(hindi, (text) => countTokens(text) | 1)).rest()).status).toBe(
      "complete",
    );
  });

  test("a repair that overflows leaves the flawed reply standing", async () => {
    const fault = (reply, call) =>
      call.try === 1
        ? reply.answer({ rationale: "word ".repeat(700) })
        : reply.send(400, error("The prompt is too long"));
    expectMet(await meet(fault, { times: 2 }), "complete", ["flawed", "overflow"]);
  });

  test("a model that fails its checks three times hands over to the fallback", async () => {
    const met = await meet((reply) => reply.say("No."), {
      times: 3,
      models: { fallback: ["mock:b"] },
    });
    expectMet(met, "complete", ["invalid", "invalid", "invalid", "answered"]);
    expect(met.sent.map(({ model }) => model)).toEqual(["a", "a", "a", "b"]);
  });
});

describe("a refused dialect is stepped down from, recorded and remembered", () => {
  test("from a schema to JSON mode to the prompt alone", async () => {
    const refuse = (reply) =>
      reply.send(400, error("This response_format type is unavailable now"));
    const met = await meet(refuse, { times: 2, models: { default: "mock:plain" } });
    expectMet(met, "complete", ["unsupported_format", "unsupported_format", "answered"]);
    expect(met.sent.map(({ body }) => body.response_format?.type)).toEqual([
      "json_schema",
      "json_object",
      undefined,
    ]);
    expect(met.calls[2].settings.format).toBe("prompt");

    const next = await convene({ models: { default: "mock:plain" }, effort: "brief" });
    expect((await next.rest()).status).toBe("complete");
    expect(next.requests.filter(({ body }) => body.response_format)).toEqual([]);
  });

  const wrongCap = (reply) =>
    reply.send(400, error("Unsupported parameter: 'max_tokens'.", { param: "max_tokens" }));

  test("from one cap field to the other", async () => {
    const met = await meet(wrongCap, { models: { default: "mock:capped" } });
    expectMet(met, "complete", ["unsupported_cap", "answered"]);
    expect(met.sent[1].body).toMatchObject({ max_completion_tokens: met.sent[0].body.max_tokens });
    expect(met.sent[1].body).not.toHaveProperty("max_tokens");
  });

  test("from a cap that is too high to a lower one, in the same field", async () => {
    const tooHigh = (reply) =>
      reply.send(400, error("Invalid max_tokens value, the valid range is [1, 2048]"));
    const met = await meet(tooHigh, { models: { controller: "thinking:x" } });
    expectMet(met, "complete", ["cap_too_high", "answered"]);
    expect(met.sent.map(({ body }) => body.max_tokens)).toEqual([7700, 1700]);
  });

  test("but never to no cap at all", async () => {
    expectMet(await meet(wrongCap, { times: 2 }), "blocked", [
      "unsupported_cap",
      "unsupported_cap",
    ]);
  });
});

describe.concurrent("usage is never undercounted", () => {
  const reporting = (usage, models) =>
    meet((reply) => reply.edited((_, body) => (body.usage = usage)), { models });

  test.each([
    ["missing", undefined],
    ["all zeros", { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }],
    ["without its output", { prompt_tokens: 2000, completion_tokens: 0 }],
    ["nonsense", { prompt_tokens: -5, completion_tokens: "many" }],
  ])("%s, it is charged at the reservation", async (_, usage) => {
    expectMet(await reporting(usage), "complete", ["answered"], [0]);
  });

  test.each([
    ["a total above its parts", { total_tokens: 2900 }, 900],
    ["a total below its parts", { total_tokens: 100 }, 200],
    ["reasoning beside the output", { completion_tokens_details: { reasoning_tokens: 500 } }, 700],
  ])("with %s, the larger reading counts", async (_, more, output) => {
    const { calls } = await reporting({ prompt_tokens: 2000, completion_tokens: 200, ...more });
    expect(calls).toMatchObject([
      { estimated: true, charged: { tokens: 2000 + output, cost_micros: 2000 + 2 * output } },
    ]);
  });

  test.each([
    [false, 100],
    [true, 400],
  ])(
    "a router's own charge counts, and its upstream's when is_byok is %s",
    async (is_byok, cost_micros) => {
      const usage = {
        prompt_tokens: 2000,
        completion_tokens: 200,
        cost: 0.0001,
        is_byok,
        cost_details: { upstream_inference_cost: 0.0003 },
      };
      expect((await reporting(usage, { controller: "router:x" })).calls).toMatchObject([
        { estimated: false, charged: { cost_micros } },
      ]);
    },
  );
});

test("with a fifth of requests failing in passing ways, 50 of 50 councils complete unaided", async () => {
  const faults = [
    (reply) => reply.send(429, error("Slow down"), { "retry-after-ms": "5" }),
    (reply) => reply.send(500, error("Oops")),
    (reply) => reply.send(503, "Unavailable"),
    (reply) => reply.send(200, error("Upstream", { code: 502 })),
    (reply) => reply.send(200, "<html>"),
    (reply) => reply.response.destroy(),
  ];
  const councils = await Promise.all(
    Array.from({ length: 50 }, (_, index) =>
      convene({}, (call, reply) => {
        const roll = hash(`${index} ${call.kind} ${call.seat} ${call.try}`);
        if (roll % 5 === 0) faults[Math.floor(roll / 5) % faults.length](reply);
      }),
    ),
  );
  const heads = await Promise.all(councils.map((council) => council.rest()));
  const requests = councils.flatMap((council) => council.requests);

  expect(heads.map(({ status }) => status)).toEqual(Array(50).fill("complete"));
  expect(requests.filter(({ usage }) => usage)).toHaveLength(50 * 7);
  expect(1 - (50 * 7) / requests.length).toBeGreaterThan(0.17);
});
