// How long `council verify` takes as a whole process, and how much memory, by a bundle's size and its length;
// and how the verifier's own time grows with a council's calls.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ManifestView } from "../core/contract/responses.ts";
import { openBundle } from "../ledger/bundle-file.ts";
import { readKeys } from "../ledger/keys.ts";
import { verify } from "../ledger/verify/verify.ts";
import { readSettings } from "../service/settings.ts";
import { startService } from "../service/start.ts";
import { median, secondsFor } from "./figures.ts";
import { MACHINE, MAIN } from "./processes.ts";

const RUNS = 5;
// Linux's own high-water mark. The portable maxRSS would start at that of this much larger process.
const SAY_MEMORY = `data:text/javascript,${encodeURIComponent(
  `import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(/VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]));`,
)}`;

const dataDir = mkdtempSync(join(tmpdir(), "council-bench-"));
const settings = readSettings({
  COUNCIL_CACHE_DIR: process.env.COUNCIL_CACHE_DIR,
  COUNCIL_DATA_DIR: dataDir,
  COUNCIL_PORT: "0",
  COUNCIL_MODEL: "rehearsal",
});
const service = await startService(settings, "serve");

async function send(method: string, path: string, body?: object): Promise<ManifestView> {
  const init = body && {
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`${service.url}/v1/councils${path}`, { method, ...init });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as ManifestView;
}

/** No two paragraphs are alike, so that no block is shared. One character is not Latin-1, which costs V8 more. */
function prose(bytes: number, tag: number): string {
  const paragraph = (at: number): string =>
    `Note ${tag}.${at} — ${"The load test held at nine hundred reads a second. ".repeat(8)}\n\n`;
  return Array.from({ length: Math.round(bytes / paragraph(0).length) }, (_, at) =>
    paragraph(at),
  ).join("");
}

/** A default council, with its evidence in items of up to 8 MB and its draft edited `edits` times. */
async function bundle(evidenceBytes: number, edits = 0): Promise<string> {
  const items = Math.ceil(evidenceBytes / 8e6);
  const evidence = (item: number): object[] => [{ text: prose(evidenceBytes / items, item) }];
  const request = {
    question: "Should we move?",
    evidence: evidence(0),
    budget: { max_tokens: 1e10 },
    start: false,
  };
  const { council_id: id } = await send("POST", "", request);
  for (let item = 1; item < items; item++)
    await send("POST", `/${id}/evidence`, { evidence: evidence(item) });
  for (let edit = 0; edit < edits; edit++)
    await send("PATCH", `/${id}`, { reference: `edit ${edit}` });
  return fileOf(await untilRest(await send("POST", `/${id}/start`, {})));
}

async function untilRest(head: ManifestView): Promise<ManifestView> {
  if (head.status !== "in_progress") return head;
  return untilRest(await send("GET", `/${head.council_id}?wait=120`));
}

async function fileOf({ council_id: id, status, blocker }: ManifestView): Promise<string> {
  if (status !== "complete") throw new Error(`A council ended ${status}: ${blocker?.message}`);
  const file = join(dataDir, `${id}.car`);
  writeFileSync(
    file,
    Buffer.from(await (await fetch(`${service.url}/v1/councils/${id}/bundle`)).arrayBuffer()),
  );
  return file;
}

const ratio = ([small = 0, large = 0]: number[]): number => Number((large / small).toFixed(1));

const AMPLE = { max_tokens: 1e10, max_model_calls: 5000, max_seconds: 36_000 };

/** The two ways in which a council comes to make many calls. `size` multiplies them. */
const LONG: Record<string, (size: number) => Promise<ManifestView>> = {
  "A pack that is read whole": async (size) => {
    const request = { question: "Should we move?", reading: "whole", use_checker: false };
    const { council_id: id } = await send("POST", "", { ...request, budget: AMPLE, start: false });
    // A few more, to make up for the seats' calls, which do not grow.
    for (let item = 0; item < Math.floor(size * 1.7); item++)
      await send("POST", `/${id}/evidence`, { evidence: [{ text: prose(2e6, item) }] });
    return untilRest(await send("POST", `/${id}/start`, {}));
  },
  "Evidence that keeps changing": async (size) => {
    const evidence = (epoch: number): object[] => [{ text: prose(5000, epoch) }];
    const request = { question: "Should we move?", require_approval: ["ruling"], budget: AMPLE };
    let head = await untilRest(await send("POST", "", { ...request, evidence: evidence(0) }));
    const path = `/${head.council_id}`;
    for (let epoch = 1; epoch < 2 * size; epoch++) {
      head = await send("PUT", `${path}/evidence`, { evidence: evidence(epoch) });
      if (head.status !== "in_progress") head = await send("POST", `${path}/resume`, {});
      head = await untilRest(head);
    }
    const approval = `${path}/approvals/${head.approvals.at(-1)?.id}`;
    return untilRest(await send("POST", approval, { decision: "approve" }));
  },
};

