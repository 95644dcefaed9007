import { describe, expect, test } from "vitest";
import { expectSoundChain } from "../support/chain.ts";
import { gate } from "../support/model-server.ts";
import { EVIDENCE, personas } from "../support/requests.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const { convene, send, temporal } = await useService({ temporal: true });

const APPROVE = { decision: "approve" };
const LATE = { evidence: [{ label: "disputed", text: "A second test saw no refused query." }] };

/** A council whose three analyses are in flight until `land` is called. */
async function inFlight(fields) {
  const held = gate();
  const council = await convene(fields, async (call, reply) => {
    await held.opened;
    if (call.kind === "analysis")
      reply.answer({ rationale: `This is reply ${call.all.indexOf(call)}.` });
  });
  await expectSoon(() => council.requests.length).toBe(3);
  return { council, land: held.open };
}

describe("approvals", () => {
  test("a ruling waits as a proposal, and becomes the ruling unchanged, with who, when and why", async () => {
    const council = await convene({ require_approval: ["ruling"] });
    const blocked = await council.rest();
    expect(blocked).toMatchObject({ ruling: null, dissent: [], blocker: { kind: "approval" } });
    expect(blocked.approvals).toMatchObject([{ id: "A1", subject: "ruling", status: "pending" }]);
    expect(await council.get("/report")).toMatch(/No ruling[^]*Proposal A1, not yet approved/);
    expect(await council.post("/resume")).toMatchObject({
      status: 409,
      body: { allowed: ["decide", "evidence", "archive"] },
    });

    const head = await council.command(
      "/approvals/A1",
      { ...APPROVE, note: "Cheap to undo." },
      { "council-actor": "ops lead" },
    );
    expect({ ruling: head.ruling, dissent: head.dissent }).toEqual(blocked.approvals[0].proposal);
    expect(head.approvals).toMatchObject([
      { status: "approved", decided_by: "unverified:ops lead", note: "Cheap to undo." },
    ]);
    const approving = (await council.revisions()).find(({ cause }) => cause.type === "approved");
    expect(head.approvals[0].decided_at).toBe(approving.created_at);
    expect(council.requests).toHaveLength(7);
  });

  test("a ruling past the authority boundary needs approval unasked", async () => {
    const council = await convene({ authority_boundary: "Spend nothing." }, (call, reply) => {
      if (call.kind === "synthesis")
        reply.answer({ ruling: { ...reply.valid().ruling, exceeds_authority: true } });
    });
    expect((await council.rest()).blocker.message).toMatch(/authority boundary/);
    expect((await council.command("/approvals/A1", APPROVE)).status).toBe("complete");
  });

  test("a controller cannot get past a denial by calling its next ruling within its authority", async () => {
    const council = await convene({ authority_boundary: "Spend nothing." }, (call, reply) => {
      if (call.kind === "synthesis")
        reply.answer({ ruling: { ...reply.valid().ruling, exceeds_authority: call.try === 1 } });
    });
    await council.rest();
    await council.command("/approvals/A1", { decision: "deny" });
    const { approvals } = await council.command("/resume", { answer: "Too dear." });
    expect(approvals.map(({ status }) => status)).toEqual(["denied", "pending"]);
  });

  test("a denial stays blocked, and an answer has the controller alone try again", async () => {
    const council = await convene({ require_approval: ["ruling"] });
    await council.rest();
    const denied = await council.command("/approvals/A1", {
      decision: "deny",
      note: "No rollback.",
    });
    expect(denied).toMatchObject({
      blocker: { kind: "approval" },
      approvals: [{ status: "denied" }],
    });
    expect((await council.post("/resume")).body.detail).toMatch(/Send an "answer"/);
    expect((await council.post("/approvals/A1", APPROVE)).body.detail).toMatch(/already denied/);

    const again = await council.command("/resume", { answer: "Add a rollback plan." });
    expect(again.approvals.map(({ id, status }) => `${id} ${status}`)).toEqual([
      "A1 denied",
      "A2 pending",
    ]);
    expect(council.requests).toHaveLength(8);
    expect(council.requests[7].text).toMatch(/No rollback\.\nWanted: Add a rollback plan\./);
    expect((await council.command("/approvals/A2", APPROVE)).ruling).toEqual(
      again.approvals[1].proposal.ruling,
    );
  });

  test("no seat is paid before its panel is approved, and a denied panel is written again", async () => {
    const council = await convene(
      { panel: { size: 3 }, require_approval: ["panel"] },
      (call, reply) => {
        if (call.kind === "panel")
          reply.answer({ personas: personas(5).slice(call.try - 1, call.try + 2) });
      },
    );
    const first = await council.rest();
    expect(first.approvals[0].proposal.personas).toEqual(first.personas);
    await council.command("/approvals/A1", { decision: "deny" });
    const second = await council.command("/resume", { answer: "Seat a lawyer." });
    expect(council.requests.map(({ kind }) => kind)).toEqual(["panel", "panel"]);
    expect(second.personas).not.toEqual(first.personas);

    // A panel is the same on any evidence, so its approval outlives a change.
    expect((await council.command("/evidence", LATE)).approvals[1].status).toBe("pending");
    expect(await council.command("/approvals/A2", APPROVE)).toMatchObject({
      status: "complete",
      personas: second.personas,
    });
  });

  test("new evidence voids a proposed ruling, which can then not be approved", async () => {
    const council = await convene({ require_approval: ["ruling"] });
    await council.rest();
    expect(await council.command("/evidence", LATE)).toMatchObject({
      approvals: [{ status: "void" }],
      blocker: { kind: "paused" },
    });
    await council.command("/resume");
    expect(await council.post("/approvals/A1", APPROVE)).toMatchObject({
      status: 409,
      body: { detail: expect.stringMatching(/void/) },
    });
    expect((await council.post("/approvals/A9", APPROVE)).status).toBe(404);
    expect((await council.command("/approvals/A2", APPROVE)).status).toBe("complete");
  });
});

