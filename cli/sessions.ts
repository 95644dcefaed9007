// The sessions that `council login` has begun: a file for each service, so that none is sent to another.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../core/base/text.ts";
import type { Settings } from "../service/settings.ts";

/** With no COUNCIL_URL, the service is this data folder's. */
const fileFor = ({ dataDir, url }: Settings): string =>
  join(dataDir, `session-${url ? digestOf(url).slice(0, 16) : "local"}`);

export const keptSession = (settings: Settings): string | null =>
  existsSync(fileFor(settings)) ? readFileSync(fileFor(settings), "utf8") : null;

export function keepSession(settings: Settings, token: string | null): void {
  rmSync(fileFor(settings), { force: true });
  if (token === null) return;
  mkdirSync(settings.dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(fileFor(settings), token, { mode: 0o600 });
}
