// Starts the `local` model in a process of its own, so that a crash in llama.cpp costs one call.
import { fork } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fetch } from "undici";
import { built } from "../../core/base/built.ts";
import type { ChatServer } from "../chat-server.ts";
import { outbound } from "../proxy.ts";
import { megabytes } from "./progress.ts";
import { hasRuntime, obtainRuntime } from "./runtime.ts";

/** Apache-2.0, 2.5 GB, and it answers without reasoning first, which a laptop has no time for. */
export const DEFAULT_WEIGHTS =
  "https://huggingface.co/unsloth/Qwen3-4B-Instruct-2507-GGUF/resolve/main/Qwen3-4B-Instruct-2507-Q4_K_M.gguf";

export interface LocalSettings {
  /** A GGUF file, by path or by URL. */
  weights: string;
  contextTokens: number;
  cacheDir: string;
}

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

export const weightsName = (weights: string): string =>
  basename(weights.replace(/\?.*/, ""), ".gguf");

const isUrl = (weights: string): boolean => /^https?:\/\//.test(weights);

function weightsFile({ weights, cacheDir }: LocalSettings): string {
  if (!isUrl(weights)) return resolve(weights);
  const tag = createHash("sha256").update(weights).digest("hex").slice(0, 8);
  return join(cacheDir, "models", tag, `${weightsName(weights)}.gguf`);
}

/** Whether a start would download nothing. */
export function isFetched(settings: LocalSettings): boolean {
  const hasWeights = existsSync(weightsFile(settings));
  return hasWeights ? hasRuntime(settings.cacheDir) : !isUrl(settings.weights);
}

/** Null if a start would download nothing. */
export function downloadInWords(settings: LocalSettings): string | null {
  if (isFetched(settings)) return null;
  if (existsSync(weightsFile(settings))) return "llama.cpp, through npm";
  const size = settings.weights === DEFAULT_WEIGHTS ? " (about 3 GB)" : "";
  return `${weightsName(settings.weights)} from ${new URL(settings.weights).host}, and llama.cpp${size}`;
}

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
