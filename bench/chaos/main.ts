// Runs councils on two API processes, two workers and PostgreSQL, while each of them and Temporal is killed
// in turn. The seed fixes the councils and the order of the kills; their timing is the machine's.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { Webhook } from "standardwebhooks";
import { hash, shuffled } from "../../core/base/seeded.ts";
import type { ManifestView } from "../../core/contract/responses.ts";
import { readKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { startCluster } from "../cluster.ts";
import { cleanEnvironment, MACHINE, MAIN } from "../processes.ts";
import { Caller, requestFor } from "./caller.ts";
import { faultsIn, repeatedIn, type Run } from "./checks.ts";
import { Fleet } from "./fleet.ts";
import { monthlyLimit, workspaceFaults, workspaceOf, WORKSPACES } from "./workspaces.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    councils: { type: "string", default: "100" },
    kills: { type: "string", default: "40" },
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
writeFileSync(
  config,
  JSON.stringify({
    webhooks: { hosts: [host] },
    workspaces: { thrifty: { monthly_limit_usd: monthlyLimit(councils) } },
  }),
);
const env = {
  ...cluster.env,
  COUNCIL_CONFIG: config,
  COUNCIL_MODEL: "a",
  COUNCIL_MODEL_PRICE: "1,2",
  COUNCIL_WEBHOOK_SECRET: secret,
  COUNCIL_RATE_LIMIT: "0",
  COUNCIL_LOG_LEVEL: "info",
};
const fleet = new Fleet(env, cluster.log);
const outages: Run["outages"] = [];

async function council(...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, ...args], {
    env: { ...cleanEnvironment(), ...cluster.env },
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

async function run(): Promise<string[]> {
  const began = Date.now();
  // All at once on an empty database, which is also a race to migrate it and to make the signing key.
  await Promise.all(
    [0, 1].flatMap((slot) => [fleet.start("api", slot), fleet.start("worker", slot)]),
  );
  const callers: Caller[] = [];
  for (const name of WORKSPACES)
    callers.push(
      new Caller(
        () => fleet.urls,
        await council("keys", "add", name, "--roles", "run,approve", "--workspace", name),
      ),
    );
  const callerFor = (number: number): Caller => callers[workspaceOf(number)] as Caller;
  const finishing: Promise<ManifestView>[] = [];
  let finished = 0;
  async function convene(number: number): Promise<ManifestView> {
    const caller = callerFor(number);
    const head = await caller.finish(
      await caller.send("POST", "/v1/councils", requestFor(number, seed, `http://${host}/`)),
    );
    finished++;
    return head;
  }

  for (let at = 0; at < kills; at++) {
    while (finishing.length < Math.ceil((councils * (at + 1)) / kills)) {
      finishing.push(convene(finishing.length));
      finishing.at(-1)?.catch(() => undefined);
    }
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
      ended.map(async (head, number) =>
        head.status === "complete"
          ? head
          : callerFor(number).send("GET", `/v1/councils/${head.council_id}`, null),
      ),
    );
    const { received } = fleet;
    const keys = [readKeys(join(cluster.folder, "signing-key.pem")).did];
    console.log(
      `\n${councils} councils, ${kills} blows, ${received.length} requests of which ${repeatedIn(received).length} were repeated, ` +
        `${hooked.size} webhooks, ${Math.round((Date.now() - began) / 1000)} s`,
    );
    const faults = [
      ...(await faultsIn(ledger, { heads, received, outages, hooked, keys })),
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
