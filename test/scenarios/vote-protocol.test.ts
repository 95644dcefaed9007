import { describe, expect, test } from "vitest";
import { expectSoundChain } from "../support/chain.ts";
import { gate } from "../support/model-server.ts";
import { EVIDENCE } from "../support/requests.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const service = await useService();

const SEATS = ["skeptic", "pragmatist", "critic"];
const DEADLOCK = "PRO CON ABSTAIN";

const convene = (script, fields) => service.convene({ protocol: "vote", ...fields }, script);

/** Each string is one attempt's votes, in the seats' order. The last goes on for ever. */
const voting =
  (...attempts) =>
  (call, reply) => {
    const votes = (attempts[call.try - 1] ?? attempts.at(-1)).split(" ");
    if (call.kind === "vote")
      reply.answer({ vote: votes[SEATS.indexOf(call.seat)], confidence: 0.7 });
  };

const reword = (council, words, more) =>
  council.command("/resume", { question: `${words} ${council.question}`, ...more });

describe("the ten patterns", () => {
  test.concurrent.each([
    ["PRO PRO PRO", "strong_accept", "accept", []],
    ["PRO CON PRO", "weak_accept", "accept", ["pragmatist"]],
    ["ABSTAIN PRO PRO", "accept_with_uncertainty", "accept", ["skeptic"]],
    ["CON CON ABSTAIN", "reject_with_uncertainty", "reject", ["critic"]],
    ["CON PRO CON", "weak_reject", "reject", ["pragmatist"]],
    ["CON CON CON", "strong_reject", "reject", []],
  ])("%s is %s", async (votes, consensus, option, dissenters) => {
    const council = await convene(voting(votes));
    const { ruling, dissent, spend } = await council.rest();
    expect(ruling).toMatchObject({
      consensus,
      option,
      override: null,
      unanimous: dissenters.length === 0,
    });
    expect(ruling.votes.map(({ vote }) => vote).join(" ")).toBe(votes);
    expect(dissent.map(({ persona_id }) => persona_id)).toEqual(dissenters);
    expect(spend).toMatchObject({ model_calls: 4, attempts: 1, rounds: 1 });
  });

  test("a decision record does not give an abstainer a position", async () => {
    const council = await convene(voting("ABSTAIN PRO PRO"));
    await council.rest();
    expect(await council.get("/report?format=adr")).toContain("skeptic (flaws), abstaining");
  });

  test.concurrent.each([
    DEADLOCK,
    "PRO ABSTAIN ABSTAIN",
    "ABSTAIN CON ABSTAIN",
    "ABSTAIN ABSTAIN ABSTAIN",
  ])("%s is a deadlock, and the controller is not paid", async (votes) => {
    const council = await convene(voting(votes));
    const { blocker, ruling } = await council.rest();
    expect(blocker).toEqual({
      kind: "deadlock",
      message: expect.stringContaining("attempt 1 of 3 (2 remaining)"),
    });
    expect(ruling).toBeNull();
    expect(council.requests).toHaveLength(3);
  });
});

