import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { ingest } from "../../api/intake/intake.ts";
import { Batch } from "../../ledger/blocks.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { docx, form, pdf, PNG, xlsx, zip } from "../support/documents.ts";
import { smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const { convene, send, settings, url } = await useService();

const PLAN = pdf([
  [[72, 700, 11, "The plan is to move in spring."]],
  [],
  [[72, 700, 11, "A rollback takes ten minutes."]],
]);
const COSTS = "Item;Cost\r\nServers;1.200\r\nPeople;9.000\r\n";
const FILES = { "plan.pdf": PLAN, "2026/coûts.csv": COSTS };

const draft = (fields) => convene({ start: false, evidence: [], files: FILES, ...fields });
const items = async (council) => (await council.get("/evidence")).evidence;

async function blockCount() {
  const ledger = await Ledger.open(settings.database);
  const ids = [];
  for await (const id of ledger.blocks.ids()) ids.push(id);
  await ledger.close();
  return ids.length;
}

test("files are labelled, kept as they came, cited by their place, and what was not read is said", async () => {
  const evidence = [
    { text: "We have two engineers." },
    { file: "plan.pdf", label: " FACT", as_of: "4 March 2026", source: "Board" },
  ];
  const council = await convene({ evidence, files: FILES }, (call, reply) => {
    if (call.kind !== "synthesis") return;
    const grounds = [{ claim: "It can be undone.", citation: "E2.2" }];
    reply.answer({ grounds });
  });
  const note = "E2 (plan.pdf): Little or no text, as on a scan or a picture: page 2.";
  expect(council.created.notices).toEqual([note]);
  expect((await council.rest()).status).toBe("complete");
  expect(await items(council)).toMatchObject([
    { id: "E1" },
    {
      id: "E2",
      file: "plan.pdf",
      label: "fact",
      as_of: "2026-03-04",
      about: { read_as: "pdf", size: PLAN.length },
    },
    {
      id: "E3",
      file: "2026/coûts.csv",
      label: null,
      text: "| Item | Cost |\n| Servers | 1.200 |\n| People | 9.000 |",
    },
  ]);
  for (const { text } of council.requests)
    expect(text).toMatch(/as on a scan[^]*\[E2\.2\] A rollback[^]*Servers/);

  expect((await council.send("GET", "/evidence/E2/original")).bytes).toEqual(PLAN);
  const csv = await council.send("GET", "/evidence/E3/original");
  expect([csv.body, csv.headers.get("content-disposition")]).toEqual([
    COSTS,
    "attachment; filename*=UTF-8''co%C3%BBts.csv",
  ]);
  expect((await council.get("/evidence/E2.2")).passages).toEqual([
    { id: "E2.2", locator: "page 3", text: "A rollback takes ten minutes." },
  ]);
  expect((await council.send("GET", "/evidence/E2.3")).status).toBe(404);
  const report = await council.get("/report?format=html");
  expect(report).toContain("E2.2: Board, plan.pdf, page 3 (fact, 2026-03-04)");
  expect(report).toContain(note);
});

test("the same files give the same pack, and sending them again changes nothing", async () => {
  const [first, second] = [await draft(), await draft()];
  expect(second.created.evidence_pack_id).toBe(first.created.evidence_pack_id);
  for (const method of ["POST", "PUT"]) {
    const { body } = await first.send(
      method,
      "/evidence",
      form(null, Object.entries(FILES).toReversed()),
    );
    expect(body.revision).toBe(1);
  }
});

test("a pack can be read, relabelled and sent back without its files", async () => {
  const council = await draft();
  for (const query of ["", "?file_text=false"]) {
    const { evidence } = await council.get(`/evidence${query}`);
    expect((await council.send("PUT", "/evidence", { evidence })).body.revision).toBe(1);
  }
  const [plan] = await items(council);
  const edited = await council.send("PUT", "/evidence", {
    evidence: [{ ...plan, text: "Other words." }],
  });
  expect(edited.body.errors).toMatchObject([{ pointer: "/evidence/0/text" }]);
  await council.send("PUT", "/evidence", { evidence: [{ ...plan, label: "Disputed" }] });
  expect(await items(council)).toEqual([{ ...plan, label: "disputed" }]);
});

test("files are added by POST and by PATCH, and a new version of one keeps its id", async () => {
  const council = await draft();
  await council.post("/evidence", form({ note: "Late" }, { "a.docx": docx(["Staff agree."]) }));
  await council.send(
    "PATCH",
    "",
    form(
      { reference: "R" },
      {
        "b.xlsx": xlsx({
          S: [
            ["a", "b"],
            [1, 2],
          ],
        }),
      },
    ),
  );
  expect((await items(council)).map(({ about }) => about.read_as)).toEqual([
    "pdf",
    "csv",
    "docx",
    "xlsx",
  ]);
  await council.send("PUT", "/evidence", form(null, { "a.docx": docx(["Staff object."]) }));
  expect(await items(council)).toMatchObject([{ id: "E3", text: "Staff object." }]);
});

test("an original that the pack already has keeps its extraction, and is not read again", async () => {
  const uploads = [{ name: "a.csv", bytes: Buffer.from(COSTS) }];
  const [offer] = await ingest(new Batch(), { uploads }, 60_000);
  const earlier = { ...offer.content, bytes: Buffer.from("as an earlier release read it") };
  const state = {
    council: { format: "council-manifest/2" },
    pack: { items: [{ ...offer, id: "E1", content: earlier }] },
  };
  const [again] = await ingest(new Batch(), { uploads }, 60_000, { state });
  expect(again.content).toBe(earlier);
});

test("an idempotency key covers the files", async () => {
  const headers = { "idempotency-key": randomUUID() };
  const create = (files) =>
    send("POST", "/v1/councils", form(smallRequest({ start: false }), files), headers);
  const first = await create(FILES);
  expect((await create(FILES)).body).toEqual(first.body);
  expect((await create({ ...FILES, "plan.pdf": "Another." })).body.code).toBe("key_reused");
});

test("an estimate takes files too", async () => {
  const { body } = await send("POST", "/v1/estimates", form(smallRequest(), FILES));
  expect(body).toMatchObject({
    calls: 7,
    indexed: false,
    notices: [expect.stringContaining("plan.pdf")],
  });
});

describe("a refusal names the file and the cause, and stores nothing", () => {
  async function refused(request, files, headers) {
    const before = await blockCount();
    const { status, body } = await send(
      "POST",
      "/v1/councils",
      files instanceof FormData ? files : form(request, files),
      headers,
    );
    expect(await blockCount()).toBe(before);
    expect((await send("GET", "/readyz")).status).toBe(200);
    return { ...body, status };
  }
  const request = smallRequest({ start: false });

  test("each bad file among good ones", async () => {
    const problem = await refused(request, {
      "good.txt": randomUUID(),
      "photo.txt": PNG,
      "scan.pdf": pdf([[]]),
    });
    expect(problem).toMatchObject({
      status: 422,
      errors: [
        { pointer: "/files/1", detail: expect.stringMatching(/^"photo.txt" is an image/) },
        { pointer: "/files/2", detail: expect.stringMatching(/^"scan.pdf" is a PDF with no text/) },
      ],
    });
  });

  test("an archive that swells", async () => {
    const bomb = zip({ "word/document.xml": Buffer.alloc(101_000_000, " ") });
    expect((await refused(request, { "a.docx": bomb })).detail).toMatch(
      /"a.docx" swells past the limit of 100 MB/,
    );
  });

  test("a file, or a number of files, over the limit", async () => {
    const large = await refused(request, { "big.log": Buffer.alloc(25_000_001, "a") });
    expect(large).toMatchObject({
      status: 413,
      detail: 'The file "big.log" is over the limit of 25 MB.',
    });
    const many = await refused(
      request,
      Array.from({ length: 1001 }, (_, at) => [`${at}.txt`, "a"]),
    );
    expect(many).toMatchObject({ status: 413, detail: expect.stringContaining("1,000 items") });
  });

  test("a large file that was read, when the council is then refused", async () => {
    const log = Array.from({ length: 30_000 }, randomUUID).join("\n");
    const problem = await refused({ ...request, include_previous_verdict: true }, { "a.log": log });
    expect(problem.errors).toMatchObject([{ pointer: "/include_previous_verdict" }]);

    const council = await draft();
    const before = await blockCount();
    const stale = await council.post("/evidence", form(null, { "a.log": log }), {
      "if-match": "other",
    });
    expect([stale.status, await blockCount()]).toEqual([412, before]);
  });

  test("a label for a file that was not sent, or a date that could be two days", async () => {
    expect((await refused({ ...request, evidence: [{ file: "gone.pdf" }] }, FILES)).detail).toMatch(
      /\/evidence\/0\/file: names no uploaded file/,
    );
    expect(
      (await refused({ ...request, evidence: [{ file: "plan.pdf", as_of: "03/04/2026" }] }, FILES))
        .detail,
    ).toMatch(/as_of: 03\/04\/2026 is ambiguous/);
  });

  test("a form that is wrongly made, cut short, or posted by another site", async () => {
    const misnamed = form(request, {});
    misnamed.append("file", new Blob(["a"]), "a.txt");
    expect((await refused(null, misnamed)).detail).toMatch(/The part "file" is unknown/);
    const nameless = form(request, {});
    nameless.append("files", "plan.pdf");
    expect((await refused(null, nameless)).detail).toMatch(/needs a file name/);
    expect((await refused(request, FILES, { origin: "http://127.0.0.1:1" })).detail).toMatch(
      /Origin is foreign/,
    );

    const whole = new Request(url, { method: "POST", body: form(request, FILES) });
    const cut = Buffer.from(await whole.arrayBuffer()).subarray(0, -60);
    const { status } = await send("POST", "/v1/councils", cut, {
      "content-type": whole.headers.get("content-type"),
    });
    expect(status).toBe(400);
  });

  test("a file that outlasts the deadline", async () => {
    const uploads = [{ name: "slow.pdf", bytes: PLAN }];
    await expect(ingest(new Batch(), { uploads }, 1)).rejects.toThrow(
      /"slow.pdf" took over 0.001 s/,
    );
  });
});

test("a pack goes back as it came, a bare repeat of a file adds nothing, and text beside an upload is refused", async () => {
  const council = await draft({ evidence: [{ file: "plan.pdf", label: "fact" }] });
  const back = await council.send("PUT", "/evidence", await council.get("/evidence"));
  const again = await council.post("/evidence", form(null, { "plan.pdf": PLAN }));
  expect([back.body.revision, again.body.revision]).toEqual([1, 1]);
  const evidence = [{ file: "a.txt", text: "It has expired." }];
  const { body } = await council.post("/evidence", form({ evidence }, { "a.txt": "A quote." }));
  expect(body.errors).toMatchObject([{ pointer: "/evidence/0/text" }]);
});
