// With reading: "whole", some call reads every passage of a pack that does not fit.
import { describe, expect, test } from "vitest";
import { haystack } from "../support/haystack.ts";
import { billed } from "../support/model-server.ts";
import { smallRequest } from "../support/requests.ts";
import { KEY, PRICE, useService } from "../support/service.ts";

const { convene, conveneIn, send } = await useService({
  providers: (base_url) => ({
    small: { base_url, api_key: KEY, price: PRICE, reasoning_tokens: 0, context_window: 16_000 },
    tiny: { base_url, api_key: KEY, price: PRICE, reasoning_tokens: 0, context_window: 8000 },
  }),
});

const FACT = "Our licence from Kestrel Systems forbids any hosting abroad.";
const { text: NOTES, number } = haystack(
  250_000,
  `${FACT} Each breach is fined 400,000 euros under clause 9.`,
);
const PLANTED = `E1.${number}`;

const WHOLE = {
  evidence: [{ source: "Notes", text: NOTES }],
  models: { default: "small:a" },
  reading: "whole",
};

const passagesIn = ({ text }) => [...text.matchAll(/^\[(E\d+\.\d+)\] /gm)].map(([, id]) => id);

/** Readers pick the fact and `more` others, and nobody looks anything up. */
const picking =
  (more = 0) =>
  (call, reply) => {
    const ids = passagesIn(call);
    const picks = [...ids.filter((id) => id === PLANTED), ...ids.slice(0, more)];
    if (call.kind === "reading") reply.answer({ picks: picks.map((passage) => ({ passage })) });
    else if (call.kind === "analysis" && ids.includes(PLANTED))
      reply.answer({ grounds: [{ claim: FACT, citation: PLANTED }], vote: "PRO" });
    else reply.answer(call.kind === "vote" ? { vote: "PRO" } : {});
  };

describe.each(["evidence", "panel", "vote", "four-voice"])("%s", (protocol) => {
  test("every passage is read once, and every seat gets the picks word for word", async () => {
    const council = await convene({ ...WHOLE, protocol }, picking());
    const head = await council.rest();
    expect(head, head.blocker?.message).toMatchObject({ status: "complete", reading: "whole" });
    expect(head.index.passages).not.toContain(PLANTED);
    const [{ passages }] = (await council.get("/evidence?passages=true")).evidence;
    const readers = council.of("reading");
    expect(readers.flatMap(passagesIn).toSorted()).toEqual(passages.map(({ id }) => id).toSorted());
    const after = council.requests.slice(
      council.requests.findLastIndex(({ kind }) => kind === "reading") + 1,
    );
    for (const call of after)
      expect(call.text).toContain(`[${PLANTED}] ${passages[number - 1].text}`);
    expect(
      new Set(head.rounds.flatMap((round) => round.submissions.map(({ shown }) => shown[0]))),
    ).toEqual(new Set([PLANTED]));
    expect(Math.max(...council.requests.map(({ usage }) => usage.total_tokens))).toBeLessThan(
      16_000,
    );
    expect(await council.get("/report")).toContain(
      `Readers went through ${passages.length} of them (100%) in ${readers.length} calls, and picked 1.`,
    );
  });
});

test("the stand-in cites only what it was shown, though the schema lists every passage of the pack", async () => {
  const council = await convene({
    evidence: [{ text: haystack(40_000, FACT).text }],
    models: { default: "tiny:a" },
    reading: "whole",
  });
  const head = await council.rest();
  expect(head.status, head.blocker?.message).toBe("complete");
  expect((await council.calls()).filter(({ outcome }) => outcome === "invalid")).toEqual([]);
});

test("picks that do not fit are read again until they do, within what was estimated", async () => {
  const council = await convene(WHOLE, picking(7));
  const head = await council.rest();
  const calls = await council.calls();
  const passes = new Set(calls.flatMap(({ turn }) => /^reading-(\d)/.exec(turn)?.[1] ?? []));
  expect(passes.size).toBeGreaterThan(2);
  expect(head.rounds[0].submissions[0].shown).toContain(PLANTED);
  const request = smallRequest({ ...WHOLE, question: head.brief.question });
  const { body } = await send("POST", "/v1/estimates", request);
  expect(council.of("reading").length).toBeLessThanOrEqual(body.reading_calls);
  expect(calls.reduce((sum, { reserved }) => sum + reserved.tokens, 0)).toBeLessThanOrEqual(
    body.worst_case.tokens,
  );
});