describe("what a seat is sent", () => {
  const brief = {
    constraints: ["Two engineers"],
    success_criteria: ["No data loss"],
    required_output: "A plan",
  };

  test("is its lens in the system message, and the same formulated question as the others", async () => {
    const council = await convene(undefined, brief);
    const { rounds } = await council.rest();
    const sent = council.of("vote").map(({ body }) => body.messages);
    for (const messages of sent)
      expect(messages.map(({ role }) => role)).toEqual(["system", "user"]);
    expect(new Set(sent.map(([system]) => system.content)).size).toBe(3);
    expect(new Set(sent.map(([, user]) => user.content)).size).toBe(1);
    const [[, { content }]] = sent;
    expect(content).toMatch(/Should we move.*Move now.*No data loss.*Two engineers.*900 reads/s);
    expect(content.replace(/<material .*?<\/material>/gs, "").trim()).toBe("");
    const [skeptic, pragmatist, critic] = rounds[0].submissions;
    expect([
      skeptic.risks.length,
      pragmatist.alternatives.length,
      critic.assumptions.length,
    ]).toEqual([3, 2, 2]);
  });

  test("keeps that user message through both repairs", async () => {
    const council = await convene(
      (call, reply) => call.seat === "skeptic" && call.try < 3 && reply.answer({ risks: ["One."] }),
    );
    expect((await council.rest()).status).toBe("complete");
    expect(
      council.of("vote").filter(({ text }) => text.includes("sent back:\n- risks")),
    ).toHaveLength(2);
    expect(new Set(council.of("vote").map(({ body }) => body.messages[1].content)).size).toBe(1);
  });

  test("holds no earlier verdict, which only the controller sees", async () => {
    const first = await (await convene()).rest();
    const council = await convene(undefined, {
      follows: first.manifest_id,
      include_previous_verdict: true,
    });
    await council.rest();
    expect(council.requests.map(({ text }) => text.includes(first.ruling.decision))).toEqual([
      false,
      false,
      false,
      true,
    ]);
  });

  test("is flagged at creation if it leans, and the flag shows in the gate", async () => {
    const council = await convene(undefined, { question: "Surely we should move, right?" });
    const flag = 'The wording pushes toward one answer: "surely", "right?".';
    expect(council.created.notices).toEqual([flag]);
    expect((await council.rest()).ruling.gate.flags).toEqual([flag]);
    expect(await council.get("/report")).toMatch(/### Gate.*Flag.*surely/s);
  });
});

describe("the controller", () => {
  test("gives the dissent its fate, and the report opens with the votes", async () => {
    const council = await convene((call, reply) => {
      if (call.kind === "vote") return voting("CON PRO PRO")(call, reply);
      const { seats } = reply.valid();
      const dissent =
        call.try === 1 ? undefined : { fate: "open", reason: "No one has tested it." };
      reply.answer({ seats: { ...seats, skeptic: { ...seats.skeptic, dissent } } });
    });
    const { dissent, ruling } = await council.rest();
    expect(council.of("recommendation")).toHaveLength(2);
    expect(dissent).toMatchObject([
      { persona_id: "skeptic", vote: "CON", option: "reject", fate: "open" },
    ]);
    expect(ruling.gate.checks.map(({ passed }) => passed)).toEqual(Array(6).fill(true));
    const report = await council.get("/report");
    expect(report).toMatch(
      /^## .*\n\n\| Seat \| Vote \| Confidence.*\n.*\n\| skeptic \| CON \| 0.7 \|/,
    );
    expect(report).toMatch(
      /attempt 1 of 3 \(2 remaining\).*Best points.*Still open: No one has tested it.*Action items.*Gate/s,
    );
  });

  test("is sent back for giving one seat's point to another", async () => {
    const council = await convene((call, reply) => {
      if (call.kind !== "recommendation" || call.try > 1) return;
      const { seats } = reply.valid();
      const best_point = JSON.parse(call.all.find(({ seat }) => seat === "critic").said).reasoning;
      reply.answer({ seats: { ...seats, skeptic: { ...seats.skeptic, best_point } } });
    });
    await council.rest();
    expect(council.requests.at(-1).text).toContain(
      "The best_point of skeptic is in the words of critic",
    );
  });

  test("may go against the vote only with a justification", async () => {
    const council = await convene((call, reply) => {
      if (call.kind === "vote") return voting("CON PRO PRO")(call, reply);
      reply.answer({
        override: true,
        justification: call.try === 1 ? " " : "Both misread the load test.",
      });
    });
    const { ruling, dissent } = await council.rest();
    expect(council.of("recommendation")[1].text).toContain("you must say why");
    expect(ruling).toMatchObject({
      consensus: "weak_accept",
      option: "reject",
      action: "Do not proceed, against the vote.",
      override: "Both misread the load test.",
    });
    expect(dissent.map((one) => [one.persona_id, one.fate, one.fate_reason])).toEqual([
      ["pragmatist", "overruled", ruling.override],
      ["critic", "overruled", ruling.override],
    ]);
    expect(await council.get("/report")).toContain("goes against the vote.** Both misread");
  });
});

describe("another attempt", () => {
  test("follows a reworded question or changed evidence, and each is stamped", async () => {
    const council = await convene(voting(DEADLOCK, DEADLOCK, "PRO PRO PRO"));
    await council.rest();
    expect(await council.get("/report")).toMatch(
      /\| critic \| ABSTAIN .*attempt 1 of 3.*No ruling/s,
    );
    expect((await reword(council, "For reads only:")).blocker.message).toContain(
      "attempt 2 of 3 (1 remaining)",
    );
    const changed = await council.post("/evidence", {
      evidence: [{ text: "The queries were rewritten." }],
    });
    expect(changed.body.blocker.message).toContain("attempt 3 of 3 (0 remaining)");
    const head = await council.command("/resume");
    expect(head).toMatchObject({
      status: "complete",
      attempt: "attempt 3 of 3 (0 remaining)",
      spend: { attempts: 3 },
    });
    expectSoundChain(await council.revisions());
  });

  test("needs a material change", async () => {
    const council = await convene(voting(DEADLOCK));
    await council.rest();
    const head = await reword(council, "For reads only:");
    const shouted = EVIDENCE.map((item) => ({ ...item, text: `${item.text.toUpperCase()} !` }));
    const answers = [
      await council.post("/resume"),
      await council.post("/resume", { question: `  FOR reads, only; ${council.question}!` }),
      await council.post("/resume", { question: council.question }),
      await council.send("PUT", "/evidence", { evidence: shouted }),
      await council.post("/evidence", { evidence: [shouted[1]] }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([409, 409, 409, 409, 409]);
    expect(answers[2].body.detail).toContain("Attempt 1 was held on this question");
    expect((await council.get()).manifest_id).toBe(head.manifest_id);
  });

  test.each([
    [0, 1],
    [1, 2],
  ])(
    "is used by a new epoch only once a vote is stored: after %i, %i in all",
    async (votes, attempts) => {
      const council = await convene(undefined, { budget: { max_model_calls: votes } });
      expect((await council.rest()).exhaustion.message).toContain("attempt 1 of 3 (2 remaining)");
      const head = await reword(council, "Now:", { budget: { max_model_calls: 9 } });
      expect(head.spend.attempts).toBe(attempts);
    },
  );

  test("is used by votes that were in flight, and the cap holds", async () => {
    const held = gate();
    const council = await convene(() => held.opened, { budget: { max_attempts: 1 } });
    await expectSoon(() => council.requests.length).toBe(3);
    await council.post("/evidence", { evidence: [{ text: "Late news." }] });
    held.open();
    const head = await council.rest();
    expect(head.exhaustion).toMatchObject({
      limit: "max_attempts",
      suggested_budget: { max_attempts: 2 },
    });
    expect(council.requests).toHaveLength(3);
    expect((await council.command("/resume", head.next[0].body)).status).toBe("complete");
  });
});

describe("when the last attempt deadlocks", () => {
  async function spent() {
    const council = await convene(voting(DEADLOCK, DEADLOCK, DEADLOCK, "CON CON CON"));
    await council.rest();
    await reword(council, "Second:");
    return [council, await reword(council, "Third:")];
  }

  test("it is exhausted, with three ways on and no fourth", async () => {
    const [council, head] = await spent();
    expect(head.exhaustion).toMatchObject({
      limit: "max_attempts",
      message: expect.stringContaining("attempt 3 of 3 (0 remaining)"),
    });
    expect(head.next.map(({ path, body }) => [path.split("/").at(-1), Object.keys(body)])).toEqual([
      ["resume", ["accept_risk", "note"]],
      ["resume", ["budget", "question", "note"]],
      ["councils", ["protocol", "question"]],
    ]);
    const { body } = await council.post("/resume", { question: "Fourth?" });
    expect(body).toMatchObject({ code: "budget_too_small", limit: "max_attempts" });
  });

  test("a person may accept that, with a note", async () => {
    const [council] = await spent();
    expect((await council.post("/resume", { accept_risk: true })).body.errors[0].pointer).toBe(
      "/note",
    );
    const { ruling, dissent } = await council.command("/resume", {
      accept_risk: true,
      note: "The board decides.",
    });
    expect(ruling).toMatchObject({
      consensus: "no_consensus",
      option: null,
      accepted_risk: { note: "The board decides." },
    });
    expect(dissent.map(({ fate }) => fate)).toEqual(["open", "open", "open"]);
    expect(council.of("vote")).toHaveLength(9);
  });

  test("a person may grant another, with a note, and it still needs a change", async () => {
    const [council] = await spent();
    const budget = { max_attempts: 4 };
    expect((await council.post("/resume", { budget })).body.errors[0].pointer).toBe("/note");
    const raised = await council.command("/resume", { budget, note: "New data is due." });
    expect(raised.blocker).toEqual({
      kind: "deadlock",
      message: expect.stringContaining("attempt 3 of 4 (1 remaining)"),
    });
    expect(council.of("vote")).toHaveLength(9);
    expect((await reword(council, "Fourth:")).ruling.option).toBe("reject");
  });
});

describe("a vote that follows a vote", () => {
  test("carries on the count, under the same cap and the same test of change", async () => {
    const first = await convene(undefined, { budget: { max_attempts: 2 } });
    const follows = (await first.rest()).manifest_id;
    const create = (fields) =>
      service.send("POST", "/v1/councils", {
        protocol: "vote",
        follows,
        evidence: EVIDENCE,
        ...fields,
      });
    expect((await create({ question: first.question.toUpperCase() })).status).toBe(409);
    const raised = await create({ question: "Other?", budget: { max_attempts: 3 } });
    expect(raised.body.errors[0].pointer).toBe("/budget/max_attempts");

    const second = await (await convene(undefined, { follows })).rest();
    expect(second).toMatchObject({ status: "complete", attempt: "attempt 2 of 2 (0 remaining)" });
    expect((await create({ question: first.question, follows: second.manifest_id })).status).toBe(
      409,
    );
    const third = await convene(undefined, { follows: second.manifest_id });
    expect((await third.rest()).exhaustion.limit).toBe("max_attempts");
    expect(third.requests).toEqual([]);
  });

  test("starts afresh if its draft stops following", async () => {
    const first = await (await convene()).rest();
    const draft = await convene(undefined, { follows: first.manifest_id, start: false });
    expect(draft.created.attempt).toBe("attempt 2 of 3 (1 remaining)");
    expect((await draft.send("PATCH", "", { follows: null })).body.attempt).toBe(
      "attempt 1 of 3 (2 remaining)",
    );
  });
});
