// The built `council` command, as a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, inject, onTestFinished } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** None of the developer's own settings or keys get through. */
export function run(script, args, env = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(COUNCIL|OPENAI|TEMPORAL)_/.test(name),
  );
  const child = spawn(process.execPath, [script, ...args], {
    cwd: ROOT,
    env: {
      ...Object.fromEntries(inherited),
      COUNCIL_CACHE_DIR: inject("cacheDir"),
      COUNCIL_PORT: "0",
      ...env,
    },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (output += chunk));
  const ended = once(child, "close").then(([code]) => ({ code, output }));
  onTestFinished(async () => {
    child.kill("SIGINT");
    await ended;
  });
  async function says(pattern) {
    await expect.poll(() => output).toMatch(pattern);
    return pattern.exec(output);
  }
  return { child, ended, says };
}

export const council = (args, env) => run("dist/cli/main.js", args, env);

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
