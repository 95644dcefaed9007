// What it costs to take a file in, by its size and kind, and how other requests fare meanwhile.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ManifestView } from "../core/contract/responses.ts";
import { median } from "./figures.ts";
import { MACHINE, residentMegabytes, startCouncil } from "./processes.ts";

const RUNS = 3;

/** No two lines are alike, so that no block is shared. One character is not Latin-1, which costs V8 more. */
const LINES: Record<string, (at: number) => string> = {
  "notes.md": (at) =>
    `Note ${at} — ${"The database held at nine hundred reads a second. ".repeat(8)}\n\n`,
  "service.log": (at) => `2026-11-02T10:00:00Z INFO request ${at} → database took ${at % 97} ms\n`,
  "orders.csv": (at) => (at === 0 ? "order,town,total\n" : `${at},Łódź,${at % 9973}.50\n`),
};

function formWith(name: string, bytes: number): FormData {
  const lines: string[] = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(lines.at(-1) ?? ""))
    lines.push(LINES[name]?.(lines.length) ?? "");
  const form = new FormData();
  form.set("request", JSON.stringify({ question: "Should we move the database?", start: false }));
  form.append("files", new Blob([lines.join("")]), name);
  return form;
}

async function create(url: string, body: FormData): Promise<string> {
  const response = await fetch(`${url}/v1/councils`, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return `${url}/v1/councils/${((await response.json()) as ManifestView).council_id}`;
}

/** Edits a draft, or with no reference reads it. */
async function ask(draft: string, reference?: string): Promise<void> {
  const edit = {
    method: "PATCH",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ reference }),
  };
  const response = await fetch(draft, reference ? edit : {});
  const text = await response.text();
  if (!response.ok) throw new Error(text);
}

interface Run {
  seconds: number;
  megabytes: number;
  slowestMs: number;
}

/** In a fresh service, while another council is read and edited by turns. */
async function ingest(form: FormData): Promise<Run> {
  const dataDir = mkdtempSync(join(tmpdir(), "council-bench-"));
  const service = await startCouncil("serve", {
    COUNCIL_DATA_DIR: dataDir,
    COUNCIL_MODEL: "rehearsal",
  });
  try {
    const other = await create(service.url, formWith("notes.md", 10_000));
    // The first edit loads code, which is no part of the intake.
    await ask(other, "warm");
    const run = { seconds: 0, megabytes: 0, slowestMs: 0 };
    const watch = setInterval(
      () => (run.megabytes = Math.max(run.megabytes, residentMegabytes(service.child.pid))),
      20,
    );
    const began = performance.now();
    const taken = create(service.url, form).finally(() => {
      run.seconds = (performance.now() - began) / 1000;
      clearInterval(watch);
    });
    for (let turn = 0; run.seconds === 0; turn++) {
      const asked = performance.now();
      await ask(other, turn % 4 === 3 ? `edit ${turn}` : undefined);
      run.slowestMs = Math.max(run.slowestMs, performance.now() - asked);
      await sleep(20);
    }
    await taken;
    return run;
  } finally {
    await service.stop();
    rmSync(dataDir, { recursive: true, force: true });
  }
}

async function measured(name: string, bytes: number): Promise<Run> {
  const form = formWith(name, bytes);
  const runs: Run[] = [];
  while (runs.length < RUNS) runs.push(await ingest(form));
  return {
    seconds: median(runs.map((run) => run.seconds)),
    megabytes: Math.max(...runs.map((run) => run.megabytes)),
    slowestMs: Math.max(...runs.map((run) => run.slowestMs)),
  };
}

console.log(`${MACHINE}; the median time and the highest other figures of ${RUNS} runs`);
const rows = [];
for (const name of Object.keys(LINES)) {
  const [small, large] = [await measured(name, 2e6), await measured(name, 20e6)];
  rows.push({
    file: name,
    "2 MB, s": Number(small.seconds.toFixed(2)),
    "20 MB, s": Number(large.seconds.toFixed(2)),
    ratio: Number((large.seconds / small.seconds).toFixed(1)),
    "peak MB": Math.round(large.megabytes),
    "slowest other request, ms": Math.round(large.slowestMs),
  });
}
console.table(rows);