test("a small model picks one passage of a short stretch, and the seats are shown the best last", async () => {
  const { text, number: planted } = haystack(120_000, FACT);
  const fact = `E1.${planted}`;
  const fields = { evidence: [{ text }], models: { default: "tiny:a-3b" } };
  const council = await convene({ ...WHOLE, ...fields, protocol: "vote" }, (call, reply) => {
    const ids = passagesIn(call);
    // The first reader finds nothing, and says so in a word.
    const passage = ids.includes(fact)
      ? `[${fact}]`
      : call.text.includes("[E1.1] ")
        ? "None"
        : ids[0];
    reply.answer(call.kind === "reading" ? { passage } : { vote: "PRO" });
  });
  const head = await council.rest();
  expect(head.status, head.blocker?.message).toBe("complete");
  const calls = (await council.calls()).filter(({ role }) => role === "reader");
  expect(calls.filter(({ outcome }) => outcome !== "answered")).toEqual([]);
  expect(calls.some(({ turn }) => turn.startsWith("reading-2"))).toBe(true);
  for (const { text: sent } of council.of("reading")) {
    const question = head.brief.question;
    expect(sent.indexOf(question)).toBeLessThan(sent.search(/^\[E1/m));
    expect(sent.lastIndexOf(question)).toBeGreaterThan(sent.lastIndexOf("[/E1"));
  }
  for (const call of council.of("reading"))
    expect(call.body.response_format.json_schema.schema.properties.passage.anyOf).toEqual([
      { type: "string", enum: passagesIn(call) },
      { type: "null" },
    ]);
  const [{ shown }] = head.rounds[0].submissions;
  // The last pass's picks follow those that only fill the room.
  const lastPass = calls.at(-1).turn.replace(/\d+$/, "");
  const best = calls.filter(({ turn }) => turn.startsWith(lastPass)).length;
  expect(shown.length).toBeGreaterThan(best);
  expect(shown.slice(-best)).toContain(fact);
});

test("stopped in mid-pack, it says how far it got, and resumes with nothing read twice", async () => {
  const council = await convene({ ...WHOLE, budget: { max_model_calls: 5 } }, picking());
  const stopped = await council.rest();
  expect(stopped).toMatchObject({ status: "exhausted", rounds: [], spend: { model_calls: 5 } });
  expect(await council.get("/report")).toMatch(
    /Readers went through \d+ of them \(\d\d%\) in 5 calls/,
  );

  // The stretches are fixed once one is read, so a model that cannot hold one is refused.
  const smaller = await council.post("/resume", {
    budget: { max_model_calls: 99 },
    models: { default: "tiny:a" },
  });
  expect(smaller.body.code).toBe("context_too_small");

  const head = await council.command("/resume", { budget: stopped.exhaustion.suggested_budget });
  expect(head).toMatchObject({ status: "complete", spend: billed(council.requests) });
  const read = council.of("reading").flatMap(passagesIn);
  expect(new Set(read).size).toBe(read.length);
});

test("a stretch that no reply reads blocks the council, and no round begins", async () => {
  let isDown = true;
  const council = await convene(WHOLE, (call, reply) => {
    if (isDown && call.kind === "reading" && passagesIn(call).includes(PLANTED))
      reply.answer({ picks: [{ passage: "E1.1" }] });
    else picking()(call, reply);
  });
  expect(await council.rest()).toMatchObject({
    rounds: [],
    blocker: {
      kind: "invalid_reply",
      message: expect.stringMatching(/^A reader has no usable reply/),
    },
  });
  isDown = false;
  expect((await council.command("/resume")).status).toBe("complete");
});

test("new evidence is read afresh", async () => {
  const council = await convene({ ...WHOLE, require_approval: ["ruling"] }, picking());
  await council.rest();
  const before = council.of("reading").length;
  await council.post("/evidence", { evidence: [{ text: "A late note." }] });
  expect((await council.command("/resume")).epoch).toBe(2);
  expect(council.of("reading").slice(before).flatMap(passagesIn)).toContain("E2.1");
});

test("an estimate offers it, with its price, exactly when the pack does not fit", async () => {
  const estimate = async (fields) =>
    (await send("POST", "/v1/estimates", smallRequest(fields))).body;
  const [indexed, whole] = [await estimate({ ...WHOLE, reading: "index" }), await estimate(WHOLE)];
  expect(whole).toMatchObject({ ...indexed.whole, whole: null });
  expect(whole.likely.cost_usd).toBeGreaterThan(indexed.likely.cost_usd);
  expect(await estimate({ reading: "whole" })).toMatchObject({
    whole: null,
    reading_calls: 0,
    calls: 7,
  });
});

test("a draft in format 1 cannot take it", async () => {
  const council = await conveneIn(1, { start: false });
  expect((await council.send("PATCH", "", { reading: "whole" })).body.detail).toMatch(/newer than/);
});
