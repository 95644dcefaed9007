import { execSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { isListening } from "../../service/embedded/ports.ts";
import { readNote } from "../../service/embedded/temporal.ts";
import { expectSoundChain } from "../support/chain.ts";
import { clientOf } from "../support/client.ts";
import { council, isAlive } from "../support/command.ts";
import { deployment } from "../support/deployment.ts";
import { scratchFolder } from "../support/files.ts";
import { gate, startModelServer } from "../support/model-server.ts";
import { expectSoon } from "../support/soon.ts";

const models = await startModelServer();
afterAll(models.close);

test("serve prints a curl line that works, refuses a second start, and leaves nothing behind", async () => {
  const COUNCIL_DATA_DIR = scratchFolder();
  const first = council(["serve"], { COUNCIL_DATA_DIR, COUNCIL_MODEL: "rehearsal" });
  const [, url, curl] = await first.says(/ready at (\S+)\n +Model +rehearsal[^]*(curl .*)\n/);
  const { council_id } = JSON.parse(execSync(curl));
  const { handle } = clientOf(() => url);
  expect((await handle(council_id).rest()).status).toBe("complete");

  const sameFolder = await council(["serve"], { COUNCIL_DATA_DIR }).ended;
  expect(sameFolder).toEqual({
    code: 1,
    output: expect.stringMatching(
      `^Another Council \\(process ${first.child.pid}\\) is already using`,
    ),
  });
  const samePort = await council(["serve"], {
    COUNCIL_DATA_DIR: scratchFolder(),
    COUNCIL_PORT: new URL(url).port,
  }).ended;
  expect(samePort).toEqual({
    code: 1,
    output: expect.stringMatching(/^Port \d+ .*already in use.*COUNCIL_PORT/),
  });

  // As a browser opens ahead of need. It must not keep the service from stopping.
  await once(connect(Number(new URL(url).port), "127.0.0.1").resume(), "connect");
  await fetch(`${url}/healthz`);
  first.child.kill("SIGINT");
  expect((await first.ended).code).toBe(0);
  expect(isAlive(readNote(COUNCIL_DATA_DIR).pid)).toBe(false);
});

test("after kill -9 every council goes on, and only the calls in flight are repeated", async () => {
  const { start, convene, dataDir } = deployment(models);
  const first = await start();
  const resting = await convene({ budget: { max_model_calls: 2 } });
  await resting.rest();
  const moving = await convene(
    {},
    (call, reply) => call.kind === "critique" && call.try === 1 && reply.hang(),
  );
  await expectSoon(() => moving.requests.length).toBe(6);
  const leftover = readNote(dataDir);
  first.child.kill("SIGKILL");
  await first.ended;
  expect(await isListening(leftover.port)).toBe(true);

  await start();
  await expectSoon(() => isAlive(leftover.pid)).toBe(false);
  expect(await moving.rest()).toMatchObject({ status: "complete", spend: { model_calls: 10 } });
  expect(moving.of("analysis")).toHaveLength(3);
  const lost = (await moving.calls()).filter(({ outcome }) => outcome === "lost");
  expect(lost).toHaveLength(3);
  for (const call of lost) expect(call).toMatchObject({ estimated: true, charged: call.reserved });
  expectSoundChain(await moving.revisions());

  expect((await resting.command("/resume", { budget: { max_model_calls: 7 } })).status).toBe(
    "complete",
  );
});

test("Ctrl-C waits for paid replies, and the ledger alone is enough to go on", async () => {
  const { start, convene, dataDir } = deployment(models);
  const first = await start();
  const held = gate();
  const moving = await convene({}, () => held.opened);
  await expectSoon(() => moving.requests.length).toBe(3);
  first.child.kill("SIGINT");
  await first.says(/Waiting for the replies in flight/);
  held.open();
  expect((await first.ended).code).toBe(0);

  for (const name of readdirSync(dataDir).filter((one) => one.startsWith("temporal.db")))
    rmSync(join(dataDir, name));
  await start();
  expect((await moving.rest()).status).toBe("complete");
  expect(moving.requests).toHaveLength(7);
});

test("api and worker run apart, and the API takes commands before any worker is there", async () => {
  const { start, convene } = deployment(models);
  await start("api");
  const draft = await convene({ start: false });
  expect((await draft.post("/start")).body.status).toBe("in_progress");
  expect(draft.requests).toEqual([]);
  await start("worker");
  expect((await draft.rest()).status).toBe("complete");
});

test("a Temporal server that dies is started again, and no reply in flight is asked for twice", async () => {
  const { start, convene, dataDir } = deployment(models);
  await start();
  const held = gate();
  const moving = await convene({}, () => held.opened);
  await expectSoon(() => moving.requests.length).toBe(3);
  process.kill(readNote(dataDir).pid, "SIGKILL");
  held.open();
  expect((await moving.rest()).status).toBe("complete");
  expect(moving.requests).toHaveLength(7);
});
