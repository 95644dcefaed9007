import { describe, expect, test } from "vitest";
import { gate } from "../support/model-server.ts";
import { OPTIONS } from "../support/requests.ts";
import { PRICE, useService } from "../support/service.ts";

const auditor = {
  method: "tracing",
  lens: "Who signed?",
  mandate: "Follow the paper.",
  blind_spot: "Speed",
};

const service = await useService({
  config: { panel: { members: { auditor } } },
  providers: (base_url) => ({
    small: { base_url, price: PRICE, reasoning_tokens: 0, context_window: 8000 },
  }),
});

const [MOVE, UPGRADE, STAY] = OPTIONS;
const TRIAD = ["aristotle", "ada", "feynman"];

const convene = (panel, script, fields) =>
  service.convene({ protocol: "panel", panel, ...fields }, script);

/** The members, in their order, hold `blind` at first and `final` after that. */
const holding =
  (blind, final = blind, members = TRIAD) =>
  (call, reply) => {
    const held = { analysis: blind, cross_exam: final, final }[call.kind];
    if (held) reply.answer({ option: held[members.indexOf(call.seat)] });
  };

/** Has `seat` answer with `fields` on its first try at `kind`, and gives the reason that it was sent back. */
async function sentBack(kind, seat, fields, panel) {
  const council = await convene(panel, (call, reply) => {
    if (call.kind !== kind || call.seat !== seat || call.try > 1) return;
    reply.answer(typeof fields === "function" ? fields(reply.valid(), call) : fields);
  });
  expect((await council.rest()).status).toBe("complete");
  const second = council.of(kind).filter((call) => call.seat === seat)[1];
  return second?.body.messages.at(-1).content;
}

describe("a triad", () => {
  test("takes three rounds, and the verdict has each of its parts", async () => {
    const council = await convene(undefined, holding([MOVE, UPGRADE, STAY], [MOVE, MOVE, STAY]));
    const { rounds, ruling, dissent, panel } = await council.rest();

    expect(rounds.map(({ kind, blind }) => [kind, blind])).toEqual([
      ["analysis", true],
      ["cross_exam", false],
      ["final", false],
    ]);
    expect(council.requests).toHaveLength(10);
    expect(panel).toMatchObject({
      chosen_by: "default",
      profile: "classic",
      triad: "architecture",
    });
    expect(ruling).toMatchObject({
      option: MOVE,
      mode: "independent",
      unanimous: false,
      suggests_full: false,
    });
    expect(ruling.key_insights.map(({ persona_id }) => persona_id)).toEqual(TRIAD);
    expect(dissent).toMatchObject([{ persona_id: "feynman", option: STAY }]);
    expect(rounds[1].submissions.map(({ changed }) => changed)).toEqual([false, true, false]);
    expect(await council.get("/report")).toMatch(
      /Problem.*architecture triad.*the default.*Mode.*Consensus: Move now.*Key insights.*Agreement.*Disagreement.*Minority report.*feynman, for Stay.*Open questions.*Next steps/s,
    );
  });

  test.each([
    ["three options", [MOVE, UPGRADE, STAY]],
    ['two "other"s', ["other", "other", STAY]],
  ])("that ends on %s has no consensus, and the report suggests a full panel", async (_, final) => {
    const council = await convene(undefined, holding(final));
    const { ruling, dissent } = await council.rest();
    expect(ruling.option).toBeNull();
    expect(dissent.map(({ persona_id }) => persona_id)).toEqual(TRIAD);
    expect(await council.get("/report")).toMatch(/No consensus.*panel\.full/s);
  });

  test("is chosen again when a draft's question changes, but not once it has begun", async () => {
    const council = await convene(undefined, undefined, {
      start: false,
      budget: { max_model_calls: 0 },
    });
    const edited = await council.send("PATCH", "", { question: "Is it worth the risk?" });
    expect(edited.body.panel).toMatchObject({ chosen_by: "keyword", keyword: "risk" });
    await council.command("/start");
    const head = await council.command("/resume", {
      question: "What of the ethics?",
      budget: { max_model_calls: 20 },
    });
    expect(head).toMatchObject({ status: "complete", personas: edited.body.personas });
  });

  test("that a person turns down is replaced from the roster, and the record says so", async () => {
    const members = ["auditor", "watts", "ada", "musashi"];
    const script = (call, reply) =>
      call.kind === "panel" &&
      reply.answer({ members: call.try === 1 ? ["ada", "ada", "watts"] : members });
    const council = await convene(undefined, script, { require_approval: ["panel"] });
    await council.rest();
    await council.command("/approvals/A1", { decision: "deny" });
    const short = await council.post("/resume", {
      answer: "Seat the auditor.",
      budget: { max_model_calls: 0 },
    });
    expect(short.body.suggested_budget).toEqual({ max_model_calls: 2 + 5 * 4 });
    await council.command("/resume", { answer: "Seat the auditor." });
    const head = await council.command("/approvals/A2", { decision: "approve" });
    expect(council.of("panel")[1].text).toContain("No member may be seated twice");
    expect(head.rounds[0].seats).toEqual(members);
    expect(head.ruling.composition.chosen_by).toBe("controller");
  });
});

