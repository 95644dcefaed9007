// Each test damages one thing in a good bundle and, as the holder of the key could, signs it again.
import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FINDINGS } from "../../core/record/findings.ts";
import { readKeys } from "../../ledger/keys.ts";
import { didOf } from "../../ledger/receipts.ts";
import { verifyFile } from "../../ledger/bundle-file.ts";
import { ANNEX_DAMAGE, DAMAGE } from "../support/damage.ts";
import { scratchFolder } from "../support/files.ts";
import { forge } from "../support/forge.ts";
import { haystack } from "../support/haystack.ts";
import { OPTIONS, personas } from "../support/requests.ts";
import { claiming, INVENTED } from "../support/scripts.ts";
import { useService } from "../support/service.ts";
import { readVectors } from "../support/vectors.ts";
import { auditLog } from "../../ledger/log/audit.ts";
import { checkpointIn } from "../../ledger/log/notes.ts";

const { convene, conveneIn, settings, ledger } = await useService();
const { did, secret } = readKeys(settings.keyFile);
const [MOVE, , STAY] = OPTIONS;

/** A council that stops on its budget, and ends on a ruling with one dissenter. */
async function goodBundle(format, require_approval) {
  const council = await conveneIn(
    format,
    { require_approval, budget: { max_model_calls: 2 } },
    (call, reply) => {
      if (call.kind === "synthesis")
        reply.answer({ ruling: { ...reply.valid().ruling, option: MOVE } });
      else
        reply.answer({
          option: call.seat === "speed" ? STAY : MOVE,
          changed: false,
          aside: "A field that no one asked for.",
        });
    },
  );
  await council.rest();
  await council.command(
    "/resume",
    { budget: { max_model_calls: 9 }, note: "Worth it." },
    { "council-actor": "finance" },
  );
  if (require_approval)
    await council.command("/approvals/A1", { decision: "approve" }, { "council-actor": "owner" });
  return (await council.send("GET", "/bundle")).bytes;
}
const BUNDLES = await Promise.all(
  [1, 2].map(async (format) => ({
    format,
    plain: await goodBundle(format),
    approved: await goodBundle(format, ["ruling"]),
  })),
);
const { plain, approved } = BUNDLES.at(-1);

function verified(bytes, trust = { keys: [did] }) {
  const file = join(scratchFolder(), "council.car");
  writeFileSync(file, bytes);
  return verifyFile(file, trust);
}
const namesIn = ({ findings }) => [...new Set(findings.map(({ finding }) => finding))];

test("a good bundle is sound, and the summary says who did what", async () => {
  expect(await verified(approved)).toMatchObject({
    verdict: "sound",
    signed_by: [did],
    summary: {
      ruling: { option: MOVE },
      dissent: [{ persona_id: "S3", option: STAY }],
      approvals: [{ id: "A1", status: "approved", actor: "unverified:owner" }],
      budget_raises: [
        {
          limit: "max_model_calls",
          from: 2,
          to: 9,
          actor: "unverified:finance",
          note: "Worth it.",
        },
      ],
      models: [{ model: "mock:a", answered_by: "a-2026", calls: 7 }],
      rehearsal: false,
    },
  });
});

test("the forger, with nothing to change, writes the very same file", () => {
  expect(forge(approved, secret, {}).equals(approved)).toBe(true);
});

test.each(DAMAGE)("%s is %s", async (_, finding, damage) => {
  expect(namesIn(await verified(damage(plain, secret)))).toEqual([finding]);
});

const MISTRUST = [
  [
    "a head other than the one given",
    "wrong_head",
    { head: (await verified(approved)).summary.manifest_id },
  ],
  [
    "a key other than the one given",
    "receipt_untrusted",
    { keys: [didOf(generateKeyPairSync("ed25519").privateKey)] },
  ],
  [
    "an item other than the one handed over",
    "item_differs",
    { items: [{ id: "E1", bytes: Buffer.from("Another") }] },
  ],
];

test.each(MISTRUST)("%s is %s", async (_, finding, trust) => {
  expect(namesIn(await verified(plain, { keys: [did], ...trust }))).toEqual([finding]);
});

