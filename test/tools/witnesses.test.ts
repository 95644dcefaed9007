// The log and the command line, against litewitness and `openssl ts`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Ledger } from "../../ledger/ledger.ts";
import { readKeys } from "../../ledger/keys.ts";
import { council as command } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { forge } from "../support/forge.ts";
import { MEMO, repeatingMemo, tellsOfMemo, WITH_MEMO } from "../support/memo.ts";
import { seenByAll, useOutside } from "../support/outside.ts";
import { unpacked } from "../support/released.ts";
import { useService } from "../support/service.ts";
import { deployment } from "../support/deployment.ts";
import { expectSoon } from "../support/soon.ts";

const { witness, authority, config } = await useOutside();
const service = await useService({ config });
const { convene, settings, variables, ledger, dataDir } = service;
const { did, secret } = readKeys(settings.keyFile);
const cwd = scratchFolder();
const runWith = (env, ...args) => command(args, env, { cwd }).ended;
const run = (...args) => runWith({ ...variables, COUNCIL_URL: service.url }, ...args);
const trust = ["--key", did, "--witness", witness.key, "--timestamp-root", authority.rootFile];

test("a witness that refuses holds no council up, and doctor says what to do", async () => {
  expect((await (await convene()).rest()).status).toBe("complete");
  await expectSoon(
    async () => (await ledger.log.lagOf("witness.example", Date.now())).failure,
  ).toContain("does not know this log");
  expect((await run("doctor")).output).toContain("council checkpoint --key");
  expect((await service.send("GET", "/v1/log/checkpoint?witnessed=true")).status).toBe(404);
  await witness.admit(ledger.log);
  await seenByAll(service);
  expect(await ledger.log.lagOf("witness.example", Date.now())).toEqual({ ms: 0, failure: null });
});

test("a bundle says offline when it existed, and its operator cannot backdate it", async () => {
  const began = Date.now();
  const council = await convene();
  await council.rest();
  await seenByAll(service);
  await run("export", council.id, "-o", "good.car");
  const { code, output } = await run("verify", "good.car", ...trust);
  const said = [...output.matchAll(/no later than (\S+), by the word of (.*)\./g)];
  expect([code, said.map(([, , by]) => by)]).toEqual([
    0,
    ["the witness witness.example", "the timestamp authority stamps.example"],
  ]);
  for (const [, time] of said) expect(Date.parse(time)).toBeGreaterThan(began);
  expect(Math.max(...authority.received.map(({ length }) => length))).toBeLessThan(100);

  const edits = { manifest: (one) => one.revision === 1 && void (one.created_at -= 86_400_000) };
  writeFileSync(join(cwd, "forged.car"), forge(readFileSync(join(cwd, "good.car")), secret, edits));
  expect((await run("verify", "forged.car", "--key", did)).code).toBe(0);
  expect(await run("verify", "forged.car", ...trust)).toMatchObject({
    code: 1,
    output: expect.stringContaining("unwitnessed"),
  });
});

test("an auditor reads a bundle with gaps, and an approver erases after a confirmation", async () => {
  const council = await convene({ evidence: WITH_MEMO }, repeatingMemo);
  await council.rest();
  const exported = await run(
    "export",
    council.id,
    "-o",
    "gaps.car",
    "--withhold",
    "E2",
    "--reason",
    "Privilege",
  );
  expect(exported.output).toMatch(/text of E2[^]*paraphrase may remain[^]*Wrote gaps.car/);
  writeFileSync(join(cwd, "memo.txt"), MEMO.text);
  expect(await run("verify", "gaps.car", "--key", did, "--item", "E2=memo.txt")).toMatchObject({
    code: 3,
    output: expect.stringMatching(/E2: withheld by .*Privilege[^]*The file that was given is E2/),
  });
  for (const name of ["show", "report", "evidence"]) {
    const { code, stdout } = await run(name, "gaps.car");
    expect([name, code, tellsOfMemo(stdout), stdout]).toEqual([
      name,
      0,
      null,
      expect.stringMatching(/\[withheld\\?\]/),
    ]);
  }

  const erase = ["erase", council.id, "E2", "--reason", "On request"];
  expect((await run(...erase)).code).not.toBe(0);
  expect((await run("verify", council.id.slice(0, 8))).code).toBe(0);
  expect((await run(...erase, "--yes")).code).toBe(0);
  expect(await run("verify", council.id)).toMatchObject({
    code: 3,
    output: expect.stringContaining("E2: erased by"),
  });
});

