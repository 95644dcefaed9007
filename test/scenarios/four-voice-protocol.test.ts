import { describe, expect, test } from "vitest";
import { OPTIONS } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const service = await useService();

const [MOVE, UPGRADE, STAY] = OPTIONS;
const SEATS = ["architect", "skeptic", "pragmatist", "critic"];

const convene = (script, fields) => service.convene({ protocol: "four-voice", ...fields }, script);

/** The four hold these options, and the Architect's tries at the synthesis have these fields. */
const holding =
  (options, ...syntheses) =>
  (call, reply) => {
    if (call.kind === "synthesis") reply.answer(syntheses[call.try - 1] ?? syntheses.at(-1));
    else if (call.kind !== "framing") reply.answer({ option: options[SEATS.indexOf(call.seat)] });
  };

const asking = (why) => (call, reply) =>
  call.kind === "framing" &&
  reply.answer({ next_step: "ask", clarification: { why, question: "Move it where?" } });

describe("the framing", () => {
  test("is all that the voices get besides the pack, with what the caller listed kept word for word", async () => {
    const council = await convene(
      (call, reply) => {
        if (call.kind !== "framing") return;
        const choice = `Move the database? ${/\(case \d+\)/.exec(call.text)[0]}`;
        reply.answer({
          framing: {
            choice,
            constraints: ["two engineers.", "Two engineers, by March"],
            success_criteria: [],
          },
        });
      },
      {
        question: "I am sick of it. Move the database by March?",
        constraints: ["Two engineers"],
        success_criteria: ["No data loss"],
      },
    );
    const { panel } = await council.rest();
    expect(panel.framing).toMatchObject({
      constraints: ["Two engineers", "Two engineers, by March"],
      success_criteria: ["No data loss"],
    });
    expect(council.requests).toHaveLength(6);
    for (const { text } of council.requests.slice(1)) {
      expect(text).toMatch(/900 reads.*Move the database\?.*No data loss.*Two engineers/s);
      expect(text).not.toContain("sick of it");
    }
  });

  test.each([
    [{ constraints: ["Budget approval from finance"] }, "constraints"],
    [{ success_criteria: ["Move the database in 17 days"] }, "success_criteria"],
    [{ choice: "Rewrite everything using fashionable frameworks?" }, "choice"],
  ])("that adds %j is sent back", async (added, field) => {
    const council = await convene((call, reply) => {
      if (call.kind === "framing" && call.try === 1)
        reply.answer({ framing: { ...reply.valid().framing, ...added } });
    });
    expect((await council.rest()).status).toBe("complete");
    expect(council.of("framing")[1].text).toContain(`${field} adds what the caller did not supply`);
  });

  test.concurrent.each([
    ["too_vague", "too vague"],
    ["plain_fact", "plain fact"],
    ["correctness_check", "correctness"],
    ["code_review", "code review"],
    ["work_plan", "work plan"],
    ["system_design", "design"],
    ["obvious_task", "obvious task"],
  ])("asks one question about %s, once, and an answer resumes it", async (why, words) => {
    const council = await convene(asking(why));
    const { blocker } = await council.rest();
    expect(blocker).toEqual({
      kind: "clarification",
      message: expect.stringMatching(`${words}.*Move it where\\?`),
    });
    expect(council.requests).toHaveLength(1);
    expect((await council.post("/resume")).status).toBe(409);

    const head = await council.command("/resume", { answer: "To the managed service." });
    expect(head).toMatchObject({ status: "complete", spend: { model_calls: 7 } });
    for (const { text } of council.requests.slice(1))
      expect(text).toContain("To the managed service.");
    expect(await council.get("/report?rounds=true")).toMatch(
      /As it was framed.*Move it where.*To the managed service/s,
    );
  });

  test("keeps its question open through new evidence, and its answer after it", async () => {
    const council = await convene(asking("too_vague"), { budget: { max_model_calls: 3 } });
    await council.rest();
    const add = (text) => council.post("/evidence", { evidence: [{ text }] });
    expect((await add("One.")).body.blocker.kind).toBe("clarification");
    await council.command("/resume", { answer: "Away." });
    await add("Two.");
    expect((await council.command("/resume", { budget: { max_model_calls: 20 } })).status).toBe(
      "complete",
    );
    expect(council.of("framing")).toHaveLength(2);
  });

  test("is made again for a reworded question, with no second clarification", async () => {
    const council = await convene(asking("plain_fact"));
    await council.rest();
    const question = `Should we shard it? ${/\(case \d+\)/.exec(council.question)[0]}`;
    const head = await council.command("/resume", { question });
    expect(head).toMatchObject({ status: "complete", panel: { framing: { choice: question } } });
  });
});

