// A search among 50,000 councils, against a plain list of them, on each database.
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CouncilClient } from "../client/index.ts";
import type { Manifest } from "../core/record/council.ts";
import { Ledger } from "../ledger/ledger.ts";
import { run } from "../ledger/sql/store.ts";
import { median, printTable, secondsFor } from "./figures.ts";
import { startPostgres } from "./postgres.ts";
import { MACHINE, startCouncil } from "./processes.ts";

const [COUNCILS, BATCH, TRIES] = [50_000, 500, 15];

/** Prose with a real spread of words. */
const WORDS =
  readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => readFileSync(join("docs", name), "utf8"))
    .join(" ")
    .match(/\b[a-z]+\b/g) ?? [];

const prose = (length: number): string =>
  Array.from({ length }, () => WORDS[Math.floor(Math.random() * WORDS.length)]).join(" ");

const QUERIES = {
  "a word of one ruling": "ticket31337",
  "a word of one in 100": "zeppelin",
  "a word of one in 40": "quagga",
  "a word of most": "the",
  "two words": "budget zeppelin",
  "a phrase": '"the budget"',
  "a word of none": "walrus",
  "two letters of none": "qz",
};

/** Each row has words of its own, and all share one manifest, so that a plain list is as cheap as it can be. */
async function fill(ledger: Ledger, id: string): Promise<void> {
  const head = await ledger.head(id);
  const row = await ledger.engine.db.selectFrom("councils").selectAll().executeTakeFirstOrThrow();
  for (let from = 0; from < COUNCILS; from += BATCH) {
    const rows = Array.from({ length: BATCH }, (_, at) => ({
      ...row,
      id: randomUUID(),
      created_at: from + at,
    }));
    await ledger.engine.db.insertInto("councils").values(rows).execute();
    await ledger.transact(id, async ({ search }) => {
      for (const { id: council_id, created_at: at } of rows) {
        const rare = [at % 100 === 0 && "zeppelin", at % 40 === 0 && "quagga"];
        const decision = [prose(150), `ticket${at}`, ...rare].filter(Boolean).join(" ");
        const brief = { ...head.brief, question: prose(12) };
        await search.put(
          { ...head, council_id, brief, ruling: { decision }, dissent: [] } as unknown as Manifest,
          [],
        );
      }
    });
  }
  await run(ledger.engine.db, "analyze");
}

async function ratios(database?: string): Promise<string[]> {
  const dataDir = mkdtempSync(join(tmpdir(), "council-bench-"));
  const env = { COUNCIL_DATA_DIR: dataDir, COUNCIL_MODEL: "rehearsal" };
  const service = await startCouncil("serve", {
    ...env,
    ...(database && { COUNCIL_DATABASE_URL: database }),
  });
  const client = new CouncilClient({ url: service.url });
  const timed = async (q?: string): Promise<number> => {
    const times: number[] = [];
    for (let tries = 0; tries < TRIES; tries++)
      times.push(await secondsFor(() => client.list({ q })));
    return median(times);
  };
  try {
    const { council_id } = await client.create({ question: "Should we move?" });
    await client.get(council_id, { wait: 60 });
    const ledger = await Ledger.open(database ?? join(dataDir, "ledger.db"));
    await fill(ledger, council_id).finally(() => ledger.close());
    const found: string[] = [];
    for (const q of Object.values(QUERIES))
      found.push(((await timed(q)) / (await timed())).toFixed(1));
    return found;
  } finally {
    await service.stop();
    rmSync(dataDir, { recursive: true, force: true });
  }
}

const postgres = await startPostgres();
try {
  const [onSqlite, onPostgres] = [await ratios(), await ratios(await postgres.database())];
  console.log(MACHINE);
  printTable(
    ["A search for", "SQLite, times a plain list", "PostgreSQL"],
    Object.keys(QUERIES).map((name, at) => [name, onSqlite[at] ?? "", onPostgres[at] ?? ""]),
  );
} finally {
  await postgres.remove();
}
