// What particular providers send, and are sent, over real HTTP.
import { gzipSync } from "node:zlib";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { caseFor } from "../../bench/peers/workload.ts";
import { PRICE, useService } from "../support/service.ts";

const { convene } = await useService({
  providers: (base_url) => ({
    thinking: { base_url, price: PRICE, reasoning_tokens: 6000 },
    effortful: {
      base_url,
      price: PRICE,
      reasoning_effort: "high",
      models: { quick: { reasoning_effort: "none" } },
    },
    router: { base_url, price: PRICE, profile: "openrouter", reasoning_effort: "low" },
    anthropic: { base_url, price: PRICE, reasoning_effort: "max", temperature: 1.5 },
    gateway: { base_url, price: PRICE, profile: "anthropic" },
    ollama: { base_url, price: PRICE, max_concurrent: 9 },
  }),
});

const error = (message, more = {}) => ({ error: { message, ...more } });

/** A council whose first call, which is the only one at that time, meets `fault`. */
async function meet(fault, model, fields) {
  const council = await convene(
    { panel: { size: 3 }, effort: "brief", models: { default: model }, ...fields },
    (call, reply) => call.all.length === 1 && fault(reply, call),
  );
  const head = await council.rest();
  const calls = (await council.calls()).filter(({ kind }) => kind === "panel");
  return { council, head, calls, sent: council.of("panel").map(({ body }) => body) };
}

const outcomesOf = ({ head, calls }) => [head.status, ...calls.map(({ outcome }) => outcome)];

describe.concurrent("an error that says that the cap was reached is a truncation", () => {
  test.each([
    [
      "OpenAI's",
      error(
        "Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens.",
        { type: "invalid_request_error" },
      ),
    ],
    [
      "Azure's",
      error(
        "Could not finish the message because max_tokens was reached. Please try again with higher max_tokens.",
      ),
    ],
    [
      "Groq's",
      error(
        "Failed to generate JSON. Please adjust your prompt. See 'failed_generation' for more details.",
        {
          code: "json_validate_failed",
          failed_generation: "max completion tokens reached before generating a valid document",
        },
      ),
    ],
  ])("%s", async (_, body) => {
    const met = await meet((reply) => reply.send(400, body), "thinking:a");
    expect(outcomesOf(met)).toEqual(["complete", "truncated", "answered"]);
    expect(met.sent[1].max_tokens).toBe(2 * met.sent[0].max_tokens);
    expect(met.calls[0].charged).toEqual(met.calls[0].reserved);
  });
});

describe.concurrent("a request that is over a minute's tokens is asked again with a lower cap", () => {
  const tooLarge =
    "Request too large for model `a` in organization `org` on tokens per minute (TPM): Limit 6000, Requested 7900, please reduce your message size and try again.";
  test.each([413, 429])("as a %i", async (status) => {
    const met = await meet(
      (reply) =>
        reply.send(status, error(tooLarge, { type: "tokens", code: "rate_limit_exceeded" }), {
          "retry-after": "19",
        }),
      "thinking:a",
    );
    expect(outcomesOf(met)).toEqual(["complete", "cap_too_high", "answered"]);
    expect(met.sent[1].max_tokens).toBe(met.sent[0].max_tokens - 6000);
  });

  test("but any other 413 is an overflow", async () => {
    expect(
      outcomesOf(
        await meet((reply) => reply.send(413, error("Request Entity Too Large")), "mock:a"),
      ),
    ).toEqual(["blocked", "overflow"]);
  });
});

test("OpenRouter's 402 for requests in flight passes, after its wait", async () => {
  const body = error(
    "This request would exceed your available credits given your current in-flight requests.",
    { code: 402, metadata: { reason: "in_flight_budget_exhausted" } },
  );
  const met = await meet((reply) => reply.send(402, body, { "retry-after": "1" }), "router:a");
  expect(outcomesOf(met)).toEqual(["complete", "failed", "answered"]);
  expect(met.calls[1].started_at - met.calls[0].ended_at).toBeGreaterThanOrEqual(1000);
});

