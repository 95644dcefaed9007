// Every claim is checked against its passage, by code and by a checker, on budget that the council can spare.
import { describe, expect, test } from "vitest";
import { groundsIn } from "../../core/claims/marks.ts";
import { expectSoundChain } from "../support/chain.ts";
import { billed, gate } from "../support/model-server.ts";
import { EVIDENCE, OPTIONS, smallRequest } from "../support/requests.ts";
import { claiming, contradicting, INVENTED, judging, MISREAD, SOUND } from "../support/scripts.ts";
import { PRICE, useService } from "../support/service.ts";

const service = await useService({
  providers: (base_url) => ({
    tiny: { base_url, price: PRICE, reasoning_tokens: 0, small: true, temperature: 0.7 },
  }),
});
const { send } = service;
const convene = (fields, script) => service.convene({ use_checker: true, ...fields }, script);

const markOn = (value, { claim }) => groundsIn(value).find((ground) => ground.claim === claim);

const BY_CODE = {
  support: "unsupported",
  support_note: "97% and 4,200 are not in E1.2",
  marked_by: "code",
};

/** `first` is the kind of the first round, `writes` that of the turn that writes the ruling, and `again` that of a second. */
const CASES = [
  { protocol: "evidence", first: "analysis", writes: "synthesis", calls: 7 },
  { protocol: "panel", first: "analysis", writes: "verdict", calls: 13 },
  {
    protocol: "panel",
    panel: { mode: "local_cross_exam" },
    first: "analysis",
    writes: "played",
    again: "verdict",
    calls: 4,
  },
  { protocol: "vote", first: "vote", writes: "recommendation", calls: 4 },
  { protocol: "four-voice", first: "opening", writes: "synthesis", calls: 6 },
];

describe.concurrent.each(CASES)(
  "$protocol, ruled by $writes",
  ({ first, writes, again = writes, calls, ...request }) => {
    test("true claims are supported, in the ruling and in each submission, by a checker that sees nothing else", async () => {
      const council = await convene(request);
      const head = await council.rest();
      const grounds = groundsIn([head.ruling, head.rounds]);
      expect(grounds.length).toBeGreaterThan(5);
      for (const ground of grounds)
        expect(ground).toMatchObject({
          support: "supported",
          support_note: null,
          marked_by: "a-2026",
        });
      expect(head.spend).toMatchObject(billed(council.requests));

      expect(council.of("check").length).toBeGreaterThan(0);
      const secrets = [
        "move the database",
        ...OPTIONS,
        ...head.personas.map(({ mandate }) => mandate),
      ];
      for (const { text } of council.of("check"))
        for (const words of secrets) expect(text).not.toContain(words);
      expect(await council.get("/report")).not.toMatch(/Unsupported|Unchecked/);
      expectSoundChain(await council.revisions());
    });

    test("a seat's invented figure is sent back once, and then stands as unsupported before whoever rules", async () => {
      const council = await convene(request, (call, reply) => {
        if (call.kind === first && call.seat === call.all.find(({ kind }) => kind === first).seat)
          claiming(reply, INVENTED);
      });
      const head = await council.rest();
      const tries = council.of(first).filter(({ seat }) => seat === council.of(first)[0].seat);
      expect(tries).toHaveLength(2);
      expect(tries[1].text).toContain(BY_CODE.support_note);
      expect(head.status).toBe("complete");
      expect(markOn(head.rounds, INVENTED)).toMatchObject(BY_CODE);
      expect(council.of(writes)[0].text).toContain(
        `[UNSUPPORTED: ${BY_CODE.support_note}] ${INVENTED.claim}`,
      );
      expect(council.of("check").filter(({ text }) => text.includes(INVENTED.claim))).toEqual([]);
      expect(await council.get("/report")).toMatch(
        /Unsupported, from [^\n]*97% and 4,200 are not in E1\.2\. Checked by code/,
      );
    });

    test("a ruling whose ground the checker contradicts is written again without it", async () => {
      const council = await convene(
        { ...request, require_approval: ["unsupported"] },
        (call, reply) => {
          contradicting(call, reply);
          if (call.kind === writes && call.try === 1) claiming(reply, MISREAD);
        },
      );
      const head = await council.rest();
      expect(head).toMatchObject({ status: "complete", approvals: [] });
      expect(markOn(head.ruling, MISREAD)).toBeUndefined();
      expect(council.of(again).at(-1).text).toMatch(
        /Claims that failed">\nClaims:\n- The new service served 900 [^\n]*The old cluster/,
      );
    });

    test("it gets one such chance, and then waits for a person only if the request says so", async () => {
      const insisting = (call, reply) => {
        contradicting(call, reply);
        if (call.kind === writes || call.kind === again) claiming(reply, MISREAD);
      };
      const free = await convene(request, insisting);
      expect(markOn((await free.rest()).ruling, MISREAD)).toMatchObject({
        support: "unsupported",
        marked_by: "a-2026",
      });
      expect(free.requests.filter(({ kind }) => kind === writes || kind === again)).toHaveLength(2);
      expect(free.of("check").filter(({ text }) => text.includes(MISREAD.claim))).toHaveLength(1);

      const gated = await convene({ ...request, require_approval: ["unsupported"] }, insisting);
      const { blocker, approvals } = await gated.rest();
      expect(blocker).toMatchObject({
        kind: "approval",
        message: expect.stringContaining("does not bear out"),
      });
      expect(markOn(approvals[0].proposal, MISREAD).support).toBe("unsupported");
      expect((await gated.command("/approvals/A1", { decision: "approve" })).status).toBe(
        "complete",
      );
    });

    test("with no call to spare it completes as it would have, and the report says why nothing was checked", async () => {
      const council = await convene(
        { ...request, budget: { max_model_calls: calls } },
        (call, reply) => {
          const option = call.kind === "analysis" ? { option: OPTIONS[0] } : {};
          if (call.kind === first || call.kind === writes) claiming(reply, INVENTED, option);
        },
      );
      const head = await council.rest();
      expect(head.status).toBe("complete");
      expect(council.requests).toHaveLength(calls);
      const [invented, other] = head.ruling.grounds;
      expect(invented).toMatchObject(BY_CODE);
      expect(other).toMatchObject({ support: "unchecked", marked_by: null });
      const report = await council.get("/report");
      expect(report).toContain("max_model_calls had no room to spare for the checker");
      expect(report).toContain("max_model_calls had no room to spare for a second ruling");
    });
  },
);