/** In this process too, since the start of another hides most of the growth. */
async function growth(did: string): Promise<object[]> {
  const rows: object[] = [];
  for (const [name, make] of Object.entries(LONG)) {
    const heads = [await make(1), await make(10)];
    const [files, times] = [await Promise.all(heads.map(fileOf)), [[], []] as number[][]];
    for (let run = 0; run < 2 * RUNS; run++) {
      const verifying = async (): Promise<void> => {
        const opened = await openBundle(files[run % 2] ?? "");
        const { verdict } = await verify(opened, { keys: [did] }).finally(opened.close);
        if (verdict !== "sound") throw new Error(`${name}: the record is ${verdict}`);
      };
      times[run % 2]?.push(await secondsFor(verifying));
    }
    const [[few = 0, many = 0], [short = 0, long = 0]] = [
      heads.map(({ spend }) => spend.model_calls ?? 0),
      times.map(median),
    ];
    rows.push({
      council: name,
      calls: `${few} and ${many}`,
      seconds: `${short.toFixed(2)} and ${long.toFixed(2)}`,
      "× calls": ratio([few, many]),
      "× bytes": ratio(files.map((file) => statSync(file).size)),
      "× time": ratio([short, long]),
      "× time of council verify": ratio(
        files.map((file) => measured(["verify", file, "--key", did]).seconds),
      ),
    });
  }
  return rows;
}

function measured(args: string[]): { seconds: number; megabytes: number } {
  const runs = Array.from({ length: RUNS }, () => {
    const began = performance.now();
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ["--import", SAY_MEMORY, MAIN, ...args],
      { encoding: "utf8" },
    );
    if (status !== 0) throw new Error(stdout + stderr);
    return {
      seconds: (performance.now() - began) / 1000,
      megabytes: (Number(stderr) * 1024) / 1e6,
    };
  });
  return {
    seconds: median(runs.map((run) => run.seconds)),
    megabytes: Math.max(...runs.map((run) => run.megabytes)),
  };
}

try {
  const { did } = readKeys(settings.keyFile);
  console.table(await growth(did));
  const cases: [evidenceBytes: number, edits: number][] = [
    [1e3, 0],
    [50e3, 0],
    [1e6, 0],
    [48e6, 0],
    [50e3, 500],
    [50e3, 1000],
    [50e3, 2000],
  ];
  const files: string[] = [];
  for (const [bytes, edits] of cases) files.push(await bundle(bytes, edits));
  await service.stop();

  const key = ["--key", did];
  const floor = measured(["--version"]);
  console.log(`${MACHINE}; the median of ${RUNS} runs`);
  console.log(`council --version: ${floor.seconds.toFixed(2)} s, ${floor.megabytes.toFixed(0)} MB`);
  console.table(
    cases.map(([bytes, edits], at) => {
      const file = files[at] ?? "";
      const { seconds, megabytes } = measured(["verify", file, ...key]);
      const { size } = statSync(file);
      return {
        "evidence, KB": bytes / 1000,
        "more revisions": edits,
        "bundle, KB": Math.round(size / 1000),
        "of 2.5 × evidence + 200 KB":
          edits === 0 ? Number((size / (2.5 * bytes + 200_000)).toFixed(2)) : null,
        seconds: Number(seconds.toFixed(2)),
        "× --version": Number((seconds / floor.seconds).toFixed(1)),
        "peak MB": Math.round(megabytes),
      };
    }),
  );
} finally {
  await service.stop();
  rmSync(dataDir, { recursive: true, force: true });
}
