// What durability adds to one warm five-seat council, against the same requests sent bare.
// Then how promptly the time limit stops one, and its Temporal history for very different packs.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import type { ChatRequest } from "../activities/chat-server.ts";
import type { ManifestView } from "../core/responses.ts";
import { startService } from "../cli/service.ts";
import { readSettings } from "../cli/settings.ts";
import { median } from "./figures.ts";
import { MACHINE } from "./processes.ts";

const CALL_MS = 1000;
const [WARM_UPS, RUNS] = [3, 7];

const UNANSWERED = "Is anyone there?";
const LIMIT_SECONDS = 3;

const model = fork(new URL("./model.js", import.meta.url), [String(CALL_MS), UNANSWERED]);
const [modelUrl] = (await once(model, "message")) as [string];

async function received(): Promise<ChatRequest[]> {
  model.send("requests");
  return ((await once(model, "message")) as [ChatRequest[]])[0];
}

const dataDir = mkdtempSync(join(tmpdir(), "council-bench-"));
const settings = readSettings({
  COUNCIL_CACHE_DIR: process.env.COUNCIL_CACHE_DIR,
  COUNCIL_DATA_DIR: dataDir,
  COUNCIL_PORT: "0",
  COUNCIL_MODEL: "rehearsal",
  OPENAI_BASE_URL: modelUrl,
});
const service = await startService(settings, "serve");

async function post(url: string, body: object): Promise<unknown> {
  const headers = { "content-type": "application/json" };
  return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

async function untilRest(request: object): Promise<ManifestView> {
  const { council_id } = (await post(`${service.url}/v1/councils`, request)) as ManifestView;
  return (
    await fetch(`${service.url}/v1/councils/${council_id}?wait=120`)
  ).json() as Promise<ManifestView>;
}

async function council(packBytes: number): Promise<string> {
  const paragraph = (): string =>
    `${Math.random()} ${"The cluster held under load. ".repeat(17)}\n\n`;
  const text = Array.from({ length: Math.ceil(packBytes / 514) }, paragraph).join("");
  const head = await untilRest({
    question: "Move the database?",
    evidence: [{ text }],
    budget: { max_tokens: 1e9 },
  });
  if (head.status !== "complete" || head.spend.model_calls !== 12)
    throw new Error(`A council ended ${head.status}`);
  return head.council_id;
}

async function unanswered(): Promise<void> {
  const head = await untilRest({ question: UNANSWERED, budget: { max_seconds: LIMIT_SECONDS } });
  if (head.exhaustion?.limit !== "max_seconds") throw new Error(`A council ended ${head.status}`);
}

/** A council's twelve requests, four deep, with nothing stored. */
async function bare(requests: ChatRequest[]): Promise<void> {
  for (const width of [1, 5, 5, 1]) {
    const stage = requests
      .splice(0, width)
      .map(({ messages, schema }) => ({ messages, response_format: { json_schema: { schema } } }));
    await Promise.all(stage.map((body) => post(`${modelUrl}/chat/completions`, body)));
  }
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

const spread = (values: number[]): string =>
  `median ${median(values).toFixed(2)} s (${Math.min(...values).toFixed(2)} to ${Math.max(...values).toFixed(2)})`;

try {
  console.log(`${MACHINE}, ${CALL_MS} ms a call\n`);
  for (let run = 0; run < WARM_UPS; run++) await council(50_000);
  const [ours, floor]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    ours.push(await timed(() => council(50_000)));
    const requests = (await received()).slice(-12);
    floor.push(await timed(() => bare(requests)));
  }
  console.log(`Council through REST  ${spread(ours)}\nBare Promise.all      ${spread(floor)}`);
  console.log(`Ratio                 ${(median(ours) / median(floor)).toFixed(3)}\n`);

  const stops = [await timed(unanswered), await timed(unanswered), await timed(unanswered)];
  console.log(`Stop at max_seconds ${LIMIT_SECONDS}, with no answer  ${spread(stops)}\n`);

  const connection = await Connection.connect({ address: service.temporalAddress });
  for (const packBytes of [1000, 50_000, 5_000_000]) {
    const workflow = new Client({ connection }).workflow.getHandle(await council(packBytes));
    await workflow.result();
    const { historySize = NaN, historyLength } = await workflow.describe();
    console.log(
      `Pack of ${packBytes / 1000} KB: history of ${(historySize / 1000).toFixed(1)} KB, ${historyLength} events`,
    );
  }
  await connection.close();
} finally {
  await service.stop();
  model.disconnect();
  rmSync(dataDir, { recursive: true, force: true });
}
