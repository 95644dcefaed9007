import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { readOrMakeKeys, rotateKeys, watchKeys } from "../../ledger/keys.ts";
import { scratchFolder } from "../support/files.ts";
import { readCar } from "../support/forge.ts";
import { OPTIONS } from "../support/requests.ts";
import { useService } from "../support/service.ts";

const { convene, send, settings, start } = await useService();

const PROTOCOLS = ["evidence", "panel", "vote", "four-voice"];
const FORMATS = ["markdown", "adr", "html"];

describe("a bundle", () => {
  test("is the same bytes for the same head, from any process, and holds that council alone", async () => {
    const [council, other] = [await convene(), await convene()];
    const { manifest_id } = await council.rest();
    const { bytes, headers } = await council.send("GET", "/bundle");
    expect(Object.fromEntries(headers)).toMatchObject({
      "content-type": "application/vnd.ipld.car; version=1",
      "transfer-encoding": "chunked",
      etag: `"${manifest_id}"`,
    });
    const again = await fetch(`${(await start("api")).url}/v1/councils/${council.id}/bundle`);
    expect(Buffer.from(await again.arrayBuffer()).equals(bytes)).toBe(true);
    expect(bytes.includes(other.id)).toBe(false);
  });

  test("has no block over 1 MiB, however many passages an item has", async () => {
    const text = `${"A short paragraph. ".repeat(6)}\n\n`.repeat(30_000);
    const council = await convene({ evidence: [{ text }], start: false });
    const { blocks } = readCar((await council.send("GET", "/bundle")).bytes);
    expect(Math.max(...blocks.map(({ bytes }) => bytes.length))).toBe(1024 * 1024);
    expect(
      (await council.get("/evidence?passages=true")).evidence[0].passages.at(-1),
    ).toMatchObject({ id: "E1.30000", text: expect.stringMatching(/^A short/) });
  });

  test.each(["bundle", "verify", "report"])("of no council is 404, like its %s", async (route) => {
    expect((await send("GET", `/v1/councils/none/${route}`)).status).toBe(404);
  });
});

describe("the signing key", () => {
  test("is for its owner alone, and after a rotation old and new receipts both verify", async () => {
    const council = await convene({ start: false });
    const [old] = (await send("GET", "/v1/keys")).body.items;
    const { did } = rotateKeys(settings.keyFile);
    expect(statSync(settings.keyFile).mode & 0o777).toBe(0o600);
    expect((await send("GET", "/v1/keys")).body.items).toEqual([
      { did, current: true },
      { did: old.did, current: false },
    ]);

    const head = await council.command("/start");
    expect(await council.get("/verify")).toMatchObject({
      verdict: "sound",
      signed_by: [old.did, did],
    });
    expect(
      (await council.get(`/verify?key=${did}&key=${old.did}&head=${head.manifest_id}`)).verdict,
    ).toBe("sound");
    expect((await council.get(`/verify?key=${did}`)).findings).toMatchObject([
      { finding: "receipt_untrusted" },
    ]);
    expect((await council.get("/verify?key=secret")).errors[0].pointer).toBe("/key/0");
  });

  test("that goes bad under a running service is not replaced, and signing goes on", () => {
    const file = join(scratchFolder(), "key.pem");
    const keys = watchKeys(file);
    const { did } = keys();
    writeFileSync(file, "");
    expect(keys().did).toBe(did);
    expect(() => readOrMakeKeys(file)).toThrow("not an Ed25519 private key");
    expect(() => rotateKeys(file)).toThrow("not an Ed25519 private key");
  });
});

const reports = (council, rest = "") =>
  Promise.all(FORMATS.map((format) => council.get(`/report?format=${format}${rest}`)));

describe.concurrent.each(PROTOCOLS)("each form of a %s report", (protocol) => {
  test("quotes its citations, and says which manifest it is and how to verify it", async () => {
    const grounds = [{ claim: "It held.", citation: "E1.2" }];
    const council = await convene({ protocol }, (call, reply) =>
      reply.answer({
        grounds,
        ...(call.kind === "final" && { option: "Stay" }),
        ...(call.kind === "vote" && { vote: "PRO" }),
      }),
    );
    const { manifest_id, ruling } = await council.rest();
    const [markdown, adr, html] = await reports(council);
    for (const report of [markdown, adr, html]) {
      expect(report).toContain(ruling.decision);
      expect(report).toMatch(
        /E1\.2: Load test, line 3 \(fact, 2026-11-02\).*The new service refused 14/s,
      );
      expect(report).toContain(`council verify council.car --key DID --head ${manifest_id}`);
    }
    expect(adr).toMatch(/^---\nstatus: accepted\ndate: \d{4}-\d\d-\d\d\n---\n\n# Should we/);
    expect(adr.match(/(?<=^## ).*/gm)).toEqual([
      "Context and Problem Statement",
      "Decision Drivers",
      "Considered Options",
      "Decision Outcome",
      "Pros and Cons of the Options",
      "Dissent",
      "More Information",
    ]);
    expect(adr).toMatch(/Chosen option|No listed option/);
    expect(adr).toMatch(/### Consequences.*### Confirmation.*Good, says/s);
  });

  test("of a stopped council says what is done, what is missing and how to go on", async () => {
    const council = await convene({ protocol, budget: { max_model_calls: 2 } });
    await council.rest();
    for (const report of await reports(council)) {
      expect(report).toMatch(
        /No ruling.*max_model_calls.*Done so far.*Round 1.*Still missing.*Missing: .*To go on.*\/resume/s,
      );
      expect(report).not.toMatch(/Chosen option|status: accepted|Dissent/);
    }
  });

  test("keeps everyone's words as text", async () => {
    const hostile =
      '</title></pre><script>alert(1)</script>\n# Owned\n---\n![x](http://x.test) <img src=x> `a` | b \u001b[2J"';
    const council = await convene(
      {
        protocol,
        question: hostile,
        options: [...OPTIONS, hostile],
        constraints: [hostile],
        success_criteria: [hostile],
        required_output: hostile,
        reference: hostile,
        evidence: [{ text: hostile, source: hostile }],
        require_approval: ["ruling"],
      },
      (_, reply) =>
        reply.say(
          JSON.stringify(reply.valid()).replaceAll(
            "Rehearsal:",
            JSON.stringify(hostile).slice(1, 60).replace(/\\$/, ""),
          ),
        ),
    );
    await council.rest();
    const proposed = await reports(council, "&rounds=true");
    await council.command(
      "/approvals/A1",
      { decision: "approve", note: hostile },
      { "council-actor": "<b>x</b>" },
    );

    for (const [markdown, adr, html] of [proposed, await reports(council, "&rounds=true")]) {
      const rendered = [markdown, adr.replace(/^---.*?---/s, "")].map((text) =>
        new MarkdownIt({ html: true, linkify: false }).render(text),
      );
      for (const page of [...rendered, html]) {
        expect(page).not.toMatch(/<(script|img|a|b|hr)\b|<h\d[^>]*>Owned|\p{Cc}(?<!\n)/u);
        expect(page).toMatch(/(&lt;|&#60;)script/);
      }
      expect(html.match(/<\/title>/g)).toHaveLength(1);
      expect(html).not.toMatch(/<[^>]*\b(src|href)=|url\(|@import/);
    }
  });
});
