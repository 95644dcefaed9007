// The built `council` command, as a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject, onTestFinished } from "vitest";
import { expectSoon } from "./soon.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const MAIN = join(ROOT, "dist/cli/main.js");

/** None of the developer's own settings or keys get through. */
export const environment = (env) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(COUNCIL_|OPENAI_|TEMPORAL_|CI$|(NO|FORCE)_COLOR$)/.test(name),
    ),
  ),
  COUNCIL_CACHE_DIR: inject("cacheDir"),
  COUNCIL_PORT: "0",
  ...env,
});

/** `output` has both streams. With `input: null`, standard input stays open. */
export function launch(program, args, env, { cwd = ROOT, input = "" } = {}) {
  const child = spawn(program, args, { cwd, env: environment(env) });
  if (input !== null) child.stdin.on("error", () => undefined).end(input);
  let [output, stdout] = ["", ""];
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (chunk) => (output += chunk));
  child.stdout.on("data", (chunk) => (stdout += chunk));
  const ended = once(child, "close").then(([code]) =>
    Object.defineProperty({ code, output }, "stdout", { value: stdout }),
  );
  onTestFinished(async () => {
    child.kill("SIGINT");
    await ended;
  });
  async function says(pattern) {
    await expectSoon(() => output).toMatch(pattern);
    return pattern.exec(output);
  }
  return { child, ended, says };
}

/** Most of these processes end before V8's optimising compilers, or a heap that starts small, have paid for themselves. */
const SHORT_LIVED = [
  "--interrupt-budget=400000",
  "--liftoff-only",
  "--min-semi-space-size=16",
  "--initial-old-space-size=256",
];

/** They reach only this machine, so they need not spend their start on the developer's own certificates. */
export const run = (script, args, env, options) =>
  launch(
    process.execPath,
    [...SHORT_LIVED, script, ...args],
    { NODE_EXTRA_CA_CERTS: undefined, ...env },
    options,
  );

export const council = (...all) => run(MAIN, ...all);

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
