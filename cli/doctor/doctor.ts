import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { isFetched } from "../../activities/local/weights.ts";
import { FROM_ENVIRONMENT, LOCAL } from "../../activities/models/config.ts";
import { probe, type Probe } from "../../activities/models/probe.ts";
import { openProviders, type Providers } from "../../activities/models/providers.ts";
import { printable } from "../../core/base/text.ts";
import type { PinnedModel } from "../../core/record/models.ts";
import { readKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { isPostgres, shownAddress } from "../../ledger/sql/engine.ts";
import { findTemporal } from "../../service/embedded/program.ts";
import { configuredModels } from "../../service/models.ts";
import { logFor } from "../../service/observe/log.ts";
import { readSettings, type Settings } from "../../service/settings.ts";
import { cannotOpen } from "../../service/storage.ts";
import { reachTemporal } from "../../service/temporal.ts";
import { fault, type Finding } from "./finding.ts";
import { checkParty } from "./log.ts";
import { TrialCouncil } from "./trial.ts";
import { findingsOn } from "./trial-findings.ts";
import { requireRoom } from "../../ledger/room.ts";
import { storeFault } from "../../ledger/sql/faults.ts";

async function checkTemporal(settings: Settings): Promise<Finding> {
  const { address, namespace } = settings.temporal;
  if (address) {
    await (await reachTemporal(address, settings.temporal, logFor(settings), 0)).close();
    return { state: "ok", detail: `${address} answers, and has the namespace ${namespace}.` };
  }
  const program = findTemporal(settings.cacheDir);
  if (!program) {
    const mend = "The first start fetches it; or install it with `brew install temporal`.";
    return {
      state: "note",
      detail: "The Temporal CLI, which is the embedded server, is not here yet.",
      mend,
    };
  }
  return promisify(execFile)(program, ["--version"]).then(
    ({ stdout }): Finding => ({
      state: "ok",
      detail: `Embedded: ${stdout.trim()}, at ${program}.`,
    }),
    (error: unknown) => fault(error, `Delete ${program}, and the next start fetches another.`),
  );
}

async function checkStore({ database }: Settings): Promise<Finding> {
  const shown = shownAddress(database);
  try {
    if (!isPostgres(database)) {
      let nearest = database;
      while (!existsSync(nearest)) nearest = dirname(nearest);
      accessSync(nearest, constants.W_OK);
      if (nearest !== database)
        return { state: "ok", detail: `${shown} will be made at the first start.` };
    }
    const ledger = await Ledger.open(database);
    await ledger
      .list({ archived: false, limit: 1 })
      .then(() => requireRoom(ledger.engine))
      .finally(() => ledger.close());
    return { state: "ok", detail: `${shown} opens.` };
  } catch (error) {
    if (storeFault(error) === "full")
      return {
        state: "fault",
        detail: `${shown} cannot be written: its disk is full, or failing.`,
        mend: "Free some space.",
      };
    const mend = isPostgres(database)
      ? "Check that PostgreSQL is up and has that database, and COUNCIL_DATABASE_URL."
      : `Mend the permissions of ${shown} or restore it from a backup, or set COUNCIL_DATA_DIR.`;
    return { state: "fault", detail: cannotOpen(database, error), mend };
  }
}

function checkKey({ keyFile }: Settings): Finding {
  if (!existsSync(keyFile))
    return { state: "ok", detail: `${keyFile} will be made at the first start.` };
  try {
    const detail = `${readKeys(keyFile).did}, in ${keyFile}.`;
    const exposed = process.platform !== "win32" && (statSync(keyFile).mode & 0o077) !== 0;
    return exposed
      ? {
          state: "note",
          detail: `${detail} Others than its owner can read it.`,
          mend: "Set its mode to 600, and run `council keys rotate`.",
        }
      : { state: "ok", detail };
  } catch (error) {
    return fault(error, `Restore ${keyFile} from a backup.`);
  }
}

function adviceFor({ outcome, problem, status }: Probe, { provider }: PinnedModel): string {
  const [key, address] =
    provider === FROM_ENVIRONMENT
      ? ["OPENAI_API_KEY", "OPENAI_BASE_URL"]
      : [`the key of providers.${provider}`, `providers.${provider}.base_url`];
  if (outcome === "rejected" && (status === 402 || /credit|quota|balance/i.test(problem)))
    return "Add credit, or raise the limit, at the provider.";
  if (status === 401 || status === 403 || /api.?key/i.test(problem)) return `Check ${key}.`;
  if (status === 404 || (status !== null && status >= 300 && status < 400))
    return `Check the model's name, and ${address}, which as a rule ends in /v1.`;
  if (outcome === "failed") return `Check that the server is up at ${address}, and try again.`;
  if (outcome === "truncated") return "Raise reasoning_tokens for this model in the config file.";
  if (outcome === "cap_too_high")
    return "Lower reasoning_tokens for this model in the config file.";
  return "Choose another model: a council would be blocked by this one.";
}

async function checkModel(
  { local }: Settings,
  providers: Providers,
  model: PinnedModel,
): Promise<Finding> {
  if (model.provider === LOCAL && !isFetched(local)) {
    const mend =
      "Its first council fetches it, with the size stated; or set OPENAI_API_KEY for a hosted model.";
    return {
      state: "note",
      detail: "The local model is not fetched yet, so it was not tried.",
      mend,
    };
  }
  const found = await probe(providers, model);
  if (found.outcome !== "answered" && found.outcome !== "flawed") {
    return { state: "fault", detail: found.problem, mend: adviceFor(found, model) };
  }
  const detail = [
    model.rehearsal
      ? "The stand-in answers; no model is consulted."
      : `It answers, with ${found.dialect.format}.`,
    ...(found.metered ? [] : ["It reports no usage, so each call is charged at its worst case."]),
  ].join(" ");
  if (model.price) return { state: found.metered ? "ok" : "note", detail };
  const mend = "Set COUNCIL_MODEL_PRICE=input,output, or a price in the config file.";
  return {
    state: "note",
    detail: `${detail} Its price is unknown, so max_cost_usd is refused.`,
    mend,
  };
}

export async function doctor({ json, live }: { json?: boolean; live?: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  const providers = openProviders(settings.models, settings.local);
  const models = configuredModels(settings.models);
  const unused = [...settings.models.providers.values()].filter(
    ({ name, baseUrl }) => baseUrl && !models.some(({ provider }) => provider === name),
  );
  const checks: [string, Promise<Finding> | Finding][] = [
    ["Temporal", checkTemporal(settings).catch(fault)],
    ["Store", checkStore(settings)],
    ["Signing key", checkKey(settings)],
    ...settings.log.parties.map((party): [string, Promise<Finding>] => [
      `${party.key ? "Witness" : "Timestamps from"} ${party.name}`,
      checkParty(settings, party),
    ]),
    ...models.map((model): [string, Promise<Finding>] => [
      `Model ${model.name}`,
      checkModel(settings, providers, model).catch(fault),
    ]),
    ...unused.map(({ name }): [string, Finding] => [
      `Provider ${name}`,
      {
        state: "note",
        detail: "No model of it is named, so it was not tried.",
        mend: "List one under its models in the config file.",
      },
    ]),
  ];
  const findings = await Promise.all(
    checks.map(async ([check, found]) => ({ check, ...(await found) })),
  );
  // A model that does not answer, or has yet to be fetched, would show nothing more.
  const answering = models.filter(
    ({ name, provider }) =>
      (provider !== LOCAL || isFetched(settings.local)) &&
      findings.some(({ check, state }) => check === `Model ${name}` && state !== "fault"),
  );
  const trials = await Promise.all(answering.map((model) => TrialCouncil.draft(settings, model)));
  const costs = trials.map((trial) => `  ${trial.costInWords()}`);
  if (live) {
    console.error(printable(["Running a tiny council on each model:", ...costs].join("\n")));
    for (const found of await Promise.all(
      trials.map(async (trial) => findingsOn(trial.model, await trial.run(providers))),
    ))
      findings.push(...found);
  }
  await providers.close();

  const lines = findings.map(
    ({ state, check, detail, mend }) =>
      `${state.padEnd(6)}${check}: ${detail}${mend ? `\n      ${mend}` : ""}`,
  );
  if (!live && answering.some(({ rehearsal }) => !rehearsal))
    lines.push(
      "",
      "council doctor --live also checks each model's schemas, cache and context, with a tiny council:",
      ...costs,
    );
  console.log(json ? JSON.stringify({ items: findings }) : printable(lines.join("\n")));
  if (findings.some(({ state }) => state === "fault")) process.exitCode = 1;
}