describe("missing evidence", () => {
  const wantsEvidence = (call, reply) => {
    if (call.kind !== "synthesis" || call.try > 1) return;
    reply.answer({
      next_step: "ask_for_evidence",
      ruling: null,
      open_fact: { fact: "Is it audited?", could_change: "If not, stay." },
    });
  };

  test("blocks until its risk is accepted, and then the controller must rule", async () => {
    const council = await convene({}, wantsEvidence);
    expect((await council.rest()).blocker).toEqual({
      kind: "missing_evidence",
      message: expect.stringContaining("Is it audited?"),
    });
    expect((await council.post("/resume")).body.detail).toMatch(
      /Add evidence, or resume with "accept_risk"/,
    );

    const head = await council.command("/resume", { accept_risk: true, note: "No time." });
    expect(head.ruling.accepted_risks).toEqual([
      { fact: "Is it audited?", accepted_by: "anonymous", note: "No time." },
    ]);
    expect(
      Object.keys(council.requests[7].body.response_format.json_schema.schema.properties),
    ).toEqual(["grounds", "weighing", "rationale", "conditions", "ruling"]);
  });

  test("or until evidence is added", async () => {
    const council = await convene({}, wantsEvidence);
    await council.rest();
    const { next } = await council.command("/evidence", LATE);
    expect(await council.command("/resume", next[0].body)).toMatchObject({
      status: "complete",
      spend: { model_calls: 14 },
    });
  });

  test("a risk or an answer that nothing asked for is refused", async () => {
    const council = await convene({ budget: { max_model_calls: 0 } });
    await council.rest();
    expect((await council.post("/resume", { accept_risk: true })).body.errors[0].pointer).toBe(
      "/accept_risk",
    );
    expect((await council.post("/resume", { answer: "Yes" })).body.errors[0].pointer).toBe(
      "/answer",
    );
  });
});

describe("pausing and archiving", () => {
  test("a pause commits at once, bars new calls, and keeps the replies in flight", async () => {
    const { council, land } = await inFlight();
    expect((await council.post("/pause", { note: "Lunch" })).body).toMatchObject({
      blocker: { kind: "paused" },
      rounds: [],
      cause: { note: "Lunch" },
    });
    land();
    await expectSoon(async () => (await council.get()).cause.type).toBe("replies_landed");
    expect((await council.get()).rounds[0].submissions).toHaveLength(3);
    expect(council.requests).toHaveLength(3);

    expect((await council.command("/resume")).spend.model_calls).toBe(7);
  });

  test("a resume before those replies land asks for none of them again, nor sets a limit below them", async () => {
    const { council, land } = await inFlight();
    await council.post("/pause");
    expect((await council.post("/resume", { budget: { max_model_calls: 2 } })).body.needed).toBe(3);
    await council.post("/resume");
    land();
    expect((await council.rest()).status).toBe("complete");
    expect(council.requests).toHaveLength(7);
  });

  test("an archived council keeps its status, ends its workflow and leaves the list", async () => {
    const council = await convene({ reference: "shelved", budget: { max_model_calls: 1 } });
    await council.rest();
    expect(await council.command("/archive")).toMatchObject({
      status: "exhausted",
      archived: true,
      next: [],
    });
    await temporal.getHandle(council.id).result();
    expect((await send("GET", "/v1/councils?reference=shelved")).body.items).toEqual([]);
    expect(
      (await send("GET", "/v1/councils?reference=shelved&archived=true")).body.items,
    ).toHaveLength(1);
    expect((await council.post("/resume")).body.detail).toMatch(/is archived/);
  });
});