describe.concurrent("the budget", () => {
  test.each([9, 10, 11, 14, 18, 24])(
    "of %i calls still holds the two repairs that the ruling needs",
    async (most) => {
      const council = await convene(
        { models: { checker: "tiny:t" }, budget: { max_model_calls: most } },
        (call, reply) => {
          if (call.kind === "analysis") claiming(reply, INVENTED);
          if (call.kind === "synthesis" && call.try < 3) reply.say("No.");
        },
      );
      expect((await council.rest()).status).toBe("complete");
      expect(council.requests.length).toBeLessThanOrEqual(most);
    },
  );

  test("of 8 calls still holds a ruling after a denial", async () => {
    const council = await convene({ require_approval: ["ruling"], budget: { max_model_calls: 8 } });
    await council.rest();
    await council.command("/approvals/A1", { decision: "deny" });
    expect((await council.command("/resume", { answer: "Try again." })).approvals).toHaveLength(2);
  });

  test("goes to the ruling's claims before the seats'", async () => {
    const council = await convene({
      models: { checker: "tiny:t" },
      budget: { max_model_calls: 12 },
    });
    const { ruling } = await council.rest();
    expect(groundsIn(ruling).map(({ support }) => support)).not.toContain("unchecked");
    expect(council.requests.findIndex(({ kind }) => kind === "check")).toBe(7);
  });

  test("of tokens that completed a council with no checker completes one with it", async () => {
    const plain = await convene({ use_checker: false, effort: "brief", budget: { max_tokens: 1 } });
    let head = await plain.rest();
    while (head.exhaustion)
      head = await plain.command("/resume", { budget: { max_tokens: head.exhaustion.needed } });
    // The two requests differ by their tags, and by the marks.
    const council = await convene({ budget: { max_tokens: head.budget.max_tokens + 1500 } });
    expect(await council.rest()).toMatchObject({ status: "complete", effort: "brief" });
  });

  test("that stops the council in any case skips no check, so a raise gets them all", async () => {
    const council = await convene({ budget: { max_model_calls: 6 } });
    const { exhaustion } = await council.rest();
    expect(exhaustion).toMatchObject({ needed: 7, suggested_budget: { max_model_calls: 7 } });
    const head = await council.command("/resume", { budget: exhaustion.budget_with_checks });
    expect(new Set(groundsIn([head.rounds, head.ruling]).map(({ support }) => support))).toEqual(
      new Set(["supported"]),
    );
  });

  test.each([{ max_model_calls: 2 }, { max_tokens: 9000 }, { max_cost_usd: 0.01 }])(
    "that is suggested after a stop under %o has room for every check",
    async (budget) => {
      const council = await convene({ budget, models: { checker: "tiny:t" } });
      const head = await council.command("/resume", {
        budget: (await council.rest()).exhaustion.budget_with_checks,
      });
      expect(
        groundsIn([head.rounds, head.ruling]).filter(({ support }) => support !== "supported"),
      ).toEqual([]);
      expect(head.status).toBe("complete");
    },
  );

  test("is estimated with the checks apart", async () => {
    const estimate = async (fields) =>
      (await send("POST", "/v1/estimates", smallRequest({ effort: "brief", ...fields }))).body;
    const [none, large, small] = await Promise.all(
      [{}, { use_checker: true }, { use_checker: true, models: { checker: "tiny:t" } }].map(
        estimate,
      ),
    );
    expect([none, large, small].map(({ calls, check_calls }) => [calls, check_calls])).toEqual([
      [7, 0],
      [7, 3],
      [7, 26],
    ]);
    expect(large.likely.tokens).toBeGreaterThan(none.likely.tokens);
    expect(large.worst_case.tokens).toBeGreaterThan(none.worst_case.tokens);
  });
});