test.each([200, 500])("a gzipped reply of 50 MB with status %i is not read", async (status) => {
  const met = await meet((reply) => {
    const body = gzipSync(JSON.stringify({ ...reply.completion(), padding: " ".repeat(50e6) }));
    reply.response.writeHead(status, { "content-encoding": "gzip" }).end(body);
  }, "mock:a");
  expect(outcomesOf(met)).toEqual(["complete", "failed", "answered"]);
  expect(met.calls[0].problems).toEqual([expect.stringContaining("over 16 MB")]);
});

describe.concurrent("a prompt that a server cut is no answer", () => {
  const TEXTS = {
    English: "The cluster held under load, and the team measured it. ".repeat(400),
    "a table": Array.from(
      { length: 230 },
      (_, row) => `${row},${(row * 7919) % 99_991},${row * 37}.5`,
    ).join("\n"),
    Russian: "Кластер выдержал нагрузку, и команда измерила задержку. ".repeat(210),
    Chinese: "集群在负载下保持稳定，团队测量了每个地区的延迟。".repeat(200),
    Hindi: "डेटाबेस इस तिमाही में स्थानांतरित किया जाएगा। ".repeat(200),
  };
  const voteOn = async (text, tokens) => {
    const council = await convene(
      { protocol: "vote", evidence: [{ text }], models: { default: "ollama:a" } },
      (call, reply) =>
        reply.edited((choice, { usage }) => {
          choice.message.content = JSON.stringify({ ...reply.valid(), vote: "PRO" });
          Object.assign(usage, { prompt_tokens: tokens(call), total_tokens: 0 });
        }),
    );
    return council.rest();
  };

  test.each(Object.keys(TEXTS))("to half its window, in %s", async (name) => {
    const head = await voteOn(TEXTS[name], () => 2050);
    expect(head).toMatchObject({ status: "blocked", rounds: [] });
    expect(head.blocker.message).toMatch(/read only 2050 tokens/);
  });

  test.each([3502, 3503, 4108])(
    "to %i, in another window or with more of its start kept",
    async (tokens) => {
      expect((await voteOn(TEXTS.Russian.repeat(2), () => tokens)).status).toBe("blocked");
    },
  );

  test.each(Object.keys(TEXTS))("but an honest count of %s is no cut", async (name) => {
    expect((await voteOn(TEXTS[name], ({ text }) => countTokens(text) | 31)).status).toBe(
      "complete",
    );
  });

  test("nor is one that only happens to be half a window", async () => {
    const tokens = (call) =>
      call.try === 1 && call.kind === "vote" ? 2050 : countTokens(call.text) | 31;
    expect((await voteOn(TEXTS.Russian.slice(0, 5600), tokens)).status).toBe("complete");
  });
});

test("a server that refuses cache marks is sent none from then on", async () => {
  const refusal = error("Unrecognized request argument supplied: prompt_cache_options");
  const met = await meet((reply) => reply.send(400, refusal), "mock:gpt-6-luna", {
    evidence: [{ text: caseFor("marks") }],
  });
  expect(outcomesOf(met)).toEqual(["complete", "unsupported_marks", "answered"]);
  expect(
    met.council.requests.map(({ body }) => JSON.stringify(body).includes("prompt_cache")),
  ).toEqual([true, ...Array(8).fill(false)]);
});

test.each([
  ["effortful:a", "high", { reasoning_effort: "high" }],
  ["effortful:quick", "none", { reasoning_effort: "none" }],
  ["router:b", "low", { reasoning: { effort: "low" } }],
  ["anthropic:a", "max", { output_config: { effort: "max" }, temperature: 1 }],
])("the reasoning effort of %s is sent and recorded", async (model, effort, fields) => {
  const { council, head, calls, sent } = await meet(() => undefined, model);
  expect(sent[0]).toMatchObject(fields);
  expect([calls[0].settings.reasoning_effort, head.models.pinned[0].reasoning_effort]).toEqual([
    effort,
    effort,
  ]);
  expect(await council.get("/report")).toContain(`**Reasoning effort.** ${effort}`);
});