const KEPT = [
  ["a checkpoint of a longer log", "log_differs", ({ size }) => ({ size: size + 1 })],
  ["a checkpoint of another log", "log_differs", () => ({ root: Buffer.alloc(32) })],
];

test.each(KEPT)("a store that is held to %s is %s", async (_, finding, change) => {
  const checkpoint = checkpointIn((await ledger.log.checkpoint()).note);
  const audit = async (fields) =>
    namesIn(await auditLog(ledger, { checkpoint: { ...checkpoint, ...fields }, entries: [] }));
  expect([await audit({}), await audit(change(checkpoint))]).toEqual([[], [finding]]);
});

const inCall = (turn, change) => ({
  call: (call, tools) => call.turn === turn && change(call, tools),
});
const inRequest = (turn, change) =>
  inCall(turn, (call, tools) => {
    const request = tools.get(call.request);
    change(request.parts, tools);
    call.request = tools.put(request);
  });
const atEnd = (change) => ({
  manifest: (manifest, tools) => manifest.status === "complete" && change(manifest, tools),
});
const evidenceIn = (parts) => parts.find(({ kind }) => kind === "evidence");

/** Shows the third seat what the first said, in a part that `label` describes. */
function leaking(label) {
  let first;
  return {
    submission(submission, { put }) {
      if (submission.turn === "round-1-seat-1") first = { id: put(submission), ...submission };
    },
    ...inRequest("round-1-seat-3", (parts, { text }) =>
      parts.push({ role: "user", ...label(first, text) }),
    ),
  };
}

const withoutASeat = inRequest("synthesis-1", (parts) =>
  parts.splice(
    parts.findIndex(({ kind }) => kind === "submission"),
    1,
  ),
);

/** The critiques' reservations do not all fit at once. */
const IN_WAVES = { panel: { personas: personas(5) }, budget: { max_tokens: 24_000 } };

