import { describe, expect, test } from "vitest";
import {
  filesThatTell,
  MEMO,
  repeatingMemo,
  tellsOfMemo,
  verified,
  WITH_MEMO,
} from "../support/memo.ts";
import { EVIDENCE } from "../support/requests.ts";
import { useService } from "../support/service.ts";
import { SOUND } from "../support/scripts.ts";

const { convene, conveneIn, settings, send } = await useService();

const without = async (council, more = "") =>
  (await council.send("GET", `/bundle?withhold=E2&reason=Privilege${more}`)).bytes;

describe.each([1, 2])("in format %i", (format) => {
  test.each(["evidence", "panel", "vote", "four-voice"])(
    "under %s, a bundle loses every word of an item, and keeps its head and its approval",
    async (protocol) => {
      const council = await conveneIn(
        format,
        { protocol, evidence: WITH_MEMO, require_approval: ["ruling"], use_checker: format > 1 },
        repeatingMemo,
      );
      await council.rest();
      const { manifest_id } = await council.command("/approvals/A1", { decision: "approve" });
      expect(tellsOfMemo((await council.send("GET", "/bundle")).bytes)).not.toBeNull();
      for (const more of ["", "&all_written=true"]) {
        const bytes = await without(council, more);
        expect(tellsOfMemo(bytes)).toBeNull();
        expect(bytes.includes("served 900 reads a second")).toBe(true);
        expect(await verified(bytes, settings)).toMatchObject({
          findings: [],
          verdict: "intact",
          unchecked: [
            expect.stringContaining("text of E2"),
            expect.stringContaining("Also left out"),
            expect.stringContaining("could not be checked"),
          ],
          withheld: [{ items: ["E2"], reason: "Privilege", erased: false }],
          summary: { manifest_id, status: "complete", approvals: [{ status: "approved" }] },
        });
      }
    },
  );
});

test("a memo that left the draft before any call goes alone, and the ruling is still checked", async () => {
  const council = await convene({ evidence: WITH_MEMO, start: false });
  await council.send("PUT", "/evidence", { evidence: [{ id: "E1", ...EVIDENCE[0] }] });
  await council.command("/start");
  expect(await council.get("/withholding?withhold=E2")).toMatchObject({
    items: [{ id: "E2" }],
    stays: [],
  });
  expect((await council.get("/withholding?withhold=E2")).goes).toEqual({});
  const bytes = await without(council);
  expect(tellsOfMemo(bytes)).toBeNull();
  expect(await verified(bytes, settings)).toMatchObject({
    findings: [],
    unchecked: [expect.stringContaining("E2")],
  });
});

test("a paraphrase stays, unless all that models wrote goes", async () => {
  const council = await convene(
    { evidence: [EVIDENCE[0], { text: "Zanzibar will sue." }] },
    (call, reply) => {
      if (call.kind !== "synthesis") return;
      const uncited = (name, value) =>
        value?.citation ? { ...value, ...SOUND } : name === "decision" ? "A lawsuit looms." : value;
      reply.answer(JSON.parse(JSON.stringify(reply.valid(), uncited)));
    },
  );
  await council.rest();
  expect((await without(council)).includes("A lawsuit looms.")).toBe(true);
  expect((await without(council, "&all_written=true")).includes("A lawsuit looms.")).toBe(false);
});

test("an item that is handed over is shown to be the one, and a sealed one only with its salt", async () => {
  const handed = (text) => [{ id: "E2", bytes: Buffer.from(text) }];
  const findings = async (council, trust) =>
    (await verified(await without(council), settings, trust)).findings.map(
      ({ finding }) => finding,
    );
  const open = await convene({ evidence: WITH_MEMO, start: false });
  expect(await findings(open, { items: handed(MEMO.text) })).toEqual([]);
  expect(await findings(open, { items: handed(`${MEMO.text} `) })).toEqual(["item_differs"]);

  const seal = () => convene({ evidence: [EVIDENCE[0], { ...MEMO, sealed: true }] });
  const [sealed, twin] = [await seal(), await seal()];
  expect((await sealed.rest()).evidence_pack_id).not.toBe((await twin.rest()).evidence_pack_id);
  const { salt } = (await sealed.get("/evidence")).evidence[1];
  expect((await without(sealed)).includes(salt)).toBe(false);
  expect(await findings(sealed, { items: handed(MEMO.text) })).toEqual(["item_differs"]);
  expect(await findings(sealed, { items: handed(MEMO.text), salts: [salt] })).toEqual([]);
});

test.each(["E2", "E3"])(
  "a sealed copy is the same item, so %s takes the other with it",
  async (id) => {
    const council = await convene({ evidence: WITH_MEMO, start: false });
    await council.post("/evidence", { evidence: [{ ...MEMO, source: "Again", sealed: true }] });
    await council.command("/start");
    const { bytes } = await council.send("GET", `/bundle?withhold=${id}&reason=Privilege`);
    expect(tellsOfMemo(bytes)).toBeNull();
    expect(await verified(bytes, settings)).toMatchObject({
      findings: [],
      withheld: [{ items: ["E2", "E3"] }],
    });
  },
);

