// The record's commands, as an auditor and an operator run them.
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { describe, expect, test } from "vitest";
import { readKeys } from "../../ledger/keys.ts";
import { council as command } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { forge } from "../support/forge.ts";
import { useService } from "../support/service.ts";
import { vectorFile } from "../support/vectors.ts";

const { convene, url, dataDir, settings } = await useService();
const { did, secret } = readKeys(settings.keyFile);

const council = await convene({
  models: { default: "rehearsal" },
  require_approval: ["ruling"],
  budget: { max_model_calls: 2 },
});
await council.rest();
await council.post("/evidence", { evidence: [{ source: "Vendor", text: "The price fell." }] });
await council.command("/resume", {
  budget: { max_model_calls: 20 },
  note: "Go on\nSound: \u001b[2J\u009b",
});
const head = await council.command(
  "/approvals/A1",
  { decision: "approve" },
  { "council-actor": "owner" },
);
const { bytes } = await council.send("GET", "/bundle");

function saved(content) {
  const file = join(scratchFolder(), "council.car");
  writeFileSync(file, content);
  return file;
}
const file = saved(bytes);

/** With no service, no store and no key file. */
const offline = (...args) => command(args, { COUNCIL_DATA_DIR: scratchFolder() }).ended;
const control = /\p{Cc}(?<!\n)/u;

describe("verify", () => {
  test("with the key says sound, and what was decided, by whom and on what", async () => {
    const { code, output } = await offline(
      "verify",
      file,
      "--key",
      did,
      "--head",
      head.manifest_id,
    );
    expect(code).toBe(0);
    expect(output).toMatch(
      /^Sound.*Ruling .*A1, the ruling: approved by unverified:owner.*max_model_calls from 2 to 20.*rehearsal.*9 calls.*Rehearsal +YES/s,
    );
    expect(output).toContain(head.ruling.decision);
    expect(output).not.toMatch(control);
    expect(output.match(/^Sound/gm)).toHaveLength(1);
  });

  test("with no key exits 3, and never says sound", async () => {
    const { code, output } = await offline("verify", vectorFile("2/vote.car"));
    expect([code, /sound/i.test(output)]).toEqual([3, false]);
  });

  test.each([
    [["verify", saved(bytes.subarray(0, 900))], 1, /FAULTY.*bundle_format/s],
    [["verify", saved("")], 1, /bundle_format/],
    [["verify", "absent.car"], 2, /Cannot read absent.car: there is no such file/],
    [["verify", "docs"], 2, /Cannot read docs: it is a folder/],
    [["verify", file, "--key", "z6Mk"], 2, /--key must be an Ed25519 did:key/],
    [["verify", file, "--head", "bafyrei"], 2, /--head must be a whole manifest_id/],
    [["verify", file, "--kye", did], 2, /unknown option/],
    [["verify"], 2, /Give a bundle file or --store/],
    [["verify", "--store"], 2, /There is no store at/],
    [["show", file, "--revision", "99"], 2, /There is no revision 99/],
  ])("%j exits %i, and says why", async (args, exit, why) => {
    expect(await offline(...args)).toEqual({ code: exit, output: expect.stringMatching(why) });
  });
});