describe.concurrent("the checker", () => {
  const ruledOn = async (ground, script, fields) => {
    const council = await convene(fields, (call, reply) => {
      if (call.kind === "synthesis") claiming(reply, ground);
      else return script(call, reply);
    });
    const head = await council.rest();
    expect(head.status).toBe("complete");
    return { council, mark: markOn(head.ruling, ground) };
  };

  test("works beside the next round", async () => {
    const checked = gate();
    const council = await convene({}, async (call) => {
      if (call.kind === "check") checked.open();
      if (call.kind === "critique") await checked.opened;
    });
    expect((await council.rest()).status).toBe("complete");
  });

  test("that is large accuses a claim that is not stated", async () => {
    const { mark } = await ruledOn(
      MISREAD,
      judging(MISREAD, { evidence_sentence: "", verdict: "not_stated" }),
    );
    expect(mark).toMatchObject({ support: "unsupported", support_note: "E1.1 does not say so" });
  });

  test("that lists its verdicts in another order has each put to its own claim", async () => {
    const { council, mark } = await ruledOn(MISREAD, (call, reply) => {
      if (call.kind === "analysis") claiming(reply, MISREAD);
      if (call.kind !== "check" || !reply.valid().checks) return;
      const backwards = ({ checks }) => reply.answer({ checks: checks.toReversed() });
      contradicting(call, { ...reply, answer: backwards });
      if (!reply.response.headersSent) backwards(reply.valid());
    });
    expect(mark.support).toBe("unsupported");
    expect(JSON.stringify(await council.get())).not.toContain("quotation is not in");
  });

  test("that judges one claim twice, and another not at all, is sent back", async () => {
    const council = await convene({}, (call, reply) => {
      if (call.kind === "analysis") reply.answer({ grounds: [SOUND, MISREAD] });
      if (call.kind !== "check" || call.try > 1) return;
      const { checks } = reply.valid();
      reply.answer({ checks: checks.with(1, checks[0]) });
    });
    await council.rest();
    const [sentBack, ...others] = (await council.calls()).filter((c) => c.outcome === "invalid");
    expect(sentBack.problems.join()).toMatch(/one entry for each number from 1 to \d/);
    expect(others).toEqual([]);
  });

  test("that is small gets one claim a call, at no temperature, and its doubt accuses nobody", async () => {
    const doubting = judging(MISREAD, { evidence_sentence: "", verdict: "unclear" });
    const { council, mark } = await ruledOn(MISREAD, doubting, { models: { checker: "tiny:t" } });
    expect(mark).toMatchObject({
      support: "unchecked",
      support_note: "The checker doubts that E1.1 says so",
      marked_by: "t-2026",
    });
    for (const { body, text } of council.of("check")) {
      expect(body).toMatchObject({ model: "t", temperature: 0 });
      expect(text.match(/<material title="Claim">/g)).toHaveLength(1);
      expect(text).not.toContain("not_stated");
    }
    expect(council.of("synthesis")).toHaveLength(1);
  });

  test.each(["supported", "contradicted"])(
    "that says %s, and copies what is not there, is not believed",
    async (verdict) => {
      const { mark } = await ruledOn(
        MISREAD,
        judging(MISREAD, { evidence_sentence: MISREAD.claim, verdict }),
      );
      expect(mark).toMatchObject({
        support: "unchecked",
        support_note: "The checker's quotation is not in E1.1",
      });
    },
  );

  test.each([
    ["is down", (reply) => reply.send(503, { error: { message: "Overloaded." } }), /Overloaded/],
    ["refuses the key", (reply) => reply.send(401, { error: { message: "Bad key." } }), /Bad key/],
    ["writes nonsense", (reply) => reply.say("Fine."), /no whole JSON/],
  ])("that %s leaves claims unchecked, and the report says why", async (_, fail, why) => {
    const { council, mark } = await ruledOn(
      SOUND,
      (call, reply) => call.kind === "check" && fail(reply),
    );
    expect(mark).toMatchObject({ support: "unchecked", support_note: expect.stringMatching(why) });
    expect(await council.get("/report")).toMatch(why);
    expect(council.of("check").length).toBeLessThanOrEqual(9);
  });

  test.each([
    ["E1.2 The new service refused 14 of our 212 stored queries", "supported"],
    ["line 3; fact, 2026-11-02\n[E1.2] the new service REFUSED 14 … stored queries.", "supported"],
    ["line 3; fact, 2026-11-02", "unchecked"],
    ["E1.2", "unchecked"],
  ])("that copies %j leaves the claim %s", async (evidence_sentence, support) => {
    const { mark } = await ruledOn(
      SOUND,
      judging(SOUND, { evidence_sentence, verdict: "supported" }),
    );
    expect(mark.support).toBe(support);
  });

  test("that is down gives way to a fallback", async () => {
    const failing = (call, reply) =>
      call.model === "down" && reply.send(401, { error: { message: "Bad key." } });
    const { mark } = await ruledOn(SOUND, failing, {
      models: { checker: "mock:down", fallback: ["mock:b"] },
    });
    expect(mark).toMatchObject({ support: "supported", marked_by: "b-2026" });
  });

  test("that hangs is cut off while the council still has time to rule", async () => {
    const council = await convene(
      { budget: { max_seconds: 12 } },
      (call, reply) => call.kind === "check" && reply.hang(),
    );
    const head = await council.rest();
    expect(head.status).toBe("complete");
    expect(head.ruling.grounds[0].support).toBe("unchecked");
  });

  test("is shown the constraints for a claim on the brief, and never the question", async () => {
    const ground = { claim: "Two engineers are free for ten weeks.", citation: "brief" };
    const { council, mark } = await ruledOn(ground, () => undefined, {
      constraints: ["Two engineers are free for ten weeks"],
    });
    expect(mark.support).toBe("supported");
    expect(council.of("check").at(-1).text).not.toContain("move the database");
  });

  test("has events of its own, which are no seat's", async () => {
    const council = await convene();
    await council.rest();
    const events = await council.get("/events");
    expect(events.match(/^event: check$/gm)).toHaveLength(council.of("check").length);
    expect(events.match(/^event: seat$/gm)).toHaveLength(7);
  });
});