describe("changing the evidence", () => {
  test("with calls in flight supersedes their round, and no ruling mixes packs", async () => {
    const { council, land } = await inFlight();
    const { body: changed } = await council.post("/evidence", LATE);
    expect(changed).toMatchObject({
      status: "in_progress",
      epoch: 2,
      cause: { type: "evidence_changed" },
    });
    land();
    const head = await council.rest();

    expect(
      head.rounds.map((round) => [
        round.kind,
        round.superseded,
        round.submissions.length,
        round.evidence_pack_id,
      ]),
    ).toEqual([
      ["analysis", true, 3, council.created.evidence_pack_id],
      ["analysis", false, 3, changed.evidence_pack_id],
      ["critique", false, 3, changed.evidence_pack_id],
    ]);
    expect(head.spend).toMatchObject({ model_calls: 10, rounds: 2 });
    for (const { text } of council.requests.slice(3)) {
      expect(text).toContain("[E3.1] A second test");
      for (const { rationale } of head.rounds[0].submissions) expect(text).not.toContain(rationale);
    }
    expectSoundChain(await council.revisions());
  });

  test("keeps the generated panel, and brings a stop's suggested budget up to date", async () => {
    const council = await convene({ panel: { size: 3 }, budget: { max_model_calls: 5 } });
    const { personas } = await council.rest();
    const changed = await council.command("/evidence", LATE);
    expect(changed.exhaustion.suggested_budget).toEqual({ max_model_calls: 12 });
    expect(await council.command("/resume", changed.next[0].body)).toMatchObject({
      status: "complete",
      personas,
    });
  });

  test("suggests enough for the new epoch, also when its first call fits", async () => {
    const council = await convene({ budget: { max_rounds: 1, max_model_calls: 8 } });
    await council.rest();
    const { next } = await council.command("/evidence", LATE);
    expect((await council.command("/resume", next[0].body)).status).toBe("complete");
  });

  test("the same evidence has the same id in any council and any order, and writes no revision", async () => {
    const council = await convene({ start: false });
    const { evidence, evidence_pack_id } = await council.get("/evidence");
    expect(
      (await convene({ start: false, evidence: evidence.toReversed() })).created.evidence_pack_id,
    ).toBe(evidence_pack_id);
    for (const [method, same] of [
      ["PUT", evidence],
      ["PUT", EVIDENCE.toReversed()],
      ["POST", EVIDENCE],
    ]) {
      expect((await council.send(method, "/evidence", { evidence: same })).body.revision).toBe(1);
    }
  });

  test("editing and removing renumber nothing, and undoing them gives the first id back", async () => {
    const council = await convene({ start: false });
    const put = async (evidence) =>
      (await council.send("PUT", "/evidence", { evidence })).body.evidence_pack_id;
    const ids = [council.created.evidence_pack_id, await put([{ ...EVIDENCE[1], label: "fact" }])];
    expect((await council.get("/evidence?passages=true")).evidence).toMatchObject([
      { id: "E2", label: "fact", passages: [{ id: "E2.1" }] },
    ]);
    expect(
      (await council.post("/evidence", { evidence: [{ id: "E2", text: "Other words." }] })).body
        .errors[0].pointer,
    ).toBe("/evidence/0/id");
    ids.push(await put([]));
    expect(new Set(ids).size).toBe(3);
    expect(await put(EVIDENCE)).toBe(ids[0]);
  });

  test("a reworded question starts the rounds again, and new punctuation is no rewording", async () => {
    const council = await convene({ budget: { max_model_calls: 3 } });
    await council.rest();
    const budget = { max_model_calls: 10 };
    expect(
      (await council.post("/resume", { budget, question: `${council.question.toUpperCase()}!!` }))
        .status,
    ).toBe(409);
    const head = await council.command("/resume", {
      budget,
      question: `And next quarter? ${council.question}`,
    });
    expect(head.rounds.map(({ superseded }) => superseded)).toEqual([true, false, false]);
  });
});

describe("racing commands", () => {
  test("a stale If-Match gets 412, and is told what happened", async () => {
    const council = await convene({ start: false });
    const etag = (await council.send("GET", "")).headers.get("etag");
    const answers = await Promise.all(
      ["A", "B"].map((reference) => council.send("PATCH", "", { reference }, { "if-match": etag })),
    );
    const [won, lost] = answers.toSorted((a, b) => a.status - b.status);
    expect([won.status, lost.status]).toEqual([200, 412]);
    expect(lost.body).toMatchObject({
      manifest_id: won.body.manifest_id,
      detail: expect.stringMatching(/revision 2 \(edited/),
    });
  });

  test("of an approval and a denial, one wins and the other is told why", async () => {
    const council = await convene({ require_approval: ["ruling"] });
    await council.rest();
    const answers = await Promise.all(
      ["approve", "deny"].map((decision) => council.post("/approvals/A1", { decision })),
    );
    const [won, lost] = answers.toSorted((a, b) => a.status - b.status);
    expect([won.status, lost.status]).toEqual([200, 409]);
    expect(lost.body.detail).toContain(`already ${won.body.approvals[0].status}`);
  });
});

test("a council follows a complete one, and sees its verdict only on request", async () => {
  const earlier = await convene();
  const { manifest_id: follows, ruling } = await earlier.rest();
  for (const include_previous_verdict of [false, true]) {
    const council = await convene({ follows, include_previous_verdict });
    expect((await council.rest()).follows).toBe(follows);
    expect(council.requests[0].text.includes(ruling.decision)).toBe(include_previous_verdict);
  }
  const unfinished = await send("POST", "/v1/councils", {
    question: "And now?",
    follows: earlier.created.manifest_id,
  });
  expect(unfinished.body.errors).toEqual([
    { pointer: "/follows", detail: expect.stringMatching(/complete council/) },
  ]);
});
