// Adds small items to a draft one at a time, and compares the last with the first.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CouncilClient } from "../client/index.ts";
import { median, printTable, secondsFor } from "./figures.ts";
import { cpuSeconds, MACHINE, residentMegabytes, startCouncil } from "./processes.ts";

const [ITEMS, STEP] = [900, 100];

const dataDir = mkdtempSync(join(tmpdir(), "council-bench-"));
const service = await startCouncil(
  "serve",
  { COUNCIL_DATA_DIR: dataDir, COUNCIL_MODEL: "rehearsal" },
  2,
  process.execArgv,
);
const { pid } = service.child;
const client = new CouncilClient({ url: service.url });

const storedMegabytes = (): number =>
  readdirSync(dataDir)
    .filter((name) => name.startsWith("ledger"))
    .reduce((sum, name) => sum + statSync(join(dataDir, name)).size / 1e6, 0);

async function grow(count: number): Promise<string[][]> {
  const { council_id } = await client.create({ question: "Should we move?", start: false });
  const rows: string[][] = [];
  for (let from = 0; from < count; from += STEP) {
    const [cpu, times] = [cpuSeconds(pid), [] as number[]];
    for (let at = from; at < from + STEP; at++) {
      const text = `Note ${at} of ${count}: the database held at nine hundred reads a second, with room to spare.`;
      times.push(await secondsFor(() => client.addEvidence(council_id, { evidence: [{ text }] })));
    }
    const cpuMs = ((cpuSeconds(pid) - cpu) * 1000) / STEP;
    const figures = [median(times) * 1000, cpuMs, residentMegabytes(pid), storedMegabytes()];
    rows.push([`${from + 1} to ${from + STEP}`, ...figures.map((one) => one.toFixed(0))]);
  }
  return rows;
}

try {
  // So that the first hundred do not pay for loading code.
  await grow(STEP);
  console.log(MACHINE);
  printTable(["Items", "ms for each", "CPU ms", "Memory, MB", "Ledger, MB"], await grow(ITEMS));
} finally {
  await service.stop();
  rmSync(dataDir, { recursive: true, force: true });
}
