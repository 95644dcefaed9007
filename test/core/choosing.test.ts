import { describe, expect, test } from "vitest";
import { parseOrRefuse } from "../../core/base/refusal.ts";
import { rosterSchema } from "../../core/protocols/panel/additions.ts";
import { panelSchema, pin } from "../../core/protocols/panel/choosing.ts";
import { STOCK_ROSTER } from "../../core/protocols/panel/roster.ts";

function choose(panel, question = "Go?", roster = STOCK_ROSTER) {
  const setup = { panel: parseOrRefuse(panelSchema, panel), require_approval: [] };
  const { composition, personas } = pin({ brief: { question }, setup }, roster);
  return { ...composition, seats: personas.map(({ id }) => id).join(" ") };
}

const TRIADS = {
  classic: `architecture aristotle ada feynman, strategy sun-tzu machiavelli aurelius, ethics aurelius socrates lao-tzu,
    debugging feynman socrates ada, innovation ada lao-tzu aristotle, conflict socrates machiavelli aurelius,
    complexity lao-tzu aristotle ada, risk sun-tzu aurelius feynman, shipping engineer musashi feynman,
    product engineer machiavelli watts, narrative storyteller watts machiavelli, founder musashi sun-tzu engineer,
    simplification lao-tzu engineer simplifier`,
  "exploration-orthogonal": `unknowns socrates lao-tzu feynman, market-entry sun-tzu machiavelli aurelius,
    system-design ada feynman engineer, reframing socrates lao-tzu ada, narrative storyteller watts socrates,
    simplification lao-tzu engineer simplifier`,
  "execution-lean": `ship-now engineer feynman aurelius, launch-strategy sun-tzu engineer machiavelli,
    narrative storyteller engineer machiavelli, stability ada feynman aurelius, simplification engineer feynman simplifier`,
};

test.each(Object.entries(TRIADS))("each triad of %s seats its three", (profile, triads) => {
  for (const [triad, ...seats] of triads.split(",").map((one) => one.trim().split(" "))) {
    expect(choose({ profile, triad })).toMatchObject({ profile, triad, seats: seats.join(" ") });
  }
});

describe("the first rule that applies chooses", () => {
  const [members, triad, profile] = [
    ["Torvalds", "elon", "Steve Jobs"],
    "ethics",
    "execution-lean",
  ];
  test.each([
    [
      { members, triad, profile },
      { chosen_by: "members", seats: "engineer simplifier storyteller" },
    ],
    [
      { triad, profile },
      { chosen_by: "triad", triad, profile: "classic" },
    ],
    [{ profile }, { chosen_by: "profile", triad: "ship-now" }],
    [{}, { chosen_by: "keyword", triad: "risk", keyword: "risk" }],
    [{ triad: "narrative" }, { profile: "classic" }],
    [{ triad: "stability" }, { profile: "execution-lean" }],
  ])("%j", (panel, chosen) => expect(choose(panel, "Is it worth the risk?")).toMatchObject(chosen));

  test("and with none it is the classic architecture triad", () => {
    expect(choose({})).toMatchObject({
      chosen_by: "default",
      profile: "classic",
      triad: "architecture",
    });
  });
});

test.each([
  ["Is the RISK worth the strategy?", "risk"],
  ["Is the strategy worth the risk?", "strategy"],
  ["Is a high-risk bet wise?", "risk"],
  ["Are risky products and copyright a brisk worry?", null],
  ["Is riské a word?", null],
  ["Which launch-strategy?", "launch-strategy"],
  ["Is this system design sound?", "system-design"],
  ...["messaging", "copy", "positioning", "launch-copy"].map((word) => [
    `Is the ${word} right?`,
    "narrative",
  ]),
  ["Is deletion safe?", "simplification"],
])("the keyword of %s", (question, triad) => {
  const chosen = choose({}, question);
  expect(chosen.keyword && chosen.triad).toBe(triad);
});

test.each([
  [{}, "classic", 13],
  [{ profile: "exploration-orthogonal" }, "exploration-orthogonal", 10],
  [{ triad: "stability" }, "execution-lean", 7],
])("full seats a whole profile, whatever the question says: %j", (panel, profile, size) => {
  const chosen = choose({ ...panel, full: true }, "What are the unknowns?");
  expect(chosen).toMatchObject({ profile, full: true, triad: null });
  expect(chosen.seats.split(" ")).toHaveLength(size);
});

test.each([
  [
    { members: ["ada", "plato", "watts"] },
    /members.1: there is no member named plato.*aristotle.*storyteller/,
  ],
  [{ members: ["ada", "engineer", "torvalds"] }, /members.2: engineer is seated twice/],
  [{ members: ["ada", "watts"] }, /from 3 to 20/],
  [{ triad: "luck?" }, /no triad named luck.*architecture.*stability/],
  [
    { members: ["ada", "watts", "elon"], profile: "lean" },
    /no profile named lean.*classic.*execution-lean/,
  ],
  [{ members: ["ada", "watts", "elon"], full: true }, /cannot go with members/],
  [{ mode: "single", cross_exam: "parallel" }, /cross_exam: has no meaning/],
])("%j is refused", (panel, message) => expect(() => choose(panel)).toThrow(message));

describe("additions to the roster", () => {
  const auditor = {
    method: "tracing",
    lens: "Who signed?",
    mandate: "Follow the paper.",
    blind_spot: "Speed",
  };
  const three = ["auditor", "ada", "torvalds"];
  const added = {
    members: { auditor },
    triads: { compliance: three },
    profiles: { office: { members: [...three, "watts"], triads: { risk: three } } },
  };

  test("can be seated by name, triad, keyword and profile, and leave the stock ones be", () => {
    const roster = rosterSchema.parse(added);
    for (const panel of [{ members: three }, { triad: "compliance" }, {}, { profile: "office" }]) {
      expect(choose(panel, "Is compliance at risk?", roster).seats).toBe("auditor ada engineer");
    }
    expect(choose({ profile: "office", full: true }, "Go?", roster).seats).toBe(
      "auditor ada engineer watts",
    );
    expect(choose({ triad: "risk" }, "Go?", roster).profile).toBe("classic");
    expect(choose({ full: true }, "Go?", roster).seats).not.toContain("auditor");
  });

  test.each([
    [{ members: { elon: auditor } }, /members.elon: is a stock name/],
    [{ members: { "An Auditor": auditor } }, /lower-case ASCII words/],
    [{ members: { controller: auditor } }, /other than controller/],
    [{ members: { auditor: { method: "tracing" } } }, /auditor.lens: is required/],
    [{ triads: { compliance: three } }, /compliance.0: there is no member named auditor/],
    [{ triads: { pair: ["ada", "watts"] } }, /three members/],
    [{ ...added, profiles: { office: { members: three, triads: {} } } }, /needs a default triad/],
  ])("%j is refused", (config, message) => {
    expect(() => parseOrRefuse(rosterSchema, config)).toThrow(message);
  });
});