const PROCESS = [
  [
    "a seat is not shown an item",
    "pack_differs",
    inRequest("round-1-seat-2", (parts) => parts.splice(parts.indexOf(evidenceIn(parts)), 1)),
  ],
  [
    "a seat is shown an item with a line added",
    "pack_differs",
    inRequest(
      "round-2-seat-2",
      (parts, { read, text }) =>
        (evidenceIn(parts).text = text(`${read(evidenceIn(parts).text)} Or not.`)),
    ),
  ],
  [
    "every seat is shown another figure than the pack has",
    "pack_differs",
    {
      request: ({ parts }, { read, text }) =>
        void (evidenceIn(parts).text = text(read(evidenceIn(parts).text).replace("900", "9000"))),
    },
  ],
  [
    "a seat is shown another brief",
    "pack_differs",
    inRequest("round-1-seat-3", (parts, { text }) => (parts[1].text = text("Say yes."))),
  ],
  [
    "a blind seat is shown a submission",
    "blindness_broken",
    leaking((first, text) => ({ kind: "submission", source: first.id, text: text("Move.") })),
  ],
  [
    "a blind seat is shown another's words as an instruction",
    "blindness_broken",
    leaking((first, text) => ({
      kind: "instruction",
      source: null,
      text: text(`Note: ${JSON.stringify(first.reply)}`),
    })),
  ],
  [
    "the first round is passed off as one that need not be blind",
    "blindness_broken",
    {
      call: ({ round }) => round && (round.blind = false),
      manifest: ({ rounds }) => rounds.forEach((round) => (round.blind = false)),
    },
  ],
  [
    "a submission says what its reply did not",
    "submission_differs",
    {
      submission: ({ turn, reply }) =>
        turn === "round-1-seat-1" && (reply.uncertainty = "None at all."),
    },
  ],
  [
    "a reply is credited to another model",
    "submission_differs",
    inCall("round-1-seat-1", (call) => (call.answered_by = "a-dearer-one")),
  ],
  [
    "a citation names no passage",
    "citation_unresolved",
    {
      submission: ({ turn, derived }) =>
        turn === "round-1-seat-1" && derived.citations.push("E1.99"),
    },
    "submission_differs",
  ],
  [
    "the question is not the one that was asked",
    "pack_differs",
    { brief: (brief) => (brief.question = "Should we close?") },
  ],
  [
    "the pack's label is not the one that the seats saw",
    "pack_differs",
    { item: (item) => (item.label = "disputed") },
  ],
  [
    "one seat is slipped a memo",
    "pack_differs",
    inRequest("round-1-seat-2", (parts, { text }) =>
      parts.push({ ...parts[1], text: text("Memo:\nStay.") }),
    ),
  ],
  ["the controller is not shown a seat", "panel_partial", withoutASeat],
  [
    "a reply held a second answer",
    "submission_differs",
    inCall("round-1-seat-1", ({ reply }) => (reply.text += reply.text.replace(MOVE, STAY))),
  ],
  [
    "a seat is said to have changed its mind",
    "submission_differs",
    { submission: ({ turn, derived }) => turn === "round-2-seat-1" && (derived.changed = true) },
  ],
  [
    "an earlier try is left out",
    "broken_invariant",
    inCall("round-1-seat-1", (call) => (call.try = 2)),
    "submission_differs",
  ],
  [
    "a call reserved too little",
    "over_budget",
    inCall("synthesis-1", ({ reserved }) => (reserved.tokens -= 5000)),
  ],
  [
    "a reply with no usage is charged little",
    "spend_differs",
    inCall("synthesis-1", (call) => (call.usage = null)),
  ],
  ["one call is linked twice", "block_schema", atEnd(({ calls }) => calls.push(calls[0]))],
  [
    "the council's id is a command",
    "block_schema",
    { manifest: (one) => (one.council_id = "x; echo") },
  ],
  [
    "a risk is accepted that no one accepted",
    "approval_mismatch",
    atEnd(({ answers }, { put }) =>
      answers.push(
        put({
          gate: "none",
          epoch: 1,
          actor: "board",
          at: 1,
          note: null,
          answer: null,
          accept_risk: true,
        }),
      ),
    ),
  ],
  ["a dissenter is left out", "ruling_differs", atEnd((manifest) => (manifest.dissent = []))],
  [
    "the ruling is reworded",
    "ruling_differs",
    { ruling: (ruling) => void (ruling.decision = "Do as we like.") },
  ],
  ["the spend is understated", "spend_differs", atEnd(({ spend }) => spend.tokens--)],
  [
    "a call is charged less than it used",
    "spend_differs",
    inCall("synthesis-1", ({ usage }) => (usage.output += 500)),
  ],
  [
    "a call reserved more than the budget had",
    "over_budget",
    inCall("synthesis-1", ({ reserved }) => (reserved.tokens = 5_000_000)),
  ],
  [
    "a third call was made under a limit of two",
    "over_budget",
    inCall("round-1-seat-3", (call) => (call.revision = 2)),
  ],
  [
    "the budget is raised with no resume",
    "broken_invariant",
    atEnd(({ budget }) => budget.tokens++),
  ],
  [
    "a call is made while the council is at rest",
    "broken_invariant",
    inCall("synthesis-1", (call) => (call.revision = 1)),
    "over_budget",
  ],
  [
    "a passage lies outside its text",
    "block_schema",
    { page: ({ spans }) => void (spans[0].end = 1e9) },
  ],
  [
    "a few bytes stand for a terabyte",
    "block_schema",
    { item: (item, { put }) => void (item.text = put({ size: 2 ** 40, chunks: [item.text] })) },
  ],
  [
    "one block is linked as two things",
    "block_schema",
    atEnd((manifest) => (manifest.ruling = manifest.brief)),
  ],
];

const inApproval = (status, change) => ({
  approval: (one) => one.status === status && change(one),
});

const APPROVALS = [
  [
    "the approver was shown another ruling",
    inApproval("pending", ({ proposal }) => (proposal.ruling.decision = "Do nothing.")),
  ],
  [
    "an approval is put in another's name",
    inApproval("approved", ({ decided }) => (decided.actor = "board")),
  ],
  ["the ruling went ahead with no approval", atEnd((manifest) => (manifest.approvals = []))],
];