test("a whole profile finishes under the default budget", async () => {
  const council = await convene(
    { full: true },
    (call, reply) => call.kind === "analysis" && reply.answer({ option: MOVE }),
  );
  expect(await council.rest()).toMatchObject({
    status: "complete",
    ruling: { suggests_full: false },
    spend: { model_calls: 53 },
  });
});

test("a whole profile that no context holds is refused, with the size that would fit", async () => {
  const request = {
    question: "Go?",
    protocol: "panel",
    panel: { full: true },
    models: { default: "small:a" },
  };
  const { status, body } = await service.send("POST", "/v1/councils", request);
  expect(status).toBe(422);
  const members = (await service.send("GET", "/v1/protocols")).body.members.map(({ id }) => id);
  const panel = { members: members.slice(0, body.panel_size_that_fits) };
  expect((await service.send("POST", "/v1/estimates", { ...request, panel })).status).toBe(200);
});

test("a member from the config file is pinned, so a worker without that file can seat it", async () => {
  const council = await convene({ members: ["auditor", "ada", "watts"] });
  const head = await council.rest();
  expect(council.of("analysis").find(({ seat }) => seat === "Who signed?").text).toContain(
    "Follow the paper.",
  );
  const { setup } = await service.block(head.manifest_id);
  expect((await service.block(setup)).seating.personas[0]).toMatchObject({
    id: "auditor",
    expertise: "tracing",
  });
});

describe("the analysis", () => {
  test("names no member, so none can be played as a person or guessed at", async () => {
    const council = await convene();
    await council.rest();
    for (const { text } of council.of("analysis"))
      expect(text).not.toMatch(/aristotle|\bada\b|feynman/i);
  });

  test.each([
    [{ verdict: "Move, though the other members will object." }, "guesses at"],
    [{ verdict: "As Aristotle, I say move." }, "Do not speak as"],
    [{ verdict: "word ".repeat(200) }, "the limit is 200"],
    [{ likeliest_error: "" }, "likeliest_error"],
  ])("%j is sent back", async (fields, reason) => {
    expect(await sentBack("analysis", "aristotle", fields)).toContain(reason);
  });
});