describe("a bundle is read offline", () => {
  const printed = async (...args) =>
    (await offline(...args, "--key", did)).output.replace(/^Sound.*\n/m, "");

  test("as the manifest and the report that the service gives", async () => {
    const { web_url: _, ...manifest } = head;
    expect(JSON.parse(await printed("show", file, "--json"))).toEqual(manifest);
    expect(await printed("show", file, "--revision", "1")).toMatch(
      /draft at revision 1.*Ruling +None/s,
    );
    expect(await printed("report", file, "--format", "adr", "--rounds")).toBe(
      await council.get("/report?format=adr&rounds=true"),
    );
  });

  test("as a log, and as the changes between revisions", async () => {
    const [log, diff] = [await printed("log", file), await printed("diff", file, "2", "5")];
    expect(log.match(/bafyrei\w+/g)).toEqual(
      (await council.revisions()).map(({ manifest_id }) => manifest_id),
    );
    expect(diff).toMatch(/^evidence\.E3\n  \+ .*The price fell/m);
    expect(diff).toMatch(/^budget\.max_model_calls\n  - 2\n  \+ 20$/m);
    expect(diff).not.toMatch(/evidence\.E1|brief/);
    expect(log + diff).not.toMatch(control);
  });

  test("but not when it is damaged, and only with a warning when it is forged", async () => {
    const damaged = await offline(
      "report",
      saved(Buffer.from(bytes).fill(0, 5000, 5001).fill(1, 5001, 5002)),
    );
    expect([damaged.code, damaged.output.includes("Should we")]).toEqual([1, false]);
    const forged = saved(
      forge(bytes, secret, { ruling: (ruling) => void (ruling.decision = "Do as we like.") }),
    );
    expect(await offline("show", forged)).toEqual({
      code: 1,
      output: expect.stringMatching(/(?=.*FAULTY)(?=.*Do as we like)/s),
    });
  });

  test("and with no stack when a forged ruling lacks its protocol's fields", async () => {
    const forged = saved(forge(bytes, secret, { ruling: (ruling) => delete ruling.tallies }));
    expect(await offline("report", forged)).toEqual({
      code: 1,
      output: expect.stringMatching(/^FAULTY.*council show --json`\.\n$/s),
    });
  });

  test("also when this release lacks its protocol", async () => {
    const later = saved(
      forge(bytes, secret, { manifest: ({ protocol }) => void (protocol.name = "jury") }),
    );
    expect(await offline("report", later, "--rounds")).toEqual({
      code: 0,
      output: expect.stringContaining(head.ruling.decision),
    });
  });
});

describe.each([
  ["a service", { COUNCIL_URL: url, COUNCIL_DATA_DIR: scratchFolder() }],
  ["the store, with no service", { COUNCIL_DATA_DIR: dataDir }],
])("a council is found by its id in %s", (_, env) => {
  test("to export and to read", async () => {
    const output = join(scratchFolder(), "out.car");
    expect((await command(["export", council.id, "-o", output], env).ended).output).toContain(
      head.manifest_id,
    );
    expect(readFileSync(output).equals(bytes)).toBe(true);
    expect((await command(["report", council.id], env).ended).output).toBe(
      await council.get("/report"),
    );
    expect(await command(["log", "nobody"], env).ended).toEqual({
      code: 2,
      output: "There is no council with that id.\n",
    });
  });
});

describe("verify --store", () => {
  function copyOfStore(sql = "") {
    const folder = scratchFolder();
    const source = new Libsql(settings.database);
    source.exec(`vacuum into '${join(folder, "ledger.db")}'`);
    source.close();
    copyFileSync(settings.keyFile, join(folder, "signing-key.pem"));
    const copy = new Libsql(join(folder, "ledger.db"));
    copy.exec(sql);
    copy.close();
    return { COUNCIL_DATA_DIR: folder };
  }
  const emptyRaw = "bafkreihdwdcefgh4dqkjv67uzcmw7ojee6xedzdetojuzjevtenxquvyku";
  const changed = `update blocks set bytes = x'00' where cid = '${head.evidence_pack_id}'`;

  test.each([
    ["", 0, /^Sound.*1 council and \d+ blocks/s],
    [changed, 1, new RegExp(`block_hash: Council ${council.id}`)],
    [`insert into blocks values ('${emptyRaw}', x'00')`, 1, /block_hash: Block bafkrei/],
    [`update councils set manifest_id = '${head.parent_manifest_id}'`, 1, /chain_forked/],
    ["delete from revisions where revision = 2", 1, /receipt_missing/],
    ["delete from revisions", 1, /chain_broken/],
  ])("after %j exits %i", async (sql, code, why) => {
    expect(await command(["verify", "--store"], copyOfStore(sql)).ended).toEqual({
      code,
      output: expect.stringMatching(why),
    });
  });

  test("and a damaged store exports no file", async () => {
    const output = join(scratchFolder(), "out.car");
    const ended = await command(["export", council.id, "-o", output], copyOfStore(changed)).ended;
    expect([ended.code, existsSync(output)]).toEqual([1, false]);
    expect(ended.output).toContain("council verify --store");
  });
});

test("keys shows the key, makes it if need be, and keeps the old one after a rotation", async () => {
  const env = { COUNCIL_DATA_DIR: join(scratchFolder(), "new") };
  const { output: first } = await command(["keys"], env).ended;
  expect(first).toMatch(/^did:key:z6Mk\w{44}  current$/m);
  expect(first).toContain("so one is made now");
  const { items } = JSON.parse((await command(["keys", "rotate", "--json"], env).ended).output);
  expect(items).toEqual([
    { did: expect.any(String), current: true },
    { did: /did:key:\w+/.exec(first)[0], current: false },
  ]);
});
