// No caveat is lost between the record and what a person reads.
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { toTerminal } from "../../cli/terminal/report.ts";
import { EVIDENCE, OPTIONS, personas } from "../support/requests.ts";
import {
  claiming,
  deadlocking,
  INVENTED,
  SOUND,
  voting,
  wantingEvidence,
} from "../support/scripts.ts";
import { useService } from "../support/service.ts";

const { convene, conveneIn } = await useService();

const withoutTags = (html) =>
  html
    .replace(/<style>.*<\/style>|<[^>]+>/gs, "")
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

/** Each form of the report, as the text that a person sees. */
async function formsOf(council, query = "") {
  const get = (format) => council.get(`/report?format=${format}${query}`);
  const rendered = async (format) => withoutTags(new MarkdownIt().render(await get(format)));
  return {
    markdown: await rendered("markdown"),
    adr: await rendered("adr"),
    html: withoutTags(await get("html")),
    terminal: toTerminal((await get("json")).blocks, { isTTY: false }),
  };
}

describe.concurrent("every form of report", () => {
  function troubled(call, reply) {
    wantingEvidence(call, reply);
    if (call.kind === "analysis") {
      const own = { disconfirming: [`An audit by ${call.seat} fails.`], option: OPTIONS[0] };
      if (call.seat === "cost")
        claiming(reply, INVENTED, { ...own, rationale: "It passes nearly every query." });
      else reply.answer(own);
    }
    if (call.kind === "critique") {
      const number = /- (\w\d): The new service passed/.exec(call.text)?.[1];
      const [why, recommendation] = ["That figure is made up.", "Rent a second cluster."];
      const stand = {
        cost: {
          option: OPTIONS[0],
          rationale: "It passes nearly every query.",
          grounds: [INVENTED],
        },
        safety: { option: "other", recommendation },
      }[call.seat];
      reply.answer({ option: OPTIONS[0], disputes: number ? [{ number, why }] : [], ...stand });
    }
    if (call.kind !== "synthesis" || call.try === 1) return;
    const { ruling, weighing } = reply.valid();
    reply.answer({
      grounds: [INVENTED, SOUND],
      weighing: { ...weighing, worst_case: "The shop is down for a day." },
      conditions: [{ claim: "The vendor is solvent.", citation: null }, SOUND],
      ruling: {
        ...ruling,
        option: OPTIONS[0],
        decision: "Move in May.",
        criteria: { criterion_1: { result: "not_met", why: "Some queries are refused." } },
      },
    });
  }

  test.each([[[]], [["unsupported"]]])(
    "has each caveat above the dissent, with approvals %j",
    async (require_approval) => {
      const evidence = [...EVIDENCE, { label: "missing", text: "Nobody has priced the move." }];
      const council = await convene(
        { use_checker: true, evidence, success_criteria: ["Every query works"], require_approval },
        troubled,
      );
      await council.rest();
      const head = await council.command("/resume", {
        accept_risk: true,
        note: "We can live with it.",
      });
      const { ruling } = head.approvals[0]?.proposal ?? head;
      expect(ruling).toMatchObject({
        decision: "Only if the vendor is solvent: Move in May.",
        criteria: [
          { criterion: "Every query works", result: "not_met", why: "Some queries are refused." },
        ],
        success_criteria: [
          { criterion: "Every query works", how_met: "Some queries are refused." },
        ],
        assumptions: expect.arrayContaining(["The vendor is solvent."]),
      });

      for (const [form, text] of Object.entries(await formsOf(council))) {
        const top = text.slice(text.indexOf("Caveats"), text.indexOf("Dissent"));
        expect(top, form).toMatch(
          /Unsupported\. The new service passed 97%[^\n]*Checked by code\.\s*E1\.2: Load test[^]{0,120}The new service refused 14/,
        );
        for (const words of [
          "Not shown by the evidence. The vendor is solvent.",
          "Not met: Every query works. Some queries are refused.",
          "Nobody has priced the move.",
          "Risk accepted. Is the new service audited? Accepted by",
          "S2 and S3 dispute a claim by S1. That figure is made up.",
          "S2 changed to another course after critique",
        ])
          expect(top, form).toContain(words);
        for (const words of [
          `Supported. ${SOUND.claim}`,
          "The shop is down for a day.",
          "An audit by cost fails.",
          "for another course: Rent a second cluster",
        ])
          expect(text, form).toContain(words);
      }
      const { adr } = await formsOf(council);
      expect(adr).toContain("Discredited, from S1 (Expert in cost). It passes nearly every query.");
      expect(adr).not.toContain("Good, says S1");
    },
  );

  test("keeps the lines of quoted code and tables", async () => {
    const code = "def f(x):\n    if x < 1:\n        return [*x]\n```\n| a | b |\n| 1 | 2 |";
    const council = await convene({ evidence: [{ text: code }] });
    await council.rest();
    const { terminal, ...others } = await formsOf(council);
    for (const [form, text] of Object.entries(others))
      expect(text.replaceAll("&lt;", "<"), form).toContain(code);
    expect(terminal).toContain(code.replace(/^/gm, "│ "));
  });

  test("quotes a superseded round from the pack that it saw", async () => {
    const council = await convene({
      evidence: [{ text: "The old price is nine dollars." }],
      budget: { max_model_calls: 3 },
    });
    await council.rest();
    await council.send("PUT", "/evidence", {
      evidence: [{ id: "E1", text: "The new price is twelve dollars." }],
    });
    await council.command("/resume", { budget: { max_model_calls: 20 } });
    for (const [form, text] of Object.entries(await formsOf(council, "&rounds=true"))) {
      const superseded = text.slice(
        text.indexOf("(superseded)"),
        text.lastIndexOf("Round 1: analysis"),
      );
      expect(superseded, form).toMatch(
        /E1\.1, as this round saw it[^]{0,60}The old price is nine dollars\./,
      );
      expect(superseded, form).not.toContain("twelve");
    }
  });
});