describe.concurrent("code", () => {
  test("lets a repair stand that mends the claim", async () => {
    const council = await convene(
      {},
      (call, reply) =>
        call.kind === "synthesis" && claiming(reply, call.try === 1 ? INVENTED : SOUND),
    );
    const { ruling } = await council.rest();
    expect(ruling.grounds[0]).toMatchObject({ ...SOUND, support: "supported" });
    expect(council.of("synthesis")).toHaveLength(2);
  });

  test("lets a reply stand, with its mark, if the repair of its claim cannot be had", async () => {
    const council = await convene({}, (call, reply) => {
      if (call.kind !== "synthesis") return;
      if (call.try === 1) claiming(reply, INVENTED);
      else reply.send(401, { error: { message: "Bad key." } });
    });
    expect((await council.rest()).ruling.grounds[0]).toMatchObject(BY_CODE);
  });

  test("takes a passage's date, an item as a whole, and a sum of two claims' figures", async () => {
    const grounds = [
      {
        claim: "On 2 November 2026 the old cluster served 900 reads a second, as E1.1 says.",
        citation: "E1.1",
      },
      { claim: "The new service refused 14 of 212 queries.", citation: "E1" },
      { claim: "That leaves 198 queries.", citation: "E1.1" },
    ];
    const council = await convene(
      { use_checker: false },
      (call, reply) => call.kind === "synthesis" && reply.answer({ grounds }),
    );
    expect((await council.rest()).ruling.grounds.map(({ support }) => support)).toEqual([
      "unchecked",
      "unchecked",
      "unchecked",
    ]);
  });

  test("marks a figure in a ruling's prose that is nowhere in the pack or the brief, and no other", async () => {
    const council = await convene(
      { constraints: ["At most $45,000"], evidence: EVIDENCE },
      (call, reply) => {
        if (call.kind !== "synthesis") return;
        reply.answer({
          rationale:
            "S2 and two other seats note that 14 queries fail, 290 reads are spare, and it costs under $45,000. Uptime is 99.95%.",
          ruling: {
            ...reply.valid().ruling,
            next_actions: ["Review it in 30 days.", "Move the 8,300 tables."],
          },
          grounds: [{ claim: "It served 900 reads, and needed 610.", citation: "E1.1" }],
        });
      },
    );
    const { ruling } = await council.rest();
    expect(ruling.stray_figures).toEqual([
      { figure: "99.95%", field: "rationale" },
      { figure: "8,300", field: "next_actions" },
    ]);
    expect(await council.get("/report")).toContain(
      "**Not in the brief or the evidence.** 99.95% (in the rationale)",
    );
  });

  test("counts a vote whose every ground has failed", async () => {
    const council = await convene({ protocol: "vote" }, (call, reply) => {
      if (call.kind === "vote") reply.answer({ vote: "PRO", grounds: [INVENTED] });
    });
    expect((await council.rest()).ruling).toMatchObject({
      consensus: "strong_accept",
      tally: { pro: 3 },
    });
  });
});

