// Runs councils on two API processes, two workers and PostgreSQL, while each of them and Temporal is killed
// in turn. The seed fixes the councils and the order of the kills; their timing is the machine's.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { Webhook } from "standardwebhooks";
import { keptIn } from "../../cli/record/outside.ts";
import { hash, shuffled } from "../../core/base/seeded.ts";
import type { ManifestView } from "../../core/contract/responses.ts";
import { readKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { startCluster } from "../cluster.ts";
import { cleanEnvironment, MACHINE, MAIN } from "../processes.ts";
import { Caller, requestFor } from "./caller.ts";
import { faultsIn, repeatedIn, type Run } from "./checks.ts";
import { Fleet } from "./fleet.ts";
import { People, type Acts } from "./people.ts";
import { monthlyLimit, workspaceFaults, workspaceOf, WORKSPACES } from "./workspaces.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    councils: { type: "string", default: "100" },
    kills: { type: "string", default: "40" },
    /** The dist/cli/main.js of an earlier release, which runs until the upgrade. */
    from: { type: "string" },
  },
});
const [seed, councils, kills] = [values.seed, Number(values.councils), Number(values.kills)];
if (!(councils >= 1 && kills >= 1)) throw new Error("--councils and --kills are numbers from 1");

/** After the last kill. It bounds a hang. */
const TIMEOUT_MS = 300_000;

const secret = `whsec_${randomBytes(32).toString("base64")}`;
const hooked = new Set<string>();
const receiver = createServer((request, response) => {
  text(request)
    .then((body) => new Webhook(secret).verify(body, request.headers as Record<string, string>))
    .then((message) => hooked.add((message as { data: ManifestView }).data.manifest_id))
    .then(
      () => response.end(),
      () => response.writeHead(400).end(),
    );
});
await once(receiver.listen(0, "127.0.0.1"), "listening");
const host = `127.0.0.1:${(receiver.address() as AddressInfo).port}`;

const cluster = await startCluster();
const config = join(cluster.folder, "config.yaml");
const workspaces = { thrifty: { monthly_limit_usd: monthlyLimit(councils) } };
const configure = (more: object): void =>
  writeFileSync(config, JSON.stringify({ webhooks: { hosts: [host] }, ...more }));
const env = {
  ...cluster.env,
  COUNCIL_CONFIG: config,
  COUNCIL_MODEL: "a",
  COUNCIL_MODEL_PRICE: "1,2",
  COUNCIL_WEBHOOK_SECRET: secret,
  COUNCIL_RATE_LIMIT: "0",
  COUNCIL_LOG_LEVEL: "info",
};
const fleet = new Fleet(env, cluster.log, values.from ?? MAIN);
const outages: Run["outages"] = [];

async function council(...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, [fleet.main, ...args], {
    env: { ...cleanEnvironment(), ...cluster.env, COUNCIL_CONFIG: config },
    maxBuffer: Infinity,
  });
  return stdout.trim();
}

const bounce = (role: "api" | "worker", signal: NodeJS.Signals) => async (roll: number) => {
  const slot = (role === "worker" ? await fleet.busyWorker() : undefined) ?? roll % 2;
  await fleet.stop(role, slot, signal);
  await fleet.start(role, slot);
};

async function killDatabase(downMs: number): Promise<void> {
  const from = Date.now();
  await cluster.postgres.kill();
  await sleep(downMs);
  await cluster.postgres.start();
  outages.push([from, Date.now()]);
}

const BLOWS: [string, (roll: number) => Promise<unknown>][] = [
  ["kill a worker", bounce("worker", "SIGKILL")],
  ["kill a worker", bounce("worker", "SIGKILL")],
  ["drain a worker", bounce("worker", "SIGTERM")],
  ["kill an API", bounce("api", "SIGKILL")],
  ["kill PostgreSQL", (roll) => killDatabase(roll % 2000)],
  ["kill Temporal", () => sleep(2000, cluster.killTemporal())],
  // For longer than a lease, so that every call in flight looks lost when they are back.
  [
    "kill PostgreSQL and Temporal",
    () => Promise.all([killDatabase(7000), sleep(0, cluster.killTemporal())]),
  ],
  [
    "wipe Temporal, and recover",
    () =>
      cluster
        .wipeTemporal()
        .then(() => sleep(1500))
        .then(() => council("recover")),
  ],
];

/** Workers first, and then the APIs together, as docs/deploying.md says. */
async function upgrade(): Promise<void> {
  fleet.main = MAIN;
  await fleet.busyWorker();
  for (const slot of [0, 1]) {
    await fleet.stop("worker", slot, slot === 0 ? "SIGKILL" : "SIGTERM");
    if (slot === 0) configure({ workspaces });
    await fleet.start("worker", slot);
  }
  await Promise.all([0, 1].map((slot) => fleet.stop("api", slot, "SIGTERM")));
  await Promise.all([0, 1].map((slot) => fleet.start("api", slot)));
}

async function callerIn(name: string, ...flags: string[]): Promise<Caller> {
  const key = await council("keys", "add", name, "--roles", "run,approve", ...flags);
  return new Caller(() => fleet.urls, key);
}