/** A store in a folder of its own, with the service's key. */
function elsewhere() {
  const folder = scratchFolder();
  writeFileSync(join(folder, "signing-key.pem"), readFileSync(join(dataDir, "signing-key.pem")), {
    mode: 0o600,
  });
  return { folder, env: { ...variables, COUNCIL_DATA_DIR: folder } };
}

test("an audit names what was dropped, cut back or lost to a restore, and the log has a way on", async () => {
  const [dropped, cut] = [await convene(), await convene()];
  const [, { revision }] = [await dropped.rest(), await cut.rest()];
  await seenByAll(service);
  const { folder, env } = elsewhere();
  expect((await run("backup", join(folder, "ledger.db"))).code).toBe(0);
  const later = await convene({ start: false });
  await seenByAll(service);
  writeFileSync(
    join(cwd, "kept"),
    (await run("checkpoint", "--entries")).stdout.replaceAll("\n", "\r\n"),
  );
  const audit = ["verify", "--store", "--checkpoint", "kept", "--witness", witness.key, "--json"];
  expect(JSON.parse((await run(...audit)).stdout).findings).toEqual([]);

  const copy = await Ledger.open(join(folder, "ledger.db"));
  const { db } = copy.engine;
  await db.deleteFrom("revisions").where("council_id", "=", dropped.id).execute();
  await db
    .deleteFrom("revisions")
    .where("council_id", "=", cut.id)
    .where("revision", "=", revision)
    .execute();
  await copy.close();
  const { findings } = JSON.parse((await runWith(env, ...audit)).stdout);
  expect(
    Object.fromEntries(
      findings
        .filter(({ finding }) => finding === "log_differs")
        .map(({ council_id, detail }) => [council_id, detail]),
    ),
  ).toEqual({
    null: expect.stringContaining("restored from an older backup"),
    [dropped.id]: expect.stringContaining("dropped"),
    [cut.id]: expect.stringContaining("rewritten or cut back"),
    [later.id]: expect.stringContaining("dropped"),
  });

  const [before, after] = [
    await runWith(env, "checkpoint", "--key"),
    await runWith(env, "checkpoint", "--restart"),
  ];
  expect(after.stdout).toMatch(/^council\/\w+\+/);
  expect(after.stdout).not.toBe(before.stdout);
});

test("a released store's receipts are taken into the log", async () => {
  const { folder, env } = elsewhere();
  writeFileSync(join(folder, "ledger.db"), unpacked("ledger.db"));
  const { did: retired, heads } = JSON.parse(unpacked("heads.json"));
  const keyFile = join(folder, "signing-key.pem");
  writeFileSync(keyFile, `Retired: ${retired}\n${readFileSync(keyFile, "utf8")}`);
  const { stdout } = await runWith(env, "checkpoint", "--entries");
  for (const { council_id, revision } of Object.values(heads))
    expect(stdout).toContain(`receipt ${council_id} ${revision} `);
});

test("the witness refuses a store that went on from a backup, and takes it again after a restart", async () => {
  const { folder, env } = elsewhere();
  await run("backup", join(folder, "ledger.db"));
  await convene({ start: false });
  await seenByAll(service);

  const restored = deployment(service.models, env);
  const { url } = await restored.start();
  await restored.convene({ start: false });
  const copy = await Ledger.open(join(folder, "ledger.db"));
  onTestFinished(() => copy.close());
  const lag = () => copy.log.lagOf("witness.example", Date.now());
  await expectSoon(async () => (await lag()).failure).toContain("restored from an older backup");
  expect(await (await fetch(`${url}/metrics`)).text()).toMatch(
    /council_log_lag_seconds\{party="witness.example"\} [\d.]*[1-9]/,
  );

  await restored.command("checkpoint", "--restart");
  await witness.admit(copy.log);
  await expectSoon(lag).toEqual({ ms: 0, failure: null });
});