describe("the Architect", () => {
  test("is committed in a revision before any voice is called, and the two count as one round", async () => {
    const heads = [];
    const council = await convene(
      async ({ kind }) => kind === "voices" && heads.push(await council.get()),
      { budget: { max_rounds: 1 }, start: false },
    );
    expect((await council.command("/start")).status).toBe("complete");
    expect(heads).toHaveLength(3);
    for (const { rounds } of heads) {
      expect(rounds).toMatchObject([
        {
          kind: "opening",
          submissions: [{ persona_id: "architect", main_risk: expect.any(String) }],
        },
      ]);
    }
    expect(council.requests.at(-1)).toMatchObject({ kind: "synthesis", seat: "architect" });
  });

  test("must give a reason for each view that it rejects", async () => {
    const reasons = (critic) => ({
      option: MOVE,
      rejected_because: { skeptic: "It is too slow.", pragmatist: null, critic },
    });
    const council = await convene(
      holding([MOVE, STAY, MOVE, UPGRADE], reasons(null), reasons("It costs twice.")),
    );
    const { ruling, dissent } = await council.rest();
    expect(council.of("synthesis")[1].text).toContain("You reject the view of the critic");
    expect(dissent.map((one) => [one.persona_id, one.rejected_because])).toEqual([
      ["skeptic", "It is too slow."],
      ["critic", "It costs twice."],
    ]);
    expect(ruling).toMatchObject({
      changed_recommendation: false,
      changed_mind: null,
      shared_view: null,
    });
  });

  test("must say who changed its mind", async () => {
    const changed_mind = { by: "critic", how: "The queries would fail." };
    const council = await convene(
      holding(
        [MOVE, MOVE, UPGRADE, STAY],
        { option: STAY, changed_mind: null },
        { option: STAY, changed_mind },
      ),
    );
    const { ruling } = await council.rest();
    expect(council.of("synthesis")[1].text).toContain("who changed it");
    expect(ruling).toMatchObject({ option: STAY, changed_recommendation: true, changed_mind });
    expect(await council.get("/report")).toContain("Yes, the critic did. The queries would fail.");
  });

  test("may credit a person who turned its ruling down, which is no change by the council", async () => {
    const told = { option: STAY, changed_mind: { by: "caller", how: "It will not be funded." } };
    const council = await convene(holding(Array(4).fill(MOVE), { option: MOVE }, told), {
      require_approval: ["ruling"],
    });
    await council.rest();
    await council.command("/approvals/A1", { decision: "deny" });
    await council.command("/resume", { answer: "Stay." });
    const { ruling } = await council.command("/approvals/A2", { decision: "approve" });
    expect(ruling).toMatchObject({ ...told, changed_recommendation: false });
  });

  test("is asked how much it takes of a course in a voice's own words", async () => {
    const council = await convene(holding([MOVE, "other", MOVE, MOVE], { option: "other" }));
    expect((await council.rest()).dissent[0]).toMatchObject({
      persona_id: "skeptic",
      option: null,
    });
    expect(council.requests.at(-1).text).toContain(
      '"skeptic" (string): The skeptic proposed a course of its own',
    );
  });

  test("must state the strongest dissent, even when all agree", async () => {
    const council = await convene(
      holding(Array(4).fill(MOVE), { option: MOVE, strongest_dissent: "" }, { option: MOVE }),
    );
    expect(await council.rest()).toMatchObject({
      ruling: { unanimous: true, shared_view: null },
      dissent: [],
    });
    expect(council.of("synthesis")[1].text).toContain("strongest_dissent: must not be empty");
  });

  test("may not pass off an ally's doubt as the strongest dissent", async () => {
    const crediting = (voice) => ({ option: MOVE, strongest_dissent: `The ${voice} fears delay.` });
    const council = await convene(
      holding([MOVE, MOVE, STAY, MOVE], crediting("critic"), crediting("Pragmatist")),
    );
    expect((await council.rest()).ruling.strongest_dissent).toBe("The Pragmatist fears delay.");
    expect(council.of("synthesis")[1].text).toContain("must be that of the pragmatist");
  });

  test("is told when two voices agree against it, and must answer", async () => {
    const answering = (answer_to_shared_view) => ({ option: MOVE, answer_to_shared_view });
    const council = await convene(
      holding([MOVE, STAY, MOVE, STAY], answering(undefined), answering("Both ignore growth.")),
    );
    const { ruling } = await council.rest();
    expect(council.of("synthesis")[0].text).toContain("Option: Stay\nHeld by: skeptic, critic");
    expect(ruling.shared_view).toEqual({
      option: STAY,
      seats: ["skeptic", "critic"],
      answer: "Both ignore growth.",
    });
    expect(await council.get("/report")).toMatch(
      /Flag: the skeptic and the critic chose Stay.*Both ignore growth/,
    );
  });

  test('is not told so of two "other"s', async () => {
    const council = await convene(holding([MOVE, "other", "other", MOVE], { option: MOVE }));
    expect((await council.rest()).ruling.shared_view).toBeNull();
  });
});

