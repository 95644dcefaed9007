import { expect, test } from "vitest";
import { gateChecks } from "../../core/protocols/vote/gate.ts";
import { wordingFlags } from "../../core/protocols/vote/wording.ts";
import { attemptOn } from "../../core/record/attempts.ts";

const soundVote = () => ({
  ballots: ["PRO", "PRO", "CON"].map((vote, at) => ({
    persona_id: `seat-${at}`,
    turn: `turn-${at}`,
    reply: { vote, confidence: 0.5 },
    derived: {
      sent: { answers_seen: 0, message_kinds: ["brief", "evidence"], message_digest: "same" },
    },
  })),
  ruling: { option: "accept", consensus: "weak_accept", next_actions: ["Go."] },
  dissent: [{ persona_id: "seat-2" }],
});

test.each([
  [[], () => undefined],
  [["Three isolated seats"], ({ ballots }) => (ballots[1].derived.sent.answers_seen = 1)],
  [["Three isolated seats"], ({ ballots }) => (ballots[1].turn = "turn-0")],
  [["The question alone"], ({ ballots }) => (ballots[1].derived.sent.message_digest = "other")],
  [
    ["The question alone"],
    ({ ballots }) => ballots[1].derived.sent.message_kinds.push("instruction"),
  ],
  [["Three votes with confidence"], ({ ballots }) => delete ballots[0].reply.confidence],
  [["Consensus computed"], ({ ruling }) => (ruling.consensus = "strong_accept")],
  [["Dissent recorded"], ({ dissent }) => dissent.pop()],
  [["Next steps present"], ({ ruling }) => ruling.next_actions.pop()],
])("the gate fails %j", (failed, damage) => {
  const vote = soundVote();
  damage(vote);
  const checks = gateChecks(vote.ballots, vote.ruling, vote.dissent);
  expect(checks.filter(({ passed }) => !passed).map(({ check }) => check)).toEqual(failed);
});

test.each([
  ["Should we ship on Friday?", []],
  ["Is the right lane closed, or is the data unclear?", []],
  ["When the sale ends, should we migrate?", []],
  ["What a week. Should we roll back?", []],
  ["Shouldn’t we just ship?", ["pushes"]],
  ["Everyone agrees that it is a no-brainer. Should we ship?", ["pushes"]],
  ["Which database should we pick?", ["yes or no"]],
  ["How do we get the obviously better plan through?", ["pushes", "yes or no"]],
])("the wording of %s", (question, flags) => {
  expect(wordingFlags({ question, options: [] })).toEqual(
    flags.map((flag) => expect.stringContaining(flag)),
  );
});

test.each([
  ["Can't we add 1,000 `databases`? #", "cant we add 1000 data bases", true],
  ["我们应该，现在 迁移吗？", "我们应该现在迁移吗", true],
  ["Pay 1.5 million?", "Pay 15 million?", false],
  ["Accept -5%?", "Accept 5%?", false],
  ["Use C++?", "Use C#?", false],
  ["Pay $5?", "Pay €5?", false],
])("%s and %s are one attempt: %s", async (first, second, same) => {
  const on = (question) => attemptOn({ question }, { items: [] });
  expect((await on(first)) === (await on(second))).toBe(same);
});

test("a leading constraint is flagged too", () => {
  const brief = {
    question: "Move?",
    options: [],
    success_criteria: [],
    constraints: ["Only a fool would stay"],
  };
  expect(wordingFlags(brief)).toEqual([expect.stringContaining("only a fool")]);
});
