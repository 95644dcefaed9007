// How much a council on a 90 MB pack slows the small ones beside it, from its upload to its ruling.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveRehearsal } from "../activities/rehearsal/server.ts";
import { CouncilClient } from "../client/client.ts";
import type { CreateRequest, Upload } from "../client/types.ts";
import { median, printTable, secondsFor } from "./figures.ts";
import { MACHINE, startCouncil } from "./processes.ts";

const [FILES, FILE_BYTES] = [4, 22_500_000];
const CALL_MS = 1000;
const NEIGHBOURS = 3;

/** No two paragraphs are alike, in one pack or between two, so that no block and no search is shared. */
function filesFor(protocol: string): Upload[] {
  const words = "The database held at nine hundred reads a second. ".repeat(8);
  return Array.from({ length: FILES }, (_, file) => {
    const note = (at: number): string => `Note ${at} of ${protocol} ${file} — ${words}\n\n`;
    const count = Math.floor(FILE_BYTES / Buffer.byteLength(note(10_000)));
    const text = Array.from({ length: count }, (__, at) => note(at)).join("");
    return { name: `notes-${file}.md`, content: new Blob([text]) };
  });
}

const model = await serveRehearsal({ port: 0, delayMs: CALL_MS });
const dataDir = mkdtempSync(join(tmpdir(), "council-bench-"));
const service = await startCouncil("serve", {
  COUNCIL_DATA_DIR: dataDir,
  COUNCIL_MODEL: "rehearsal",
  OPENAI_BASE_URL: model.url,
});
const client = new CouncilClient({ url: service.url });

async function decide(request: Partial<CreateRequest>, files: Upload[] = []): Promise<void> {
  const question = "Should we move the database?";
  const { council_id } = await client.create({ question, ...request }, { files });
  const { status, blocker } = await client.wait(council_id);
  if (status !== "complete") throw new Error(`A council is ${status}: ${blocker?.message}`);
}

/** The seconds of each small council, of a few that run side by side for as long as `goesOn` says. */
async function neighbours(goesOn: (done: number) => boolean): Promise<number[]> {
  const seconds: number[] = [];
  const small = (): Promise<void> => decide({ evidence: [{ text: "It held at 900 a second." }] });
  await Promise.all(
    Array.from({ length: NEIGHBOURS }, async () => {
      while (goesOn(seconds.length)) seconds.push(await secondsFor(small));
    }),
  );
  return seconds;
}

try {
  await neighbours((done) => done < NEIGHBOURS);
  const alone = median(await neighbours((done) => done < 3 * NEIGHBOURS));
  const rows: string[][] = [];
  // A vote also takes a digest of its whole pack.
  for (const protocol of ["evidence", "vote"]) {
    const files = filesFor(protocol);
    let isRunning = true;
    const large = secondsFor(() => decide({ protocol }, files)).finally(() => (isRunning = false));
    const [seconds, beside] = await Promise.all([large, neighbours(() => isRunning)]);
    const ratios = [median(beside), Math.max(...beside)].map((one) => (one / alone).toFixed(2));
    rows.push([`\`${protocol}\``, seconds.toFixed(0), String(beside.length), ...ratios]);
  }
  console.log(`${MACHINE}. Alone, a small council takes ${alone.toFixed(2)} s.`);
  printTable(
    ["Large council", "Its seconds", "Neighbours", "Median, against alone", "Slowest"],
    rows,
  );
} finally {
  await service.stop();
  await model.close();
  rmSync(dataDir, { recursive: true, force: true });
}