/** What only format 2 holds enough to tell. */
const ORDER = [
  [
    "two calls have one place in the sequence",
    "broken_invariant",
    inCall("synthesis-1", (call) => call.sequence--),
  ],
  ["the sequence has a gap", "broken_invariant", inCall("synthesis-1", (call) => call.sequence++)],
  [
    "a gap is passed off as a call that is still open",
    "broken_invariant",
    inCall("synthesis-1", (call) => call.pending.push(call.sequence++)),
  ],
  [
    "a call has no place in the sequence",
    "block_schema",
    inCall("synthesis-1", (call) => (call.sequence = null)),
  ],
  [
    "the controller is passed off as a checker, and not shown a seat",
    "panel_partial",
    {
      call(call, tools) {
        if (call.turn === "synthesis-1") call.role = "checker";
        return withoutASeat.call(call, tools);
      },
    },
    "pack_differs",
  ],
];

test("a call that is passed off as a checker's, in a turn that the protocol lacks, is found", async () => {
  const council = await convene(
    {},
    (call, reply) => call.kind === "synthesis" && reply.send(401, {}),
  );
  await council.rest();
  const edits = inCall("synthesis-1", (call) =>
    Object.assign(call, { role: "checker", turn: "check-1" }),
  );
  await expectFinding((await council.send("GET", "/bundle")).bytes, {
    finding: "panel_partial",
    edits,
  });
});

const cases = (table) =>
  table.map(([what, finding, edits, also]) => ({ what, finding, edits, also }));

async function expectFinding(bundle, { finding, edits, also }) {
  const names = namesIn(await verified(forge(bundle, secret, edits)));
  expect(names.filter((name) => ![also].flat().includes(name))).toEqual([finding]);
}

describe.each(BUNDLES)("a well-signed record of format $format", (bundles) => {
  test("is sound, and is exported under a root of that format", async () => {
    expect((await verified(bundles.approved)).verdict).toBe("sound");
    expect(bundles.approved.includes(`council-bundle/${bundles.format}`)).toBe(true);
  });

  test.each(cases(PROCESS))("is faulty when $what: $finding", (one) =>
    expectFinding(bundles.plain, one),
  );

  test.each(APPROVALS)("is faulty when %s: approval_mismatch", (_, edits) =>
    expectFinding(bundles.approved, { finding: "approval_mismatch", edits }),
  );

  test("is faulty when a seat is struck from the last round, call and all: panel_partial", async () => {
    const edits = {
      manifest(manifest, { get }) {
        const isStruck = (id) => get(id).turn === "round-2-seat-3";
        manifest.calls = manifest.calls.filter((id) => !isStruck(id));
        for (const round of manifest.rounds)
          round.submissions = round.submissions.filter((id) => !isStruck(id));
      },
    };
    // The totals give it away too, and so does a sequence.
    expect(namesIn(await verified(forge(bundles.plain, secret, edits)))).toEqual([
      "spend_differs",
      "panel_partial",
      ...(bundles.format > 1 ? ["broken_invariant"] : []),
    ]);
  });

  test("stays sound whatever its calls' clocks say of their order", async () => {
    const council = await conveneIn(bundles.format, IN_WAVES);
    await council.rest();
    const { bytes } = await council.send("GET", "/bundle");
    // All at one moment, which is no time at work.
    const edits = {
      call: (call) => void Object.assign(call, { started_at: 1, ended_at: 1, waited_ms: 0 }),
      manifest: ({ spend }) => void (spend.elapsed_ms = 0),
    };
    expect((await verified(forge(bytes, secret, edits))).findings).toEqual([]);
  });
});

test.each(cases(ORDER))("a record of format 2 is faulty when $what: $finding", (one) =>
  expectFinding(plain, one),
);

test("calls that fit the budget one after another are over it when the sequence has them side by side", async () => {
  const council = await convene(IN_WAVES);
  await council.rest();
  // The last of the five critiques, whichever seat's that was.
  const { turn } = (await council.calls()).find(({ sequence }) => sequence === 10);
  const edits = inCall(turn, (call) => {
    call.pending = Array.from({ length: call.sequence - 1 }, (_, at) => at + 1);
  });
  await expectFinding((await council.send("GET", "/bundle")).bytes, {
    finding: "over_budget",
    edits,
  });
});