async function run(): Promise<string[]> {
  const began = Date.now();
  configure(values.from ? {} : { workspaces });
  // All at once on an empty database, which is also a race to migrate it and to make the signing key.
  await Promise.all(
    [0, 1].flatMap((slot) => [fleet.start("api", slot), fleet.start("worker", slot)]),
  );
  const callers = [await callerIn(WORKSPACES[0])];
  const events = new EventEmitter();
  // What the first release lacks waits for this one.
  const current = once(events, "current");
  const [upgradeAt, checkpointAt] = [values.from ? kills >> 2 : 0, kills >> 1];
  const checkpoint = join(cluster.folder, "checkpoint");

  const callerFor = (number: number): Caller => callers[workspaceOf(number)] as Caller;
  const [finishing, acts] = [[] as Promise<ManifestView>[], [] as Acts[]];
  let finished = 0;
  async function convene(number: number): Promise<ManifestView> {
    if (workspaceOf(number) > 0) await current;
    const caller = callerFor(number);
    const people = new People(caller, `${seed} people ${number}`);
    acts[number] = people.acts;
    const head = await caller.finish(
      await caller.send("POST", "/v1/councils", requestFor(number, seed, `http://${host}/`)),
      async (seen) => callers.length > 1 && people.mayComment(seen),
    );
    finished++;
    await current;
    if (head.status === "complete") await people.afterRuling(head);
    return head;
  }

  for (let at = 0; at < kills; at++) {
    while (finishing.length < Math.ceil((councils * (at + 1)) / kills)) {
      finishing.push(convene(finishing.length));
      finishing.at(-1)?.catch(() => undefined);
    }
    if (at === upgradeAt) {
      if (values.from) await upgrade();
      callers.push(await callerIn(WORKSPACES[1], "--workspace", WORKSPACES[1]));
      events.emit("current");
    }
    if (at === checkpointAt)
      writeFileSync(checkpoint, `${await council("checkpoint", "--entries")}\n`);
    const roll = hash(`${seed} ${at}`);
    await sleep(roll % 1500);
    const round = shuffled(BLOWS, `${seed} ${Math.floor(at / BLOWS.length)}`);
    const [name, strike] = round[at % BLOWS.length] as (typeof BLOWS)[number];
    console.log(
      `${String(at + 1).padStart(3)}  ${name}, with ${finishing.length - finished} councils under way`,
    );
    await strike(roll >>> 8);
  }
  const ended = await Promise.race([
    Promise.all(finishing),
    sleep(TIMEOUT_MS, null, { ref: false }),
  ]);
  if (!ended) return [`${councils - finished} councils did not finish.`];

  const ledger = await Ledger.open(cluster.env.COUNCIL_DATABASE_URL);
  try {
    // A council that stops at the monthly limit may have replies still to land.
    const unlanded = ledger.engine.db
      .selectFrom("calls")
      .select("try as tries")
      .where("revision", "is", null);
    const owed = ledger.engine.db
      .selectFrom("deliveries")
      .select("tries")
      .where("state", "=", "pending");
    for (
      let waited = 0;
      waited < 60 && (await owed.unionAll(unlanded).executeTakeFirst());
      waited++
    )
      await sleep(1000);
    const heads = await Promise.all(
      ended.map(({ council_id }, number) =>
        callerFor(number).send("GET", `/v1/councils/${council_id}`, null),
      ),
    );
    const moved = ended.filter(
      (head, at) => head.status === "complete" && head.manifest_id !== heads[at]?.manifest_id,
    );
    const { received } = fleet;
    const keys = [readKeys(join(cluster.folder, "signing-key.pem")).did];
    console.log(
      `\n${councils} councils, ${kills} blows, ${received.length} requests of which ${repeatedIn(received).length} were repeated, ` +
        `${hooked.size} webhooks, ${Math.round((Date.now() - began) / 1000)} s`,
    );
    const annexed = acts.flatMap(({ annex }) => annex);
    console.log(
      `${heads.filter(({ format }) => format.endsWith("/1")).length} councils of format 1, ${acts.flatMap(({ comments }) => comments).length} comments, ` +
        `${annexed.length} entries of annexes of which ${annexed.filter((kind) => kind === "erased").length} are erasures`,
    );
    const kept = keptIn(checkpoint, { keys });
    const faults = [
      ...moved.map(({ council_id }) => `Council ${council_id}: its head moved after its ruling.`),
      ...(await faultsIn(ledger, { heads, received, outages, hooked, keys, acts, kept })),
      ...(await workspaceFaults(callers, heads, received)),
    ];
    // Only a full run is sure to have a call in flight at some kill.
    const wasIdle = kills >= 30 && councils >= 50 && repeatedIn(received).length === 0;
    return wasIdle
      ? [...faults, "No kill caught a call in flight, so the run shows little."]
      : faults;
  } finally {
    await ledger.close();
  }
}

console.log(`${MACHINE}; seed ${seed}`);
const faults = await run().catch((error: unknown) => [String((error as Error).stack)]);
await fleet.close();
await cluster.stop();
if (faults.length === 0) rmSync(cluster.folder, { recursive: true, force: true });
console.log(
  faults.length === 0
    ? "Every check held."
    : `${faults.join("\n")}\nThe logs are in ${cluster.folder}.`,
);
// A caller whose council never finished is still asking.
process.exit(faults.length === 0 ? 0 : 1);
