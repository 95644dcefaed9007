// Starts the `local` model in a process of its own, so that a crash in llama.cpp costs one call.
import { fork } from "node:child_process";
import { existsSync } from "node:fs";
import { fetch } from "undici";
import { built } from "../../core/base/built.ts";
import type { ChatServer } from "../chat-server.ts";
import { outbound } from "../outbound.ts";
import { megabytes } from "./progress.ts";
import { obtainRuntime } from "./runtime.ts";
import { isUrl, weightsFile, weightsName, type LocalSettings } from "./weights.ts";

export interface Job {
  runtime: string;
  file: string;
  /** Set when the file has yet to be downloaded. */
  url: string | null;
  contextTokens: number;
}

export type Report = { url: string } | { error: string };

const WAYS_OUT =
  "Ways out: resume when it can be had; set COUNCIL_LOCAL_MODEL to a GGUF file; set OPENAI_API_KEY; " +
  "or set OPENAI_BASE_URL and COUNCIL_MODEL to another server. Then resume, naming any new model in " +
  'models.default. "rehearsal" tries the machinery with no model.';

/** Asks for the size first, so that the runtime is not installed for weights that cannot be had. */
async function locateWeights(
  settings: LocalSettings,
  signal: AbortSignal,
): Promise<Pick<Job, "file" | "url">> {
  const { weights } = settings;
  const file = weightsFile(settings);
  if (existsSync(file)) return { file, url: null };
  if (!isUrl(weights)) throw new Error(`there is no file at ${weights}`);

  const { host } = new URL(weights);
  const within = AbortSignal.any([signal, AbortSignal.timeout(30_000)]);
  const response = await fetch(weights, {
    method: "HEAD",
    signal: within,
    dispatcher: outbound(),
  }).catch((error: unknown) => {
    throw new Error(`${host} could not be reached`, { cause: error });
  });
  if (!response.ok)
    throw new Error(`${host} answered ${response.status} for ${weightsName(weights)}`);
  const size = megabytes(Number(response.headers.get("content-length")));
  process.stderr.write(
    `The local model, ${weightsName(weights)} (${size}), is downloaded once, to ${file}.\n`,
  );
  return { file, url: weights };
}

async function launch(job: Job, closing: AbortSignal): Promise<ChatServer> {
  const script = built("activities/local/process.js");
  // Detached, so that Ctrl-C reaches the service alone. It exits when its channel to us closes.
  const child = fork(script, [JSON.stringify(job)], {
    detached: true,
    execArgv: [],
    stdio: ["ignore", 2, 2, "ipc"],
  });
  const stopped = new Promise<string>((settle) => {
    child.once("exit", (code, signal) =>
      settle(`llama.cpp stopped (${signal ?? `exit code ${code}`})`),
    );
    child.once("error", (error) => settle(error.message));
  });
  const close = async (): Promise<void> => {
    child.kill("SIGKILL");
    await stopped;
  };
  closing.addEventListener("abort", () => void close(), { once: true });

  const reported = new Promise<Report>((settle) => child.once("message", settle));
  const report = await Promise.race([reported, stopped.then((error) => ({ error }))]);
  if ("url" in report) return { url: report.url, stopped, close };
  await close();
  throw new Error(report.error);
}

export async function startLocal(
  settings: LocalSettings,
  closing: AbortSignal,
): Promise<ChatServer> {
  try {
    const weights = await locateWeights(settings, closing);
    const runtime = await obtainRuntime(settings.cacheDir, closing);
    closing.throwIfAborted();
    return await launch({ ...weights, runtime, contextTokens: settings.contextTokens }, closing);
  } catch (error) {
    const why = (error as Error).message.replace(/\.$/, "");
    throw new Error(`The local model cannot be had: ${why}. ${WAYS_OUT}`, { cause: error });
  }
}
