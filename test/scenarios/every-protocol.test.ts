// What the engine promises, held against each protocol and each mode.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { expectSoundChain } from "../support/chain.ts";
import { billed } from "../support/model-server.ts";
import { EVIDENCE, OPTIONS } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const { convene, send, handle } = await useService();

/** Each makes its longest run with no options given. `blind` and `last` are kinds of turn. */
const CASES = [
  {
    protocol: "evidence",
    panel: undefined,
    calls: 12,
    depth: 4,
    rounds: 2,
    blind: ["analysis"],
    last: "critique",
  },
  { protocol: "panel", calls: 14, depth: 8, rounds: 3, blind: ["analysis"], last: "final" },
  {
    protocol: "panel",
    panel: { mode: "single" },
    calls: 2,
    depth: 2,
    rounds: 1,
    blind: [],
    last: "played",
  },
  {
    protocol: "panel",
    panel: { mode: "local_cross_exam" },
    calls: 5,
    depth: 3,
    rounds: 2,
    blind: ["analysis"],
    last: "analysis",
  },
  { protocol: "vote", calls: 4, depth: 2, rounds: 1, blind: ["vote"], last: "vote" },
  {
    protocol: "four-voice",
    calls: 6,
    depth: 4,
    rounds: 1,
    blind: ["opening", "voices"],
    last: "voices",
  },
];

/** Every seat opens on the first option, so that the number of calls is known. */
function steady(call, reply) {
  const [option] = call.body.response_format.json_schema.schema.properties.option?.enum ?? [];
  if (call.kind === "analysis") reply.answer({ option });
}

/** As `steady`, and each seat's reasons are in words that nobody else has. */
function telling(call, reply) {
  const valid = reply.valid();
  const field = ["rationale", "reasoning", "position"].find((name) => name in valid);
  const [option] = call.body.response_format.json_schema.schema.properties.option?.enum ?? [];
  if (field)
    reply.answer({
      ...(call.kind === "analysis" && { option }),
      [field]: `Only ${call.seat} says this, in the ${call.kind}.`,
    });
}