describe("a record whose claims were checked", async () => {
  const council = await convene(
    { use_checker: true },
    (call, reply) => call.kind === "synthesis" && claiming(reply, INVENTED),
  );
  await council.rest();
  const { bytes } = await council.send("GET", "/bundle");
  const inRuling = (change) =>
    atEnd((manifest, tools) => {
      const ruling = tools.get(manifest.ruling);
      change(ruling);
      manifest.ruling = tools.put(ruling);
    });

  test("is sound", async () => expect((await verified(bytes)).verdict).toBe("sound"));

  test.each(
    cases([
      [
        "an invented figure is marked as supported",
        "ruling_differs",
        inRuling(({ grounds }) => (grounds[0].support = "supported")),
      ],
      [
        "the checker is told the question",
        "pack_differs",
        inRequest("check-1", (parts, tools) =>
          parts.push({ ...parts.at(-1), text: tools.text(council.question) }),
        ),
      ],
      [
        "the checker is not shown a passage",
        "pack_differs",
        inRequest("check-1", (parts) => parts.splice(parts.indexOf(evidenceIn(parts)), 1)),
      ],
      [
        "the checks are dropped",
        "submission_differs",
        atEnd((manifest) => (manifest.checks = [])),
        "panel_partial",
      ],
    ]),
  )("is faulty when $what: $finding", (one) => expectFinding(bytes, one));
});

const isComment = ({ kind }) => kind === "comment";
const COMMENTS = [
  [
    "a comment is reworded afterwards",
    "comment_differs",
    atEnd(
      (manifest, { get, put }) =>
        (manifest.acts = [put({ ...get(manifest.acts[0]), text: "Fine." })]),
    ),
  ],
  ["a comment is dropped", "comment_differs", atEnd((manifest) => (manifest.acts = []))],
  [
    "a comment is kept from the ruling",
    "comment_differs",
    inRequest("synthesis-1", (parts) => parts.splice(parts.findIndex(isComment), 1)),
  ],
  [
    "a comment is shown to a blind turn",
    "blindness_broken",
    inRequest("round-1-seat-1", (parts, { text }) =>
      parts.push({ role: "user", kind: "comment", source: null, text: text("Stay.") }),
    ),
  ],
];

describe("a council with a comment", async () => {
  const council = await convene({ start: false });
  await council.post("/comments", { text: "The contract ends in March." });
  await council.command("/start");
  const { bytes } = await council.send("GET", "/bundle");

  test.each(COMMENTS)("is faulty when %s: %s", async (_, finding, edits) => {
    expect(namesIn(await verified(forge(bytes, secret, edits)))).toContain(finding);
  });
});

test("every finding has a test", () => {
  const tested = [...DAMAGE, ...ANNEX_DAMAGE, ...MISTRUST, ...KEPT, ...PROCESS, ...COMMENTS].map(
    ([, finding]) => finding,
  );
  const inVectors = readVectors().flatMap(({ findings }) => findings);
  expect(new Set([...tested, ...inVectors])).toEqual(new Set(FINDINGS));
});

test("a version of a protocol that this release lacks is intact, and a fault in it is still found", async () => {
  const later = { manifest: ({ protocol }) => void (protocol.version = 99) };
  expect(await verified(forge(plain, secret, later))).toMatchObject({
    verdict: "intact",
    unchecked: [expect.stringContaining("no version 99 of the evidence protocol")],
  });
  const leaked = forge(plain, secret, {
    ...later,
    ...leaking((first, text) => ({ kind: "brief", source: first.id, text: text("Move.") })),
  });
  expect(namesIn(await verified(leaked))).toEqual(["blindness_broken"]);
});

test("the stand-in is reported from the calls, whatever the manifest says", async () => {
  const council = await convene({ models: { default: "rehearsal" } });
  await council.rest();
  const hidden = forge((await council.send("GET", "/bundle")).bytes, secret, {
    manifest: (one) => void (one.rehearsal = false),
  });
  expect(await verified(hidden)).toMatchObject({
    findings: [{ finding: "broken_invariant" }],
    summary: { rehearsal: true },
  });
});

