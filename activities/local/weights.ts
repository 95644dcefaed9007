// Where the `local` model's weights come from, and where they are kept.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { hasRuntime } from "./runtime.ts";

/** Apache-2.0, 2.5 GB, and it answers without reasoning first, which a laptop has no time for. */
export const DEFAULT_WEIGHTS =
  "https://huggingface.co/unsloth/Qwen3-4B-Instruct-2507-GGUF/resolve/main/Qwen3-4B-Instruct-2507-Q4_K_M.gguf";

export interface LocalSettings {
  /** A GGUF file, by path or by URL. */
  weights: string;
  contextTokens: number;
  cacheDir: string;
}

export const weightsName = (weights: string): string =>
  basename(weights.replace(/\?.*/, ""), ".gguf");

export const isUrl = (weights: string): boolean => /^https?:\/\//.test(weights);

export function weightsFile({ weights, cacheDir }: LocalSettings): string {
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
