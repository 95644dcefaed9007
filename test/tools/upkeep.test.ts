import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { readNote } from "../../service/embedded/temporal.ts";
import { council as run, launch, MAIN } from "../support/command.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { scratchFolder } from "../support/files.ts";
import { gate, startModelServer } from "../support/model-server.ts";
import { unusedPort } from "../support/ports.ts";
import { smallRequest } from "../support/requests.ts";
import { useService } from "../support/service.ts";
import { expectSoon } from "../support/soon.ts";

const models = await startModelServer();
afterAll(models.close);

const STOPPED = { budget: { max_model_calls: 2 } };
const ENOUGH = { budget: { max_model_calls: 7 } };

async function stop({ child, ended }) {
  child.kill("SIGTERM");
  expect((await ended).code).toBe(0);
}

const shared = await useService({ temporal: true });
const command = (...args) => run(args, shared.variables).ended;
const stateOf = async ({ id }, temporal = shared.temporal) =>
  (
    await temporal
      .getHandle(id)
      .describe()
      .catch(() => null)
  )?.status.name;

test("recover restarts every unfinished council, and a call in flight is not paid twice", async () => {
  const held = gate();
  const [resting, done] = [await shared.convene(STOPPED), await shared.convene()];
  const moving = await shared.convene({}, () => held.opened);
  await Promise.all([resting.rest(), done.rest()]);
  await expectSoon(() => moving.requests.length).toBe(3);
  for (const { id } of [resting, moving]) await shared.temporal.getHandle(id).terminate();

  expect(await command("recover")).toEqual({
    code: 0,
    output: "Restarted 2 unfinished councils from the ledger.\n",
  });
  expect([await stateOf(resting), await stateOf(moving)]).toEqual(["RUNNING", "RUNNING"]);
  held.open();
  await resting.command("/resume", ENOUGH);
  for (const council of [resting, moving])
    expect([(await council.rest()).status, council.requests.length]).toEqual(["complete", 7]);
});

test("a long life continues as new, and the council goes on", async () => {
  const council = await shared.convene({ start: false });
  const described = () => shared.temporal.getHandle(council.id).describe();
  const { runId: first } = await described();
  // Each edit waits for the workflow, which would else fall behind on a busy machine and take many as one.
  for (
    let edits = 0, last = await described();
    last.runId === first;
    edits++, last = await described()
  ) {
    expect(edits).toBeLessThan(200);
    await council.send("PATCH", "", { reference: `edit ${edits}` });
    await expectSoon(async () => (await described()).historyLength === last.historyLength).toBe(
      false,
    );
  }
  expect((await shared.temporal.getHandle(council.id, first).describe()).status.name).toBe(
    "CONTINUED_AS_NEW",
  );
  expect([(await council.command("/start")).status, council.requests.length]).toEqual([
    "complete",
    7,
  ]);
});

test("purge asks first, ends the workflow, and leaves none of the council's words in the files", async () => {
  const council = await shared.convene({
    ...STOPPED,
    question: "Zanzibar?",
    evidence: [{ text: "Zanzibar pays." }],
  });
  const { evidence_pack_id } = await council.rest();
  // By another process: to open and close the file in this one would drop the service's locks on it.
  const { database } = shared.settings;
  const files = () =>
    execFileSync("cat", [database, `${database}-wal`], { maxBuffer: 1e9 }).toString("latin1");
  expect(await command("purge", council.id)).toMatchObject({
    code: 2,
    output: expect.stringContaining("--yes"),
  });
  expect(/zanzibar/i.test(files())).toBe(true);
  expect(await command("purge", council.id, "--yes")).toMatchObject({ code: 0 });
  expect(/zanzibar/i.test(files())).toBe(false);
  const gone = [
    await council.send("GET", ""),
    await shared.send("GET", `/v1/blocks/${evidence_pack_id}`),
  ];
  expect([...gone.map(({ status }) => status), await stateOf(council)]).toEqual([
    404,
    404,
    "TERMINATED",
  ]);
});

test("a backup of a running service restores, needs its signing key, and goes on under workflows that had moved ahead", async () => {
  const temporal = sharedTemporal();
  const [old, restored] = [deployment(models, temporal), deployment(models, temporal)];
  const service = await old.start();
  const council = await old.convene(STOPPED);
  const then = await council.rest();
  const file = join(scratchFolder(), "backup.db");
  expect(await old.command("backup", file)).toMatchObject({
    code: 0,
    output: expect.stringContaining("1 council"),
  });
  await council.command("/resume", { budget: { max_model_calls: 3 } });
  await stop(service);

  expect((await restored.command("restore", file)).code).toBe(0);
  expect(await restored.command("serve")).toMatchObject({
    code: 1,
    output: expect.stringMatching(/another key[^]*Retired: did:key/),
  });
  copyFileSync(join(old.dataDir, "signing-key.pem"), join(restored.dataDir, "signing-key.pem"));
  await restored.start();
  const again = restored.handle(council.id);
  expect((await again.get()).manifest_id).toBe(then.manifest_id);
  expect((await again.command("/resume", ENOUGH)).status).toBe("complete");
  expect((await again.get("/verify")).verdict).toBe("sound");
});