describe("the cross-examination", () => {
  const heard = (council) =>
    council
      .of("cross_exam")
      .map(({ text }) => [
        text.match(/"Analysis by /g).length,
        text.match(/(?<="Cross-examination by )\w+/g),
      ]);

  test("goes one after another, and later members see the earlier exchanges", async () => {
    const council = await convene();
    await council.rest();
    expect(heard(council)).toEqual([
      [3, null],
      [3, ["aristotle"]],
      [3, ["aristotle", "ada"]],
    ]);
    const [first, , third] = council.of("cross_exam");
    expect(third.text).toContain(JSON.parse(first.said).disagrees_with.reason);
  });

  test("can be parallel, and then no one sees an exchange", async () => {
    const allAsked = gate();
    const council = await convene({ cross_exam: "parallel" }, async (call) => {
      if (call.kind !== "cross_exam") return;
      if (call.all.filter(({ kind }) => kind === "cross_exam").length === 3) allAsked.open();
      await allAsked.opened;
    });
    await council.rest();
    expect(heard(council)).toEqual([
      [3, null],
      [3, null],
      [3, null],
    ]);
  });

  const naming = (against, helped, reason = "It is thin.") => ({
    disagrees_with: { member: against, reason },
    strengthened_by: { member: helped, reason: "It counts the queries." },
  });

  test.each([
    [naming("ada", "ada"), "name feynman"],
    [naming("aristotle", "ada"), "disagrees_with/member"],
    [naming("plato", "ada"), "disagrees_with/member"],
    [{ what_changed: " " }, "what_changed"],
    [
      (_, { all }) =>
        naming(
          "ada",
          "feynman",
          JSON.parse(all.find(({ seat }) => seat === "aristotle").said).rationale,
        ),
      "is copied",
    ],
  ])("%j is sent back", async (fields, reason) => {
    expect(await sentBack("cross_exam", "aristotle", fields)).toContain(reason);
  });

  test.each([
    [["disagrees_with"], "complete"],
    [["disagrees_with", "strengthened_by"], "blocked"],
  ])("that keeps copying its own analysis into %j ends %s", async (fields, status) => {
    const council = await convene(undefined, (call, reply) => {
      if (call.kind !== "cross_exam" || call.seat !== "ada") return;
      const { rationale: reason } = JSON.parse(call.all.find(({ seat }) => seat === "ada").said);
      reply.answer(
        Object.fromEntries(fields.map((field) => [field, { ...reply.valid()[field], reason }])),
      );
    });
    expect((await council.rest()).status).toBe(status);
    expect(await council.get("/report")).toContain("is copied from the analysis by ada");
  });

  test("that repeats an earlier member's is sent back", async () => {
    const copy = (_, { all }) => ({ rationale: JSON.parse(all.at(-2).said).rationale });
    expect(await sentBack("cross_exam", "ada", copy)).toContain("copies sentences from aristotle");
  });

  test("may name its second member in the text", async () => {
    const fields = naming("ada", "ada", "Unlike Feynman, it skips the test.");
    expect(await sentBack("cross_exam", "aristotle", fields)).toBeUndefined();
  });
});

describe("the counterfactual pass", () => {
  const ten =
    "aristotle socrates sun-tzu ada aurelius machiavelli lao-tzu feynman musashi watts".split(" ");
  const sharing = (count, size, option = MOVE) =>
    Array.from({ length: size }, (_, at) => (at < count ? option : STAY));

  test.concurrent.each([
    [3, 3, MOVE, true],
    [2, 3, MOVE, false],
    [3, 4, MOVE, true],
    [7, 10, MOVE, false],
    [3, 3, "other", false],
  ])("when %i of %i hold %s in the blind round: %s", async (count, size, option, due) => {
    const members = ten.slice(0, size);
    const script = holding(sharing(count, size, option), sharing(size, size), members);
    const council = await convene({ members, cross_exam: "parallel" }, script, {
      budget: { max_rounds: 3 },
    });
    const head = await council.rest();
    expect(head.rounds.map(({ kind }) => kind)).toEqual([
      "analysis",
      "cross_exam",
      ...(due ? ["counterfactual"] : []),
      "final",
    ]);
    expect(head).toMatchObject({
      spend: { rounds: 3 },
      ruling: { counterfactual_pass: due, unanimous: true },
    });
  });

  test("must argue for something else, and reaches the final round", async () => {
    const council = await convene(undefined, (call, reply) => {
      if (call.kind === "counterfactual")
        reply.answer({
          alternative: call.try === 1 ? STAY : MOVE,
          if_wrong: "Traffic may double.",
        });
      else holding([STAY, STAY, STAY])(call, reply);
    });
    await council.rest();
    expect(council.of("counterfactual")).toHaveLength(6);
    expect(council.of("final")[0].text).toContain("Traffic may double.");
  });

  test("is in the suggested budget for as long as it may be needed", async () => {
    const council = await convene(undefined, holding([STAY, STAY, MOVE]), {
      budget: { max_model_calls: 2 },
    });
    expect((await council.rest()).exhaustion.suggested_budget).toEqual({ max_model_calls: 13 });
    const head = await council.command("/resume", { budget: { max_model_calls: 3 } });
    expect(head.exhaustion.suggested_budget).toEqual({ max_model_calls: 10 });
  });
});

describe("a final position", () => {
  test("may put a question only if it is Socrates's", async () => {
    const council = await convene(
      { triad: "ethics" },
      (call, reply) => call.kind === "final" && reply.answer({ question: "Why now?" }),
    );
    const { rounds } = await council.rest();
    expect(rounds.at(-1).submissions.map((one) => [one.persona_id, one.question])).toEqual([
      ["aurelius", undefined],
      ["socrates", "Why now?"],
      ["lao-tzu", undefined],
    ]);
  });

  test.each([
    [{ question: "Why? And why now?" }, "one question"],
    [{ rationale: "word ".repeat(101) }, "the limit is 100"],
  ])("%j is sent back", async (fields, reason) => {
    expect(await sentBack("final", "socrates", fields, { triad: "ethics" })).toContain(reason);
  });

  test("can cite nothing new", async () => {
    const council = await convene(undefined, (call, reply) => {
      if (call.kind !== "final")
        reply.answer({ grounds: [{ claim: "It held.", citation: "E1.1" }] });
      else if (call.try === 1) reply.answer({ citations: ["E2.1"] });
    });
    const { rounds } = await council.rest();
    expect(council.of("final")).toHaveLength(6);
    expect(new Set(rounds.at(-1).submissions.flatMap(({ citations }) => citations))).toEqual(
      new Set(["E1.1"]),
    );
  });
});

test("a verdict that leaves out a member is sent back", async () => {
  const twice = ({ key_insights: [first, second] }) => ({ key_insights: [first, second, second] });
  expect(await sentBack("verdict", "controller", twice)).toContain("no entry for feynman");
});

describe("the cheap modes", () => {
  const all = (entries, options) => entries.map((entry, at) => ({ ...entry, option: options[at] }));

  test.each([
    ["single", ["played"]],
    ["local_cross_exam", ["analysis", "analysis", "analysis", "played"]],
  ])(
    "%s has one call play the members, says so, and claims no independence",
    async (mode, kinds) => {
      const council = await convene({ mode }, (call, reply) => {
        if (call.kind === "played")
          reply.answer({ final_positions: all(reply.valid().final_positions, [STAY, MOVE, STAY]) });
      });
      expect(council.created.notices).toEqual([expect.stringContaining("One call played")]);
      const head = await council.rest();
      expect(council.requests.map(({ kind }) => kind)).toEqual(kinds);
      expect(head.rounds.at(-1)).toMatchObject({
        kind: "played",
        seats: ["controller"],
        blind: false,
      });
      expect(head).toMatchObject({
        ruling: { mode, option: STAY },
        dissent: [{ persona_id: "ada", option: MOVE }],
      });
      const report = await council.get("/report?rounds=true");
      expect(report).toMatch(/^> \*\*Mode .*One call played/m);
      expect(report + JSON.stringify(head)).not.toMatch(/independent/i);
    },
  );

  test.each([
    [
      "a missing member",
      ({ analyses: [a, b] }) => ({ analyses: [a, b, b] }),
      "analyses has no entry for feynman",
    ],
    [
      "no counterfactual",
      ({ analyses }) => ({ analyses: all(analyses, [STAY, STAY, STAY]), counterfactual: null }),
      "counterfactual: ",
    ],
    [
      "no minority report",
      ({ final_positions, verdict }) => ({
        final_positions: all(final_positions, OPTIONS),
        verdict: { ...verdict, minority_report: null },
      }),
      "verdict/minority_report: ",
    ],
    [
      "a decision against its own count",
      ({ final_positions, verdict }) => ({
        final_positions: all(final_positions, [STAY, STAY, MOVE]),
        verdict: { ...verdict, decision: `${MOVE}.` },
      }),
      'most are for "Stay"',
    ],
    [
      "a member that answers itself",
      ({ cross_examination: said }) => ({
        cross_examination: said.map((one) => ({ ...one, disagrees_with: said[0].disagrees_with })),
      }),
      "ada must name other members",
    ],
  ])("a played panel with %s is sent back", async (_, fields, reason) => {
    expect(await sentBack("played", "controller", fields, { mode: "single" })).toContain(reason);
  });
});