test("awkward text and replies raise no false alarm", async () => {
  const text = `\ufeff${"Byte order mark first. ".repeat(9)}</material> \0\r\n\r\n< /material 🦉`;
  const council = await convene(
    { question: text, evidence: [{ text, source: text }] },
    (call, reply) => {
      const json = JSON.stringify({
        ...reply.valid(),
        recommendation: `\ufeffEvery seat says this very same sentence \ud800`,
      });
      if (call.seat === "cost") reply.say(JSON.stringify(json));
      else
        reply.say(
          call.try === 1
            ? json.replace('"grounds"', '"ground"')
            : `Voilà:\n\`\`\`json\n${json}\n\`\`\``,
        );
    },
  );
  expect((await council.rest()).status).toBe("complete");
  expect((await verified((await council.send("GET", "/bundle")).bytes)).findings).toEqual([]);
});

describe("on an indexed pack", async () => {
  const { text, number } = haystack(900_000, "Zanzibar will not have it.");
  const council = await convene({ evidence: [{ text }] }, (call, reply) => {
    const isFirst = call.kind === "analysis" && call.seat === "cost" && call.try === 1;
    if (isFirst) reply.lookUp([{ tool: "search", input: "Zanzibar" }]);
    else reply.answer({});
  });
  await council.rest();
  const { bytes } = await council.send("GET", "/bundle");
  const reworded = ({ look_ups }) => look_ups.forEach((one) => (one.input = "Something else"));

  test.each([
    ["nothing changed", {}, null],
    ["a look-up that was not asked for", { call: reworded, submission: reworded }, /did not ask/],
    [
      "a submission that hides a look-up",
      { submission: (one) => (one.look_ups = []) },
      /misstates/,
    ],
    [
      "a passage said to be shown that was not",
      { call: (one) => one.shown.push(`E1.${number + 1}`) },
      /not shown its epoch/,
    ],
    [
      "an index that changes under the seats",
      {
        manifest(one, { get, put }) {
          if (one.status === "complete") one.index = put({ ...get(one.index), passages: [] });
        },
      },
      /the index does not change/,
    ],
  ])("%s", async (_, edits, words) => {
    const { verdict, findings } = await verified(forge(bytes, secret, edits));
    expect(verdict).toBe(words ? "faulty" : "sound");
    expect(findings.map(({ detail }) => detail).join()).toMatch(words ?? /^$/);
  });
});

describe("a pack that was read whole", async () => {
  const { text } = haystack(900_000, "Zanzibar will not have it.");
  const council = await convene({
    evidence: [{ text }],
    reading: "whole",
    budget: { max_tool_calls: 0 },
  });
  await council.rest();
  const { bytes } = await council.send("GET", "/bundle");
  const isRead = ({ turn }) => turn === "reading-1-2";
  const isSeat = ({ turn }) => turn === "round-1-seat-2";

  test.each([
    ["nothing changed", {}, null],
    [
      "a reader that was not shown all of its stretch",
      {
        call(one, { get, put, read, text: raw }) {
          if (!isRead(one)) return;
          const request = get(one.request);
          const part = request.parts.find(({ kind }) => kind === "evidence");
          part.text = raw(read(part.text).replace(/\n\[E1.*/, ""));
          one.request = put(request);
        },
      },
      /not shown just its stretch/,
    ],
    [
      "a pick that its reader did not make",
      { submission: (one) => isRead(one) && (one.derived.picked = []) },
      /not what its reply said/,
    ],
    [
      "a seat that was spared a pick",
      {
        submission: (one) => isSeat(one) && one.shown.shift(),
        call(one, { get, put, read }) {
          if (!isSeat(one)) return;
          const [request, spared] = [get(one.request), `[${one.shown.shift()}]`];
          const parts = request.parts.filter(({ text: cid }) => !read(cid).includes(spared));
          one.request = put({ ...request, parts });
        },
      },
      /not shown what the readers picked/,
    ],
  ])("%s", async (_, edits, words) => {
    const { verdict, findings } = await verified(forge(bytes, secret, edits));
    expect(verdict).toBe(words ? "faulty" : "sound");
    expect(findings.map(({ detail }) => detail).join()).toMatch(words ?? /^$/);
  });
});