test("two councils that have each sealed an item are known to hold the same", async () => {
  const seal = () =>
    convene({ evidence: [{ text: "Gormenby earns 83500.", sealed: true }], start: false });
  const [one, other] = [await seal(), await seal()];
  expect((await one.get("/withholding?withhold=E1&others=true")).also_held_by).toEqual([other.id]);
});

test("a short repeat that stays is named", async () => {
  const evidence = [
    { text: "Payroll says Hufflewig earns 64250 a year." },
    { text: "Hufflewig earns 64250" },
    { text: "The board paid Plimsworth 771122 dollars to go." },
  ];
  const council = await convene({ evidence, start: false });
  await council.post("/comments", { text: "Was it 771122?" });
  const staying = async (id) => (await council.get(`/withholding?withhold=${id}`)).stays;
  expect([await staying("E2"), await staying("E3")]).toEqual([
    ["The item E1"],
    ["The comment of revision 2"],
  ]);
});

test("after an erasure, nothing false is said of a comment, a successor, the track record or a repeated request", async () => {
  const council = await convene({ evidence: WITH_MEMO, start: false }, repeatingMemo);
  const comment = [{ text: MEMO.text }, { "idempotency-key": "once" }];
  await council.post("/comments", ...comment);
  await council.post("/comments", { text: "Mind the date." });
  const { manifest_id: follows } = await council.command("/start");
  await council.post("/annex", { kind: "outcome", result: "wrong" });
  await council.post("/erasures", { item: "E2", reason: "On request" });
  for (const path of ["", "/verify", "/report", "/report?format=adr"])
    expect((await council.send("GET", path)).bytes.toString()).not.toMatch(
      /unanswered|came after|No seat spoke|at 1970/i,
    );
  expect((await council.post("/comments", ...comment)).body.detail).toContain("erased since");
  expect((await send("GET", "/v1/track-record")).body.erased).toBe(1);
  expect((await send("GET", "/v1/councils?q=withheld")).body.items).toEqual([]);
  const next = await convene({ follows });
  await next.rest();
  expect(await next.get("/report")).toContain("cannot be compared");
});

test.each([
  ["withhold=E9&reason=x", "names E9"],
  ["withhold=E2", "/reason"],
  ["reason=x", "/withhold"],
])("?%s is refused", async (query, cause) => {
  const council = await convene({ start: false });
  expect(await council.send("GET", `/bundle?${query}`)).toMatchObject({
    status: 422,
    body: { detail: expect.stringContaining(cause) },
  });
});

describe("erasure", async () => {
  const own = await useService();
  const erase = (council) => council.post("/erasures", { item: "E2", reason: "On request" });

  test("names the other holders, leaves theirs whole, and after the last leaves no byte in the data folder", async () => {
    const council = await own.convene({ evidence: WITH_MEMO, use_checker: true }, repeatingMemo);
    const other = await own.conveneIn(
      1,
      { evidence: WITH_MEMO, budget: { max_model_calls: 3 } },
      repeatingMemo,
    );
    const [{ manifest_id }] = [await council.rest(), await other.rest()];
    expect((await erase(other)).status).toBe(409);
    expect(filesThatTell(own.dataDir)).not.toEqual([]);

    expect((await erase(council)).body).toMatchObject({ also_held_by: [other.id] });
    expect(await other.get("/verify")).toMatchObject({ verdict: "sound" });
    expect(await council.get()).toMatchObject({
      manifest_id,
      has_gaps: true,
      ruling: { withheld: true },
    });
    for (const path of [
      "",
      "/evidence",
      "/revisions",
      "/annex",
      "/report?rounds=true",
      "/report?format=adr",
      "/report?format=html",
      "/bundle",
    ]) {
      const { status, bytes } = await council.send("GET", path);
      expect([path, status, tellsOfMemo(bytes)]).toEqual([path, 200, null]);
    }
    expect(await council.get("/verify")).toMatchObject({
      findings: [],
      verdict: "intact",
      withheld: [{ items: ["E2"], erased: true }],
    });

    await other.post("/archive");
    expect((await erase(other)).body).toMatchObject({ also_held_by: [] });
    expect(filesThatTell(own.dataDir)).toEqual([]);
    for (const path of ["/v1/councils", "/v1/councils?archived=true", "/v1/track-record"])
      expect((await own.send("GET", path)).status).toBe(200);
    expect((await own.send("GET", "/v1/councils?q=Zanzibar")).body.items).toEqual([]);

    await erase(council);
    expect((await council.get("/annex")).items).toMatchObject([
      { kind: "erased", note: "On request" },
    ]);
  });
});
