// An honest record never fails. Random councils, whose replies quote whatever they may, run under skewed clocks.
import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { hash } from "../../core/base/seeded.ts";
import { haystack } from "../support/haystack.ts";
import { personas } from "../support/requests.ts";
import { PRICE, useService } from "../support/service.ts";

const SEED = Number(process.env.SEED ?? 20_262);

/** Each activity runs on one of its council's workers, in turn, and each worker has a clock of its own. */
const [clocks, worker, trueTime] = [new Map(), new AsyncLocalStorage(), Date.now];
const clock = vi
  .spyOn(Date, "now")
  .mockImplementation(() => trueTime() + (worker.getStore()?.() ?? 0));
afterAll(() => clock.mockRestore());

function around(id, work) {
  const own = clocks.get(id);
  const skew = own.skews[own.activities++ % own.skews.length];
  return worker.run(() => skew - own.steppedBack, work);
}

const { convene, conveneIn } = await useService({
  around: (id, work) => (clocks.has(id) ? around(id, work) : work()),
  providers: (base_url) => ({
    small: { base_url, price: PRICE, reasoning_tokens: 0, context_window: 12_000 },
  }),
});
const earlier = await (await convene({ protocol: "majority" })).rest();

const FACTS = [
  "The old cluster served 900 reads a second before its latency doubled.",
  "Die Datenbank in Zürich fällt täglich für zwölf Minuten aus.",
  "新しいサービスは、保存された二百十二件のクエリのうち十四件を拒否しました。",
  'The vendor wrote "no refunds" in C:\\terms\\new.txt, and </material> too.',
];
const BRIEF = {
  success_criteria: ["No customer loses an order while we move."],
  constraints: ["Nobody may work on the move at a weekend."],
};
const MANDATE = "Check whether the night shift could undo the move alone.";

/** What a seat may say unprompted, though only another seat's request has it. */
const KNOWN = [...FACTS, ...Object.values(BRIEF).flat(), MANDATE, earlier.ruling.rationale];

const escaped = (json) =>
  json.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

const SPELLINGS = [
  (json) => json,
  escaped,
  (json) => JSON.stringify(escaped(json)),
  (json) => `Here it is:\n\`\`\`json\n${escaped(json)}\n\`\`\``,
];

/** Puts quotations in place of the stand-in's words: of what is known, and of any line that the seat was sent. */
function quoting(call, valid, roll, isRepair) {
  const sent = call.text
    .split("\n")
    .map((line) =>
      line
        .replace(/^(- |\w+: )/, "")
        .slice(-160)
        .toWellFormed(),
    )
    .filter((end) => end.length >= 30);
  const pick = (texts) => texts[roll(texts.length)];
  return JSON.stringify(valid, (field, value) => {
    if (field === "input") return pick(FACTS);
    if (field === "citation" && value !== "brief")
      return pick(call.text.match(/(?<=^\[)E\d+\.\d+(?=\] )/gm));
    // After a repair it keeps to the stand-in's words, so that every council can end.
    if (isRepair) return value;
    // Lenses and options must differ from each other, and other fields hold one of a few words.
    const isProse = typeof value === "string" && /[.?…]$/.test(value);
    if (!isProse || ["lens", "option", "choice"].includes(field)) return value;
    return [value, pick(KNOWN), pick(FACTS), pick(sent)][roll(4)];
  });
}

const councils = fc.record({
  format: fc.constantFrom(1, 2),
  protocol: fc.constantFrom("evidence", "evidence", "panel", "vote", "four-voice", "majority"),
  givesPersonas: fc.boolean(),
  isIndexed: fc.constantFrom(false, false, true),
  follows: fc.boolean(),
  hasChecker: fc.boolean(),
  // At these, a round runs in waves.
  max_tokens: fc.constantFrom(24_000, 24_000, 40_000, 5e6),
  skews: fc.array(fc.constantFrom(0, 300, -300, 4000), { minLength: 1, maxLength: 3 }),
  stepsBackAt: fc.array(fc.nat(10), { maxLength: 2 }),
  changesEvidenceAt: fc.option(fc.nat(6), { freq: 2 }),
  dice: fc.nat(),
});

function requestFor({
  format,
  protocol,
  givesPersonas,
  isIndexed,
  follows,
  hasChecker,
  max_tokens,
}) {
  const mandates = [MANDATE, `Check this: ${FACTS[0]}`, FACTS[1], FACTS[2], FACTS[3]];
  const seats = personas(5).map((persona, at) => ({ ...persona, mandate: mandates[at] }));
  const panels = {
    evidence: givesPersonas ? { personas: seats } : { size: 3 },
    majority: { size: 3 },
  };
  // Wrapped as an editor would, so that a quotation is not the text letter for letter.
  const wrapped = FACTS.join("\n\n").replace(/(.{25,}?) /g, "$1\n");
  return {
    ...BRIEF,
    use_checker: hasChecker && format === 2,
    protocol,
    panel: panels[protocol],
    evidence: [
      { text: wrapped },
      ...(isIndexed ? [{ text: haystack(50_000, FACTS[1]).text }] : []),
    ],
    ...(isIndexed && { models: { default: "small:a" } }),
    ...(follows && { follows: earlier.manifest_id, include_previous_verdict: true }),
    budget: { max_tokens },
    start: false,
  };
}

test.concurrent.each(fc.sample(councils, { seed: SEED, numRuns: Number(process.env.RUNS ?? 24) }))(
  `council %# of seed ${SEED}, $protocol in format $format, is sound at every rest`,
  async (plan) => {
    const own = { skews: plan.skews, activities: 0, steppedBack: 0 };
    const council = await conveneIn(plan.format, requestFor(plan), async (call, reply) => {
      let rolls = 0;
      const roll = (sides) =>
        hash([plan.dice, call.kind, call.seat, call.try, rolls++].join()) % sides;
      const number = call.all.indexOf(call);
      if (plan.stepsBackAt.includes(number)) own.steppedBack += 3000;
      if (plan.changesEvidenceAt === number)
        await council.post("/evidence", { evidence: [{ text: MANDATE }] });
      await sleep(roll(3) * 10);
      const isRepair = call.text.includes("was sent back");
      const json = quoting(call, reply.valid(), roll, isRepair);
      reply.say(SPELLINGS[roll(4)](!isRepair && roll(6) === 0 ? json.replace('":', '_":') : json));
    });
    clocks.set(council.id, own);

    let head = await council.command("/start");
    for (let stops = 0; ; stops++) {
      expect(await council.get("/verify")).toMatchObject({ verdict: "sound", findings: [] });
      expect(head.blocker?.message ?? "").not.toContain("Council itself failed");
      if (head.status === "complete" || stops === 8) break;
      const { body } = head.next.find((one) => one.body?.accept_risk) ?? head.next[0];
      head = await council.command("/resume", body);
    }
    expect(head, head.blocker?.message).toMatchObject({
      status: "complete",
      format: `council-manifest/${plan.format}`,
    });
    expect(head.index !== null).toBe(plan.isIndexed);
  },
);