test("the embedded service restarts a resting council by itself when Temporal's data is gone", async () => {
  const { start, convene, dataDir } = deployment(models);
  const first = await start();
  const council = await convene(STOPPED);
  await council.rest();
  await stop(first);
  for (const name of readdirSync(dataDir))
    if (name.startsWith("temporal.db")) rmSync(join(dataDir, name));
  await start();
  const connection = await Connection.connect({ address: `127.0.0.1:${readNote(dataDir).port}` });
  onTestFinished(() => connection.close());
  await expectSoon(() => stateOf(council, new Client({ connection }).workflow)).toBe("RUNNING");
});

test("an API starts while Temporal is down: reads work, and commands get 503", async () => {
  const council = await shared.convene(STOPPED);
  const head = await council.rest();
  const { start, handle, send } = deployment(models, {
    COUNCIL_DATA_DIR: shared.dataDir,
    TEMPORAL_ADDRESS: `127.0.0.1:${await unusedPort()}`,
  });
  await start("api");
  const same = handle(council.id);
  for (const answer of [await same.post("/resume", ENOUGH), await send("GET", "/readyz")])
    expect([answer.status, answer.body.detail]).toEqual([503, expect.stringContaining("Temporal")]);
  expect([(await same.get()).manifest_id, (await same.get("/verify")).verdict]).toEqual([
    head.manifest_id,
    "sound",
  ]);
});

// A limit on the size of a process's files fails a write as a full disk does, and needs no root.
test.runIf(process.platform === "linux")(
  "with the disk full, commands fail clearly, reads work, and nothing is damaged",
  async () => {
    const { start, convene, send, command: own, env } = deployment(models, sharedTemporal());
    const { child } = await start();
    const held = gate();
    const council = await convene({}, () => held.opened);
    await expectSoon(() => council.requests.length).toBe(3);
    const limit = (bytes) =>
      execFileSync("prlimit", ["--pid", String(child.pid), `--fsize=${bytes}:`]);
    limit(1000);
    held.open();
    for (const { status, body } of [
      await send("POST", "/v1/councils", smallRequest()),
      await council.post("/pause"),
      await send("GET", "/readyz"),
    ])
      expect([status, body.detail]).toEqual([507, expect.stringContaining("disk is full")]);
    expect((await send("GET", "/v1/councils")).body.items).toMatchObject([
      { status: "in_progress" },
    ]);

    await expectSoon(async () => (await council.get()).notices).toEqual([
      expect.stringMatching(/paid reply cannot be stored.*disk is full/),
    ]);

    for (const [name, where] of [
      ["doctor", env],
      ["serve", { ...env, COUNCIL_DATA_DIR: scratchFolder() }],
    ]) {
      const { code, output } = await launch(
        "prlimit",
        ["--fsize=1000", process.execPath, MAIN, name],
        where,
      ).ended;
      expect([code, output]).toEqual([1, expect.stringContaining("disk is full")]);
      expect(output).not.toMatch(/^ +at /m);
    }

    limit("unlimited");
    expect((await send("GET", "/readyz")).status).toBe(200);
    expect([(await council.rest()).status, council.requests.length]).toEqual(["complete", 7]);
    expect((await own("verify", "--store")).code).toBe(0);
  },
);

test.runIf(process.platform === "linux")(
  "a read-only data folder can be verified, backed up and exported from, and serve says why it cannot start",
  async () => {
    const { start, convene, env, dataDir } = deployment(models, sharedTemporal());
    const service = await start();
    const council = await convene();
    await council.rest();
    await stop(service);
    for (const name of readdirSync(dataDir)) chmodSync(join(dataDir, name), 0o400);
    chmodSync(dataDir, 0o500);
    onTestFinished(() => chmodSync(dataDir, 0o700));
    // Root may write anywhere, unless it gives that up.
    const [program, ...args] = [
      ...(process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : []),
      process.execPath,
      MAIN,
    ];
    const cwd = scratchFolder();
    const own = (...more) => launch(program, [...args, ...more], env, { cwd }).ended;
    for (const more of [
      ["verify", "--store"],
      ["backup", "copy.db"],
      ["export", council.id],
    ])
      expect(await own(...more)).toMatchObject({ code: 0 });
    expect(await own("serve")).toEqual({
      code: 1,
      output: expect.stringContaining("is read-only"),
    });
  },
);
