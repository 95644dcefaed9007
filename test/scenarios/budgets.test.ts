import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { countWords, stringsIn } from "../../core/base/text.ts";
import { billed } from "../support/model-server.ts";
import { personas } from "../support/requests.ts";
import { PRICE, useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { convene, send, ledger } = await useService({
  providers: (base_url) => ({
    unpriced: { base_url },
    small: {
      base_url,
      price: PRICE,
      reasoning_tokens: 0,
      models: { "8k": { context_window: 8192 }, "4k": { context_window: 5500 } },
    },
  }),
});

const reservedTokens = (calls) => calls.map(({ reserved }) => reserved.tokens);

describe("a stop and a resume", () => {
  test("a stopped council's pack is not kept in memory", async () => {
    const council = await convene({ budget: { max_model_calls: 1 }, start: false });
    const pack = async () => ledger.pack(await ledger.head(council.id));
    const before = await pack();
    expect(await pack()).toBe(before);
    expect((await council.command("/start")).status).toBe("exhausted");
    await expectSoon(async () => (await pack()) === before, { timeout: 10_000 }).toBe(false);
  });

  test("at every single call also make no request twice", async () => {
    const council = await convene({ budget: { max_model_calls: 1 } });
    let head = await council.rest();
    while (head.status === "exhausted") {
      head = await council.command("/resume", {
        budget: { max_model_calls: head.exhaustion.needed },
      });
    }
    expect(head.status).toBe("complete");
    expect(council.requests).toHaveLength(7);
  });

  test("between a bad reply and its repair go on with the repair", async () => {
    const council = await convene({ budget: { max_model_calls: 7 } }, (call, reply) => {
      if (call.kind === "synthesis" && call.try === 1) reply.say("No.");
    });
    await council.command("/resume", (await council.rest()).next[0].body);
    expect(council.of("synthesis").map(({ text }) => text.includes("was sent back"))).toEqual([
      false,
      true,
    ]);
  });
});

describe("suggested_budget finishes the council", () => {
  const tight = [
    { max_rounds: 0 },
    { max_rounds: 1 },
    { max_tokens: 100 },
    { max_tokens: 9000 },
    { max_cost_usd: 0 },
    { max_cost_usd: 0.011 },
    { max_rounds: 1, max_tokens: 100, max_cost_usd: 0.001, max_model_calls: 2 },
  ];
  // The worst that may happen with no retry: replies at their word limit, and every call charged in full.
  const costly = (call, reply) =>
    reply.edited((choice, body) => {
      if (call.seat !== "controller") {
        const others = { ...reply.valid(), rationale: "" };
        const room = 350 - countWords(stringsIn(others).join(" "));
        choice.message.content = JSON.stringify({
          ...others,
          rationale: "considerable ".repeat(room),
        });
      }
      delete body.usage;
    });

  test.concurrent.each(
    tight.flatMap((budget) => [
      [budget, "usual"],
      [budget, "costly"],
    ]),
  )("after a stop under %o, with %s calls", async (budget, kind) => {
    const council = await convene(
      { panel: undefined, effort: "brief", budget },
      kind === "costly" ? costly : undefined,
    );
    const { exhaustion, spend } = await council.rest();
    expect(budget).toHaveProperty(exhaustion.limit);
    expect(spend[exhaustion.limit.replace("max_", "")]).toBeLessThanOrEqual(
      budget[exhaustion.limit],
    );

    const head = await council.command("/resume", { budget: exhaustion.suggested_budget });
    expect(head).toMatchObject({ status: "complete", spend: { model_calls: 12 } });
  });
});

describe("reservations", () => {
  test("when a round's seats do not all fit at once, they run in turn and nothing stops", async () => {
    // So many that their reservations pass the budget whatever the lengths of the replies.
    const panel = { personas: personas(7) };
    const unlimited = await convene({ panel });
    const { spend } = await unlimited.rest();
    const largest = Math.max(...reservedTokens(await unlimited.calls()));

    const council = await convene({ panel, budget: { max_tokens: spend.tokens + largest } });
    const head = await council.rest();
    const critiques = (await council.calls()).filter(({ round }) => round?.kind === "critique");
    const together = reservedTokens(critiques).reduce((sum, tokens) => sum + tokens);
    expect(billed(council.of("analysis")).tokens + together).toBeGreaterThan(
      head.budget.max_tokens,
    );
    expect(head.status).toBe("complete");
  });

  test("a resume that still does not fit is refused with the figure that would", async () => {
    const council = await convene({ budget: { max_tokens: 10 } });
    const stopped = await council.rest();
    const { needed, suggested_budget } = stopped.exhaustion;

    const refused = await council.post("/resume", { budget: { max_tokens: needed - 1 } });
    expect(refused).toMatchObject({
      status: 422,
      body: { limit: "max_tokens", needed, suggested_budget },
    });
    expect((await council.get()).manifest_id).toBe(stopped.manifest_id);
    expect(
      (await council.command("/resume", { budget: { max_tokens: needed } })).spend.model_calls,
    ).toBe(1);
  });

  test("a call billed past its cap is marked, and the council stops", async () => {
    const council = await convene(
      { panel: undefined, budget: { max_tokens: 20_000 } },
      (_, reply) =>
        reply.edited((_choice, { usage }) =>
          Object.assign(usage, { completion_tokens: 50_000, total_tokens: 0 }),
        ),
    );
    expect(await council.rest()).toMatchObject({
      exhaustion: { limit: "max_tokens" },
      spend: billed(council.requests),
    });
    expect(await council.calls()).toMatchObject([{ overrun: true, outcome: "answered" }]);
  });
});

describe("time", () => {
  test("the limit cuts off a server that never answers, and time at rest is free", async () => {
    let answering = false;
    const council = await convene(
      { budget: { max_seconds: 0.5 } },
      (_, reply) => answering || reply.hang(),
    );
    const stopped = await council.rest();
    expect(stopped.exhaustion.limit).toBe("max_seconds");
    expect(stopped.spend.elapsed_seconds).toBeGreaterThanOrEqual(0.5);
    const cut = await council.calls();
    for (const call of cut)
      expect(call).toMatchObject({ outcome: "cut_off", estimated: true, charged: call.reserved });

    expect(
      (
        await council.post("/resume", {
          budget: { max_seconds: stopped.spend.elapsed_seconds + 0.01 },
        })
      ).status,
    ).toBe(422);
    await sleep(600);
    answering = true;
    const resumed = await council.post("/resume", { budget: { max_seconds: 100 } });
    expect(resumed.body.spend.elapsed_seconds).toBe(stopped.spend.elapsed_seconds);
    const head = await council.rest();
    const sinceResume = Date.parse(head.created_at) - Date.parse(resumed.body.created_at);
    expect(head.status).toBe("complete");
    expect(
      Math.round((head.spend.elapsed_seconds - stopped.spend.elapsed_seconds) * 1000),
    ).toBeLessThanOrEqual(sinceResume);
  });

  test("a limit that a resume lowers reaches the calls in flight", async () => {
    const council = await convene({}, (_, reply) => reply.hang());
    await expectSoon(() => council.requests.length).toBe(3);
    await council.post("/pause");
    const head = await council.command("/resume", { budget: { max_seconds: 0.1 } });
    expect(head).toMatchObject({ exhaustion: { limit: "max_seconds" }, spend: { model_calls: 3 } });
  });

  test("the part of a back-off that passes at rest is free", async () => {
    const council = await convene(
      {
        panel: undefined,
        models: { default: "mock:slowed" },
        budget: { max_seconds: 30, max_model_calls: 2 },
      },
      (_, reply) => reply.send(429, { error: { message: "Slow down" } }, { "retry-after": "50" }),
    );
    const { exhaustion } = await council.rest();
    await sleep(300);
    expect((await council.post("/resume")).body.needed).toBeLessThanOrEqual(
      exhaustion.needed - 0.25,
    );
  });

  test("a wait that would pass the limit stops the council at once", async () => {
    const request = {
      panel: undefined,
      models: { default: "mock:spent" },
      budget: { max_seconds: 600 },
    };
    const council = await convene(request, (_, reply) =>
      reply.send(429, { error: { message: "Slow down" } }, { "retry-after": "3600" }),
    );
    const { exhaustion } = await council.rest();
    expect(exhaustion.limit).toBe("max_seconds");
    expect(exhaustion.suggested_budget.max_seconds).toBeGreaterThan(3600);
    expect(council.requests).toHaveLength(1);

    const next = await convene(request);
    const { exhaustion: shared } = await next.rest();
    expect([shared.limit, shared.needed > 3500, next.requests]).toEqual(["max_seconds", true, []]);
    expect((await next.command("/resume")).status).toBe("complete");
  });
});

describe("a model with no known price", () => {
  const models = { default: "unpriced:x" };

  test("costs null, not nothing", async () => {
    const head = await (await convene({ models })).rest();
    expect(head).toMatchObject({
      status: "complete",
      spend: { cost_usd: null },
      budget: { max_cost_usd: null },
    });
  });

  test("cannot be given a limit on cost, even as a fallback", async () => {
    const request = {
      question: "Go?",
      models: { fallback: ["unpriced:x"] },
      budget: { max_cost_usd: 1 },
    };
    const { status, body } = await send("POST", "/v1/councils", request);
    expect(status).toBe(422);
    expect(body.errors).toEqual([
      {
        pointer: "/budget/max_cost_usd",
        reason: "no_price",
        models: ["unpriced:x"],
        detail: expect.stringContaining("COUNCIL_MODEL_PRICE"),
      },
    ]);
  });

  test("is left behind by a draft, which then has the default limit", async () => {
    const draft = await convene({ models, start: false });
    const { body } = await draft.send("PATCH", "", { models: { default: "mock:a" } });
    expect(body.budget.max_cost_usd).toBe(5);
  });

  test("can be resumed on only by lifting that limit", async () => {
    const council = await convene({ budget: { max_model_calls: 1 } });
    await council.rest();
    expect((await council.post("/resume", { models, budget: { max_model_calls: 7 } })).status).toBe(
      422,
    );
    const head = await council.command("/resume", {
      models,
      budget: { max_model_calls: 7, max_cost_usd: null },
    });
    expect(head.status).toBe("complete");
  });
});

describe("a small context", () => {
  test("is refused before anything is paid, with the panel size that would fit", async () => {
    const request = {
      question: "Go?",
      options: ["Yes", "No"],
      models: { default: "small:4k" },
      panel: { size: 7 },
    };
    const { status, body } = await send("POST", "/v1/councils", request);
    expect([status, body.code]).toEqual([422, "context_too_small"]);
    const size = body.panel_size_that_fits;
    expect(body.detail).toContain(`A panel of ${size} would fit`);
    expect(
      (await send("POST", "/v1/estimates", { ...request, panel: { size: size + 1 } })).status,
    ).toBe(422);
    expect((await send("POST", "/v1/estimates", { ...request, panel: { size } })).status).toBe(200);
  });

  test("is offered no extra round whose replies it could not read", async () => {
    const long = "qz7 ".repeat(50);
    const offers = async (words) => {
      const request = {
        models: { controller: "small:8k" },
        evidence: [{ text: "word ".repeat(words) }],
      };
      const council = await convene(request, (call, reply) => {
        if (call.seat !== "controller") reply.answer({ rationale: long, recommendation: long });
      });
      expect((await council.rest()).status).toBe("complete");
      return council.of("synthesis")[0].text.includes("another_round");
    };
    expect([await offers(100), await offers(2500)]).toEqual([true, false]);
  });

  test("gets digests of long replies", async () => {
    const rationale = "qz7 ".repeat(290).trim();
    const council = await convene(
      { models: { controller: "small:8k" }, panel: { size: 5 } },
      (call, reply) => {
        if (call.seat !== "controller") reply.answer({ rationale });
      },
    );
    expect((await council.rest()).status).toBe("complete");
    expect(council.of("critique")[0].text).toContain(rationale);
    expect(council.of("synthesis")[0].text).not.toContain(rationale);
    expect(council.of("synthesis")[0].text.match(/^Why: qz7.*…$/gm)).toHaveLength(10);
  });
});

test("an estimate counts the calls, bounds the cost, names the gaps and stores nothing", async () => {
  const request = { question: "Is an estimate free?", evidence: [{ text: "It should be." }] };
  const { body: estimate } = await send("POST", "/v1/estimates", request);
  expect(estimate).toMatchObject({ calls: 12, depth: 4, rounds: 2, suggested_budget: {} });
  expect(estimate.gaps).toContainEqual({ pointer: "/evidence", detail: "1 item with no date." });
  expect(estimate.likely.cost_usd).toBeLessThan(estimate.worst_case.cost_usd);
  expect((await send("GET", "/v1/councils?q=estimate")).body.items).toEqual([]);

  const council = await convene({ ...request, options: undefined, panel: undefined });
  await council.rest();
  const reserved = reservedTokens(await council.calls()).reduce((sum, tokens) => sum + tokens);
  expect(reserved).toBeLessThanOrEqual(estimate.worst_case.tokens);
});
