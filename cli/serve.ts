import { setFlagsFromString } from "node:v8";
import { loadTokenizer } from "../core/base/tokens.ts";
import { shownAddress } from "../ledger/sql/engine.ts";
import { modelInUse } from "../service/models.ts";
import { readSettings, type Settings } from "../service/settings.ts";
import { startService, type Role, type Service } from "../service/start.ts";
import { askedToStop, drain } from "./signals.ts";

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
    await drain(service, console.log);
  }
}
