import { setFlagsFromString } from "node:v8";
import { weightsName } from "../activities/local/start.ts";
import { modelResolver } from "../activities/models/catalog.ts";
import { LOCAL } from "../activities/models/config.ts";
import { pinned } from "../core/models.ts";
import { loadTokenizer } from "../core/tokens.ts";
import { shownAddress } from "../ledger/sql/engine.ts";
import { startService, type Role, type Service } from "./service.ts";
import { readSettings, type Settings } from "./settings.ts";
import { askedToStop, stopPatiently } from "./signals.ts";

export function modelInUse({ models, local }: Settings): string {
  const { name, provider, rehearsal } = pinned(modelResolver(models)({}), models.defaults.default);
  if (rehearsal) return "rehearsal (a stand-in: no model is consulted)";
  if (provider === LOCAL)
    return `local (${weightsName(local.weights)} on llama.cpp, made ready on first use)`;
  return `${name} at ${new URL(models.providers.get(provider)?.baseUrl ?? "").origin}`;
}

function banner(
  settings: Settings,
  role: Role,
  { url, temporalAddress, hasKeys }: Service,
): string {
  const facts = [
    `${role === "worker" ? "The Council worker" : "Council"} is ready${url ? ` at ${url}` : "."}`,
    `  Model     ${modelInUse(settings)}`,
    `  Ledger    ${shownAddress(settings.database)}`,
    `  Temporal  ${temporalAddress}${settings.temporal.address ? "" : " (embedded)"}`,
  ];
  const body = JSON.stringify({ question: "Should a team of four adopt a weekly on-call rota?" });
  const curl = `curl -s ${url}/v1/councils ${hasKeys ? '-H "authorization: Bearer $COUNCIL_API_KEY" ' : ""}-H 'content-type: application/json' -d '${body}'`;
  return [
    ...facts,
    ...(role !== "worker"
      ? ["", "Open that address in a browser, or convene a council from here:", `  ${curl}`]
      : []),
  ].join("\n");
}

export async function serve(role: Role): Promise<void> {
  // On a machine with much memory, V8 lets its heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  const settings = readSettings(process.env);
  // Else the first large upload would hold every other request up while it loads.
  if (role !== "worker") loadTokenizer();
  const stop = askedToStop();
  const service = await startService(settings, role);
  console.log(banner(settings, role, service));
  try {
    await Promise.race([stop, service.failed]);
  } finally {
    await stopPatiently(service, console.log);
  }
}