describe.concurrent("Anthropic's own replies", () => {
  const message = (reply, more) => ({
    type: "message",
    model: "a",
    content: [
      { type: "thinking", thinking: "SECRET" },
      { type: "text", text: JSON.stringify(reply.valid()) },
    ],
    stop_reason: "end_turn",
    usage: {
      input_tokens: 101,
      cache_read_input_tokens: 300,
      cache_creation_input_tokens: 200,
      output_tokens: 150,
    },
    ...more,
  });
  const fault = (type, text) => ({ type: "error", error: { type, message: text } });

  test("count cached input as input, and keep no thinking", async () => {
    const { calls } = await meet((reply) => reply.send(200, message(reply)), "anthropic:a");
    expect(calls).toMatchObject([
      {
        outcome: "answered",
        usage: { input: 601, cached_input: 300, cache_write: 200, output: 150 },
      },
    ]);
    expect(JSON.stringify(calls)).not.toContain("SECRET");
  });

  test.each([
    ["max_tokens", ["complete", "truncated", "answered"]],
    ["model_context_window_exceeded", ["complete", "truncated", "answered"]],
    ["refusal", ["blocked", "refused"]],
  ])("that stop for %s", async (stop_reason, outcomes) => {
    expect(
      outcomesOf(
        await meet((reply) => reply.send(200, message(reply, { stop_reason })), "anthropic:a"),
      ),
    ).toEqual(outcomes);
  });

  test.each([
    [529, fault("overloaded_error", "Overloaded"), ["complete", "failed", "answered"]],
    [404, fault("not_found_error", "model: a"), ["blocked", "rejected"]],
    [
      400,
      fault("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
      ["blocked", "overflow"],
    ],
    [
      400,
      fault("invalid_request_error", "The compiled grammar is too large."),
      ["complete", "unsupported_format", "answered"],
    ],
  ])("with status %i: %j", async (status, body, outcomes) => {
    expect(
      outcomesOf(await meet((reply) => reply.send(status, body), `anthropic:m${status}`)),
    ).toEqual(outcomes);
  });

  test("a gateway with no Messages API is sent chat completions, as it always was", async () => {
    const { council, head } = await meet((reply) => reply.send(404, "No such route"), "gateway:a");
    expect(head.status).toBe("complete");
    expect(council.requests.map(({ path }) => path)).toEqual([
      "/v1/messages",
      ...Array(8).fill("/v1/chat/completions"),
    ]);
  });
});

test("a server that finds the envelope too large goes on without it, and still gets other schemas", async () => {
  const models = { default: "mock:gpt-6-sol" };
  const request = {
    models,
    evidence: [{ text: caseFor("large") }],
    panel: { size: 3 },
    use_checker: true,
  };
  await (await convene({ ...request, models: { default: "mock:a" } })).rest();
  const council = await convene(
    request,
    (call, reply) =>
      call.all.length === 1 && reply.send(400, error("The compiled grammar is too large.")),
  );
  expect((await council.rest()).status).toBe("complete");
  const formatsOf = (kind) =>
    new Set(council.of(kind).map(({ body }) => body.response_format.type));
  expect([formatsOf("analysis"), formatsOf("check")]).toEqual([
    new Set(["json_object"]),
    new Set(["json_schema"]),
  ]);
});

test("when the seat that goes first meets an outage, the others do not each wait for it in turn", async () => {
  const council = await convene(
    { evidence: [{ text: caseFor("outage") }], models: { default: "mock:gpt-6-terra" } },
    (_, reply) => reply.send(503, error("Down")),
  );
  expect((await council.rest()).status).toBe("blocked");
  const seats = council.requests.map(({ seat }) => seat);
  expect([seats.length, new Set(seats.slice(0, 3)).size, new Set(seats.slice(3, 12)).size]).toEqual(
    [30, 1, 3],
  );
});