test.each([
  [({ reasons }) => ({ reasons: reasons.slice(1) }), "must have 3 entries"],
  [
    ({ reasons }) => ({ reasons: reasons.map((one) => ({ ...one, citation: "E9" })) }),
    "not the id of a passage",
  ],
  [() => ({ position: "Move. Do it now. Do not wait." }), "one or two sentences"],
  [() => ({ risk: "word ".repeat(300) }), "the limit is 300"],
  [() => ({ surprise: undefined }), "surprise: is required"],
])("a voice is sent back: %#", async (fields, reason) => {
  const council = await convene(
    (call, reply) =>
      call.seat === "critic" && call.try === 1 && reply.answer(fields(reply.valid())),
  );
  await council.rest();
  expect(
    council
      .of("voices")
      .findLast(({ seat }) => seat === "critic")
      .body.messages.at(-1).content,
  ).toContain(reason);
});

test("the report has the four raw positions first, then the verdict and where to keep it", async () => {
  const council = await convene(
    holding([MOVE, STAY, MOVE, UPGRADE], { option: MOVE, keep_in: "adr" }),
  );
  expect((await council.rest()).ruling.keep_in).toBe("adr");
  expect(await council.get("/report")).toMatch(
    /^## [^\n]*\n\n- \*\*Architect: Move now.*\(E\d\.\d\).*Skeptic: Stay.*Pragmatist: Move now.*Critic: Upgrade first.*Consensus.*Strongest dissent.*Premise check.*Recommendation: Move now.*opening position stands.*decision record/s,
  );
});

test.each([
  [false, []],
  [true, ["architect", "architect", "critic", "pragmatist"]],
])(
  "with include_previous_verdict %s, an earlier verdict reaches %j",
  async (include_previous_verdict, seats) => {
    const first = await (await convene()).rest();
    const council = await convene(undefined, {
      follows: first.manifest_id,
      include_previous_verdict,
    });
    await council.rest();
    const told = council.requests.filter(({ text }) => text.includes(first.ruling.decision));
    expect(told.map(({ seat }) => seat).toSorted((a, b) => a.localeCompare(b))).toEqual(seats);
  },
);