describe.concurrent("an ADR's status", () => {
  const statusOf = async (council) =>
    /^---\nstatus: (\w+)/.exec(await council.get("/report?format=adr"))[1];

  test.each([
    ["PRO", "accepted"],
    ["CON", "rejected"],
  ])("after three votes %s is %s", async (vote, status) => {
    const council = await convene({ protocol: "vote" }, voting(vote));
    await council.rest();
    expect(await statusOf(council)).toBe(status);
  });

  test("is proposed at a stop, undecided after an accepted deadlock, and withdrawn once archived", async () => {
    const [accepted, archived] = await Promise.all(
      [1, 2].map(() => convene({ protocol: "vote" }, deadlocking())),
    );
    await Promise.all([accepted.rest(), archived.rest()]);
    expect(await statusOf(archived)).toBe("proposed");
    await accepted.command("/resume", { accept_risk: true, note: "So be it." });
    await archived.command("/archive");
    expect([await statusOf(accepted), await statusOf(archived)]).toEqual([
      "undecided",
      "withdrawn",
    ]);
  });
});

describe.concurrent.each([1, 2])("in format %i", (format) => {
  const five = { panel: { personas: personas(5) } };

  test("what the controller says of a seat is put on that seat", async () => {
    const council = await conveneIn(format, five, (call, reply) => {
      if (call.kind !== "synthesis") return;
      const names = [...call.text.matchAll(/title="([^"]+), alone">\nLens: (.*)/g)];
      const nameOf = (lens) => names.find((match) => match[2] === lens)[1];
      const rationale = `${names.map((match) => `${match[1]} watches ${match[2]}.`).join(" ")} So does ${nameOf("cost")}'s friend.`;
      reply.answer(
        format === 1 ? { ruling: { ...reply.valid().ruling, rationale } } : { rationale },
      );
    });
    const head = await council.rest();
    for (const text of [head.ruling.rationale, ...Object.values(await formsOf(council))])
      for (const { id, lens } of head.personas) expect(text).toContain(`${id} watches ${lens}.`);
  });

  test("what a seat says of a peer is put on that seat, for the controller too", async () => {
    const council = await conveneIn(format, five, (call, reply) => {
      if (call.kind === "analysis") reply.answer({ rationale: `I go by ${call.seat}.` });
      if (call.kind !== "critique" || call.seat !== "cost") return;
      const letter = /Peer (\w)">\n(?:(?!<\/material>).)*I go by speed/s.exec(call.text)[1];
      reply.answer({ change_reason: `Peer ${letter} is hasty.` });
    });
    await council.rest();
    for (const text of Object.values(await formsOf(council)))
      expect(text).toContain("S3 is hasty.");
    expect(council.of("synthesis")[0].text.includes("S3 is hasty.")).toBe(format === 2);
  });

  test("an invented figure is marked, and what would show the ruling wrong is there", async () => {
    const council = await conveneIn(format, {}, (call, reply) => {
      if (call.kind === "analysis")
        reply.answer({ option: "Stay", disconfirming: ["The old cluster fails an audit."] });
      if (call.kind !== "synthesis") return;
      const ruling = { ...reply.valid().ruling, option: "Stay" };
      reply.answer(
        format === 1
          ? { ruling: { ...ruling, grounds: [INVENTED] } }
          : { ruling, grounds: [INVENTED] },
      );
    });
    await council.rest();
    for (const text of Object.values(await formsOf(council))) {
      expect(text).toContain("97% and 4,200 are not in E1.2");
      expect(text.match(/The old cluster fails an audit\./g)).toHaveLength(1);
    }
  });
});

test("a panel member's own course is named", async () => {
  const council = await convene({ protocol: "panel" }, (call, reply) => {
    if (!["analysis", "final"].includes(call.kind)) return;
    const own = call.kind === "analysis" ? { verdict: "Rent a second cluster." } : {};
    reply.answer(call.seat === "ada" ? { option: "other", ...own } : { option: "Stay" });
  });
  await council.rest();
  for (const text of Object.values(await formsOf(council)))
    expect(text).toContain("for another course: Rent a second cluster");
});

test("a four-voice verdict is short, and the rounds bring the rest", async () => {
  const council = await convene({ protocol: "four-voice", use_checker: true });
  await council.rest();
  const { markdown } = await formsOf(council);
  expect(
    markdown.slice(markdown.indexOf("Architect:"), markdown.indexOf("Reasons")).length,
  ).toBeLessThan(1800);
  expect(markdown).not.toContain("As it was framed");
  expect((await formsOf(council, "&rounds=true")).markdown).toContain("As it was framed");
});
