// On PostgreSQL: how soon councils move after their worker was killed, and what thousands at rest cost.
import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import pg from "pg";
import { serveChat } from "../activities/chat-server.ts";
import { rehearse } from "../activities/rehearsal/model.ts";
import { hash } from "../core/base/seeded.ts";
import type { ManifestView } from "../core/contract/responses.ts";
import { databasePath } from "../service/embedded/temporal.ts";
import { startCluster } from "./cluster.ts";
import { MACHINE, residentMegabytes, startCouncil, type Started } from "./processes.ts";

const AT_REST = Number(process.argv[2] ?? 5000);
const [MOVING, KILLS, SAMPLES] = [10, 5, 300];

/** When each council that is kept moving last sent a request. */
const heard = new Map<string, number>();
const model = await serveChat((request) => {
  const moving = /\(moving [\d.]+\)/.exec(JSON.stringify(request.messages))?.[0];
  if (moving) heard.set(moving, performance.now());
  return sleep(moving ? 1000 : 0, rehearse(request));
}, 0);

const cluster = await startCluster();
const env = {
  ...cluster.env,
  OPENAI_BASE_URL: model.url,
  COUNCIL_MODEL: "a",
  COUNCIL_MODEL_PRICE: "1,2",
};
const start = (role: string): Promise<Started> => startCouncil(role, env);
let [api, worker] = await Promise.all([start("api"), start("worker")]);

async function send<T = ManifestView>(path: string, body?: object): Promise<T> {
  const post = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`${api.url}/v1/councils${path}`, body ? post : {});
  if (!response.ok) throw new Error(await response.text());
  return (path.endsWith("metrics") ? await response.text() : await response.json()) as T;
}

const atRest = ({ council_id }: ManifestView): Promise<ManifestView> =>
  send(`/${council_id}?wait=120`);

/** From the start of the new process until the last council has sent a request again, in seconds. */
async function recovery(round: number): Promise<number> {
  const tags = Array.from({ length: MOVING }, (_, at) => `(moving ${round}.${at})`);
  const heads = await Promise.all(tags.map((tag) => send("", { question: `Move it? ${tag}` })));
  await sleep(300 + round * 550);
  await worker.stop("SIGKILL");
  await sleep(100);
  heard.clear();
  const began = performance.now();
  worker = await start("worker");
  while (!tags.every((tag) => heard.has(tag))) await sleep(20);
  const seconds = (performance.now() - began) / 1000;
  await Promise.all(heads.map(atRest));
  return seconds;
}

/** One in a hundred runs in full and awaits approval. The others stop on their budget: nine once the panel is seated, and the rest at once. */
async function rest(number: number): Promise<string> {
  const budget = number % 10 === 0 ? { max_model_calls: 1 } : { max_tokens: 100 };
  const stop = number % 100 === 0 ? { require_approval: ["ruling"] } : { budget };
  const text = `Load test ${number}. ${"The cluster held under load. ".repeat(70)}`;
  const head = await atRest(
    await send("", {
      question: `Should we move database ${number}?`,
      evidence: [{ text }],
      ...stop,
    }),
  );
  if (head.status === "in_progress") throw new Error("A council did not come to rest");
  return head.council_id;
}

async function percentiles(pathOf: (sample: number) => string, samples = SAMPLES): Promise<object> {
  const times: number[] = [];
  while (times.length < samples) {
    const began = performance.now();
    await send(pathOf(times.length));
    times.push(performance.now() - began);
  }
  const at = (share: number): number =>
    Number(times.toSorted((a, b) => a - b)[Math.floor(samples * share)]?.toFixed(1));
  return { "median, ms": at(0.5), "95th percentile, ms": at(0.95) };
}

try {
  console.log(MACHINE);
  const recoveries: number[] = [];
  while (recoveries.length < KILLS) recoveries.push(await recovery(recoveries.length));
  console.log(
    `The last of ${MOVING} councils moves again after ${recoveries.map((one) => one.toFixed(1)).join(", ")} s`,
  );

  let peak = 0;
  const watch = setInterval(
    () => (peak = Math.max(peak, residentMegabytes(worker.child.pid))),
    250,
  );
  let lap = performance.now();
  const ids = await pLimit(16).map(Array.from({ length: AT_REST }), (_, number) => {
    if (number > 0 && number % (AT_REST / 10) === 0) {
      const rate = (AT_REST * 100) / (performance.now() - lap);
      const held = residentMegabytes(worker.child.pid);
      console.log(
        `${number}: ${rate.toFixed(1)} a second, and the worker holds ${held.toFixed(0)} MB`,
      );
      lap = performance.now();
    }
    return rest(number);
  });
  await sleep(10_000);
  clearInterval(watch);
  console.log(
    `With ${AT_REST} at rest the worker holds ${residentMegabytes(worker.child.pid).toFixed(0)} MB; at most it held ${peak.toFixed(0)} MB`,
  );

  const database = new pg.Client(cluster.env.COUNCIL_DATABASE_URL);
  await database.connect();
  const sizes =
    await database.query(`select relname as table, pg_total_relation_size(oid) / ${AT_REST} as bytes_each
    from pg_class where relkind = 'r' and relnamespace = 'public'::regnamespace order by 2 desc limit 6`);
  await database.end();
  console.table(sizes.rows);
  console.log(
    `Temporal's file has ${statSync(databasePath(cluster.folder)).size / AT_REST} bytes for each`,
  );

  // A new process, so that nothing is read from a cache that the writing filled.
  await api.stop();
  api = await start("api");
  const anyId = (sample: number): string => ids[hash(`sample ${sample}`) % ids.length] ?? "";
  console.table({
    "health, the floor": await percentiles(() => "/../../healthz"),
    "read any council": await percentiles((sample) => `/${anyId(sample)}`),
    "list the first 50": await percentiles(() => ""),
    "list every 50 once": await percentiles(
      (sample) => `?cursor=${ids.at(-1 - sample * 50)}`,
      Math.min(SAMPLES, Math.floor(AT_REST / 50)),
    ),
    "list by status": await percentiles(() => "?status=blocked"),
    "search by a word": await percentiles((sample) => `?q=${hash(`word ${sample}`) % AT_REST}`),
    "the metrics": await percentiles(() => "/../../metrics", 30),
  });
} finally {
  await Promise.all([api.stop(), worker.stop()]);
  await Promise.all([cluster.stop(), model.close()]);
  rmSync(cluster.folder, { recursive: true, force: true });
}
