// A client starts its servers with almost no environment, and in any folder. So its set-up must say everything.
import { resolve } from "node:path";
import { built } from "../../core/base/built.ts";
import { readSettings } from "../../service/settings.ts";
import { asJson, tell } from "../terminal/style.ts";
import { requireWorkspace } from "./workspace.ts";

const OURS =
  /^(COUNCIL_|OPENAI_|TEMPORAL_|OTEL_|XDG_(DATA|CACHE)_HOME$|NODE_EXTRA_CA_CERTS$|(HTTPS?|NO)_PROXY$)/i;

const PATHS =
  /^COUNCIL_(CONFIG|\w+_DIR|\w+_FILE|LOCAL_MODEL)$|^TEMPORAL_\w+_PATH$|^NODE_EXTRA_CA_CERTS$/;

/** The variables that Council reads and that are set, with no path that depends on the working directory. */
export function settingsFromHere(): Record<string, string> {
  const { models, database } = readSettings(process.env);
  const keys = [...models.providers.values()].map(({ keyVariable }) => keyVariable);
  const set = Object.entries(process.env).flatMap(([name, value]): [string, string][] => {
    if (!value?.trim() || !(OURS.test(name) || keys.includes(name))) return [];
    if (name === "COUNCIL_DATABASE_URL" && /^(sqlite|file):/.test(value))
      return [[name, `sqlite:${resolve(database)}`]];
    return [[name, PATHS.test(name) && !/^https?:/.test(value) ? resolve(value) : value]];
  });
  return Object.fromEntries(set);
}

export function printSetUp(root = "."): void {
  const args = [built("cli/main.js"), "mcp", "--root", requireWorkspace(root)];
  console.log(
    asJson({
      mcpServers: { council: { command: process.execPath, args, env: settingsFromHere() } },
    }),
  );
  tell("This holds any keys that are set here. Keep it out of version control.", "dim");
}