const wordsOf = ({ said }) => said.match(/Only [^"]+ says this, in the \w+\./g);

describe.concurrent.each(CASES)(
  "$protocol in $calls calls",
  ({ protocol, panel, calls, depth, rounds, blind, last }) => {
    const request = { protocol, panel, options: undefined };
    const begin = (fields, script = steady) => convene({ ...request, ...fields }, script);

    test.each(Array.from({ length: calls }, (_, made) => made))(
      "stopped after %i calls, it goes on with nothing repeated",
      async (made) => {
        const council = await begin({ budget: { max_model_calls: made } });
        const stopped = await council.rest();
        expect(stopped).toMatchObject({ ruling: null, dissent: [] });
        expect(stopped.exhaustion).toMatchObject({ limit: "max_model_calls", needed: made + 1 });
        expect(stopped.exhaustion.suggested_budget).toEqual({ max_model_calls: calls });
        expect(council.requests).toHaveLength(made);
        const bySeats = council.requests.filter(({ kind }) => !["panel", "framing"].includes(kind));
        expect(stopped.rounds.flatMap((round) => round.submissions)).toHaveLength(bySeats.length);
        expect(await council.get("/report")).toContain("**No ruling.**");

        const head = await council.command("/resume", stopped.next[0].body);
        expect(head).toMatchObject({
          status: "complete",
          spend: { ...billed(council.requests), rounds },
        });
        expect(council.requests).toHaveLength(calls);
        expect(new Set(council.requests.map(({ text }) => text)).size).toBe(calls);
        expectSoundChain(await council.revisions());
      },
    );

    test("the estimate counts those calls, and the suggested budget is enough", async () => {
      const budget = { max_rounds: 0, max_tokens: 1, max_cost_usd: 0, max_model_calls: 0 };
      const estimate = await send("POST", "/v1/estimates", {
        ...request,
        question: "Go?",
        evidence: EVIDENCE,
      });
      expect(estimate.body).toMatchObject({ protocol, calls, depth, rounds });

      const council = await begin({ budget }, (call, reply) => {
        const { usage: _unreported, ...completion } = reply.completion();
        reply.send(200, completion);
      });
      const { exhaustion } = await council.rest();
      const head = await council.command("/resume", { budget: exhaustion.suggested_budget });
      expect(head.status).toBe("complete");
    });

    test.runIf(blind.length > 0)(
      "no blind request holds another's words, also when its round is finished after a resume",
      async () => {
        const council = await begin({ budget: { max_model_calls: 1 } }, telling);
        for (let head = await council.rest(); head.status === "exhausted";) {
          head = await council.command("/resume", {
            budget: { max_model_calls: head.exhaustion.needed },
          });
        }
        const unseeing = council.requests.filter(({ kind }) => blind.includes(kind));
        expect(unseeing.length).toBeGreaterThanOrEqual(3);
        for (const { text } of unseeing) {
          expect(unseeing.flatMap(wordsOf).filter((words) => text.includes(words))).toEqual([]);
          for (const item of EVIDENCE) expect(text).toContain(item.text.split("\n")[0]);
        }
        // The same search does find each of them where they belong.
        const closing = council.requests.at(-1).text;
        for (const call of unseeing)
          expect(wordsOf(call).some((words) => closing.includes(words))).toBe(true);
      },
    );

    test("a seat that never answers properly leaves no ruling, and only it is asked again", async () => {
      let failing;
      let mended = false;
      const council = await begin({}, (call, reply) => {
        if (call.kind === last) failing ??= call.seat;
        if (call.kind === last && call.seat === failing && !mended) reply.say("");
        else steady(call, reply);
      });
      const stopped = await council.rest();
      expect(stopped).toMatchObject({
        status: "blocked",
        blocker: { kind: "invalid_reply" },
        ruling: null,
      });
      // A round of one seat has nothing in it yet, and so is not listed.
      const { seats = [failing], submissions = [] } = stopped.rounds.at(-1) ?? {};
      expect(submissions).toHaveLength(seats.length - 1);
      expect(council.requests.at(-1).kind).toBe(last);

      mended = true;
      expect((await council.command("/resume")).status).toBe("complete");
      expect(council.requests).toHaveLength(calls + 3);
    });

    test("a person approves the panel and the ruling, and may turn each down", async () => {
      const council = await begin({ require_approval: ["panel", "ruling"] });
      await council.rest();
      expect(council.requests.filter(({ kind }) => blind.includes(kind))).toEqual([]);
      await council.command("/approvals/A1", { decision: "deny", note: "Too narrow." });
      await council.command("/resume", { answer: "Widen it." });
      const proposed = await council.command("/approvals/A2", { decision: "approve" });
      expect(proposed).toMatchObject({ status: "blocked", ruling: null });
      expect(await council.get("/report")).toContain("Proposal A3, not yet approved");

      await council.command("/approvals/A3", { decision: "deny" });
      const before = council.requests.length;
      const second = await council.command("/resume", { answer: "Name an owner." });
      expect(
        council.requests.slice(before).map(({ text }) => text.includes("Name an owner.")),
      ).toEqual([true]);
      const head = await council.command("/approvals/A4", { decision: "approve" });
      expect(head.ruling).toEqual(second.approvals[3].proposal.ruling);
    });

    test("a ruling past the authority boundary waits for approval, and delivers the required output", async () => {
      const demands = { authority_boundary: "May not spend.", required_output: "A plan." };
      const council = await begin(demands, (_, reply) =>
        reply.say(
          JSON.stringify(reply.valid()).replace(
            '"exceeds_authority":false',
            '"exceeds_authority":true',
          ),
        ),
      );
      expect((await council.rest()).blocker.message).toContain("authority boundary");
      expect(council.requests.at(-1).text).toContain("May not spend.");
      const { ruling } = await council.command("/approvals/A1", { decision: "approve" });
      expect(await council.get("/report")).toContain(
        `### Required output\n\n- ${ruling.required_output}`,
      );
    });

    test("new evidence supersedes the rounds, and the same panel starts again", async () => {
      const council = await begin({ budget: { max_model_calls: calls - 1 } });
      const stopped = await council.rest();
      await council.post("/evidence", { evidence: [{ text: "The vendor halved its price." }] });
      const head = await council.command("/resume", { budget: { max_model_calls: 50 } });

      expect(head).toMatchObject({
        status: "complete",
        personas: stopped.personas,
        brief: stopped.brief,
      });
      expect(head.rounds.filter(({ superseded }) => superseded)).toHaveLength(
        stopped.rounds.length,
      );
      const again = council.requests.slice(calls - 1);
      expect(again[0].kind).toBe(blind[0] ?? last);
      for (const { text } of again) expect(text).toContain("The vendor halved its price.");
      expectSoundChain(await council.revisions());
    });

    test.each([
      ["no evidence", { evidence: [], options: OPTIONS }],
      [
        "options and citations that no enum can carry",
        {
          options: ['Use "A"', "Use B\\C"],
          evidence: Array.from({ length: 130 }, (_, at) => ({ text: `Fact ${at}.` })),
        },
      ],
    ])("it completes with %s, and its report shows every turn", async (_, fields) => {
      const council = await begin(fields, (call, reply) => {
        if (call.kind === "analysis") reply.answer({ option: fields.options[0] });
      });
      const head = await council.rest();
      expect((await council.calls()).filter(({ outcome }) => outcome !== "answered")).toEqual([]);
      expect(head.ruling.citations.length).toBeGreaterThan(0);
      const report = await council.get("/report?rounds=true");
      expect(report.match(/^### Round /gm)).toHaveLength(head.rounds.length);
      expect(report).not.toMatch(/undefined|null|\[object/);
    });
  },
);

describe("choosing a protocol", () => {
  test.each(["evidence", "panel", "vote", "four-voice"])(
    "the %s example completes",
    async (name) => {
      const example = readFileSync(`examples/${name}.json`, "utf8");
      const { body } = await send("POST", "/v1/councils", example);
      expect(await handle(body.council_id).rest()).toMatchObject({
        status: "complete",
        protocol: name,
        notices: [],
      });
    },
  );

  test.each([
    [{ protocol: "jury" }, "/protocol", /evidence.*panel.*vote.*four-voice/],
    [{ panel: { triad: "risk" } }, "/panel/triad", /evidence protocol takes size, personas/],
    [
      { protocol: "panel", panel: { size: 3 } },
      "/panel/size",
      /takes members, triad, profile, full, mode, cross_exam/,
    ],
    [
      { protocol: "vote", panel: { size: 2 } },
      "/panel/size",
      /vote protocol takes no panel settings/,
    ],
    [{ protocol: "four-voice", panel: { full: true } }, "/panel/full", /takes no panel settings/],
    [{ panel: { seats: 3 } }, "/panel/seats", /takes size, personas.*takes members/],
    [{ protocol: "panel", panel: { mode: "cheap" } }, "/panel/mode", /single.*local_cross_exam/],
  ])("%j is refused with what would be valid", async (fields, pointer, detail) => {
    const { status, body } = await send("POST", "/v1/councils", { question: "Go?", ...fields });
    expect(status).toBe(422);
    expect(body.errors).toEqual([{ pointer, detail: expect.stringMatching(detail) }]);
  });

  test("a draft can change its protocol, and drops the settings of the old one", async () => {
    const council = await convene({ start: false });
    const { body } = await council.send("PATCH", "", { protocol: "vote" });
    expect(body.panel).toEqual({});
    expect(body.personas.map(({ id }) => id)).toEqual(["skeptic", "pragmatist", "critic"]);
    expect((await council.command("/start")).ruling.consensus).toBeDefined();
  });

  test("GET /v1/protocols describes each, and the roster", async () => {
    const { body } = await send("GET", "/v1/protocols");
    expect(
      body.protocols.map(({ name, panel, seats }) => [
        name,
        Object.keys(panel.properties),
        seats?.length,
      ]),
    ).toEqual([
      ["evidence", ["size", "personas"], undefined],
      ["panel", ["members", "triad", "profile", "full", "mode", "cross_exam"], undefined],
      ["vote", [], 3],
      ["four-voice", [], 4],
      ["majority", ["size"], undefined],
    ]);
    expect(body.members).toHaveLength(13);
    expect(body.triads).toHaveLength(24);
    expect(body.profiles.map((one) => [one.name, one.members.length, one.default_triad])).toEqual([
      ["classic", 13, "architecture"],
      ["exploration-orthogonal", 10, "unknowns"],
      ["execution-lean", 7, "ship-now"],
    ]);
  });
});