test("a council of format 1 is not checked, says so, and refuses what it cannot hold", async () => {
  const draft = await service.conveneIn(1, { start: false });
  for (const fields of [
    { effort: "thorough" },
    { require_approval: ["unsupported"] },
    { models: { checker: "mock:b" } },
  ])
    expect(await draft.send("PATCH", "", fields)).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining("format") },
    });
  const head = await draft.command("/start");
  expect(head).toMatchObject({
    status: "complete",
    protocol_version: 1,
    spend: { model_calls: 7 },
  });
  expect(head.ruling.grounds[0]).toMatchObject({
    support: "unchecked",
    support_note: expect.stringContaining("before claims were checked"),
  });
});

test("a claim may name its document as the title does, though its passage does not", async () => {
  const text = `PEP: 723\nTitle: Inline script metadata\n\n${EVIDENCE[0].text}`;
  const named = {
    claim: "PEP 723 says that the new service refused 14 queries.",
    citation: "E1.2",
  };
  const bare = { claim: "The new service refused 723 queries.", citation: "E1.2" };
  const council = await convene({ use_checker: false, evidence: [{ text }] }, (call, reply) => {
    if (call.kind === "synthesis") reply.answer({ grounds: [named, bare] });
  });
  const { ruling } = await council.rest();
  expect(ruling.grounds.map(({ support_note }) => support_note.startsWith("723"))).toEqual([
    false,
    true,
  ]);
});
