// Runs examples/evidence.json through the REST API of a throwaway service: a budget stop in
// mid-round, a resume, and the ruling.
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SettingsError } from "../activities/models/config.ts";
import { askedToStop } from "../cli/signals.ts";
import { printable } from "../core/base/text.ts";
import type { ManifestView } from "../core/contract/responses.ts";
import { clearAbandoned } from "../service/embedded/temporal.ts";
import { modelInUse } from "../service/models.ts";
import { readSettings } from "../service/settings.ts";
import { startService } from "../service/start.ts";

const EXAMPLE = JSON.parse(readFileSync("examples/evidence.json", "utf8")) as { question: string };

/** The panel and two of the three analyses. */
const FIRST_BUDGET = { max_model_calls: 3 };

/** Each repair that a small model needs is a call that no suggested budget counts on. */
const REPAIRS = 12;

const say = (text: string): void => console.log(printable(text));

function noModelWarning(why: string): string {
  const rule = "!".repeat(78);
  return `\n${rule}\nNO REAL MODEL: this demo runs on the rehearsal stand-in, whose words mean nothing.\n${why}\n${rule}`;
}

async function run(url: string): Promise<boolean> {
  async function call<T = ManifestView>(method: string, path: string, body?: object): Promise<T> {
    const json = body && {
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const response = await fetch(url + path, { method, ...json });
    const text = await response.text();
    if (!response.ok)
      throw new SettingsError(`${method} ${path} answered ${response.status}: ${text}`);
    return (response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text) as T;
  }

  async function post(path: string, body: object, shown: string): Promise<ManifestView> {
    say(`\nPOST ${path} ${shown}`);
    let head = await call("POST", path, body);
    for (const began = Date.now(); head.status === "in_progress";) {
      head = await call("GET", `/v1/councils/${head.council_id}?wait=30`);
      const seconds = Math.round((Date.now() - began) / 1000);
      say(`  ${seconds} s: ${head.status}, revision ${head.revision} (${head.cause.type})`);
    }
    return head;
  }

  const convene = (more: object): Promise<ManifestView> =>
    post(
      "/v1/councils",
      { ...EXAMPLE, budget: FIRST_BUDGET, ...more },
      `with the budget ${JSON.stringify(FIRST_BUDGET)}`,
    );
  let head = await convene({});
  let warning = head.rehearsal ? noModelWarning("COUNCIL_MODEL asks for it.") : null;
  if (head.blocker?.kind === "provider") {
    warning = noModelWarning(head.blocker.message);
    say(warning);
    head = await convene({ models: { default: "rehearsal", fallback: [] } });
  }

  const path = `/v1/councils/${head.council_id}`;
  const resume = (body: object): Promise<ManifestView> =>
    post(`${path}/resume`, body, JSON.stringify(body));
  if (head.exhaustion) {
    const kept = head.rounds[0]?.submissions.length ?? 0;
    say(
      `\nStopped by ${head.exhaustion.limit}, with ${kept} of ${head.personas.length} analyses in and kept.`,
    );
    const calls = (head.exhaustion.suggested_budget.max_model_calls ?? 0) + REPAIRS;
    head = await resume({ budget: { max_model_calls: calls } });
  }
  if (head.blocker?.kind === "missing_evidence") {
    say(`\n${head.blocker.message}`);
    head = await resume({ accept_risk: true, note: "The demo has no more evidence." });
  }

  say(
    `\n${await call<string>("GET", `${path}/report`)}\nThe chain of revisions, each the parent of the next:\n`,
  );
  for (const one of (await call<{ items: ManifestView[] }>("GET", `${path}/revisions`)).items) {
    say(
      `${String(one.revision).padStart(3)}  ${one.status.padEnd(12)}${one.cause.type.padEnd(21)}${one.manifest_id}`,
    );
  }
  if (warning) say(warning);
  return head.status === "complete";
}

const [parent, PREFIX] = [realpathSync(tmpdir()), "council-demo-"];
const earlier = readdirSync(parent).filter((name) => name.startsWith(PREFIX));
await Promise.allSettled(earlier.map((name) => clearAbandoned(join(parent, name))));

const dataDir = mkdtempSync(join(parent, PREFIX));
process.on("exit", () => rmSync(dataDir, { recursive: true, force: true }));
try {
  // The user's models, but none of the user's data, ports or servers.
  const apart = {
    COUNCIL_DATA_DIR: dataDir,
    COUNCIL_HOST: "",
    COUNCIL_PORT: "0",
    COUNCIL_DATABASE_URL: "",
    TEMPORAL_ADDRESS: "",
  };
  const settings = readSettings({ ...process.env, ...apart });
  const interrupted = askedToStop().then(() => false);
  const service = await startService(settings, "serve");
  say(`Question: ${EXAMPLE.question}\nModel: ${modelInUse(settings)}`);
  const completed = await Promise.race([run(service.url ?? ""), interrupted]).finally(service.stop);
  process.exitCode = completed ? 0 : 1;
} catch (error) {
  console.error(error instanceof SettingsError ? error.message : error);
  process.exit(1);
}
