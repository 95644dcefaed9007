// Every setting, read once and checked before anything starts.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { parse, YAMLError } from "yaml";
import { z } from "zod";
import { DEFAULT_TIMINGS, type Timings } from "../activities/dependencies.ts";
import { DEFAULT_WEIGHTS, type LocalSettings } from "../activities/local/weights.ts";
import { modelResolver } from "../activities/models/catalog.ts";
import {
  baseUrlSchema,
  modelConfigSchema,
  modelSettings,
  SettingsError,
  type ModelSettings,
} from "../activities/models/config.ts";
import { maskLookalikes } from "../activities/models/mask.ts";
import type { Workspace } from "../api/context.ts";
import { textOf } from "../core/base/decode.ts";
import { wholeIn } from "../core/base/fields.ts";
import { fieldErrors, Refusal } from "../core/base/refusal.ts";
import { workspaceNameSchema } from "../core/contract/roles.ts";
import { templatesSchema } from "../core/contract/templates.ts";
import { rosterSchema } from "../core/protocols/panel/additions.ts";
import { STOCK_ROSTER, type Roster } from "../core/protocols/panel/roster.ts";
import { reasoningEffortSchema } from "../core/record/models.ts";
import {
  heartbeatMs,
  productionConfig,
  productionSettings,
  productionVariables,
  type Production,
} from "./production.ts";
import { workspacesOf } from "./workspaces.ts";

const paths = envPaths("council", { suffix: "" });

const price = z
  .string()
  .regex(
    /^\s*\d*\.?\d+\s*,\s*\d*\.?\d+\s*$/,
    "must be input,output in USD per million tokens, such as 0.15,0.60",
  )
  .transform((text) => {
    const [input = 0, output = 0] = text.split(",").map(Number);
    return { input, output };
  });

const environmentSchema = productionVariables.extend({
  COUNCIL_HOST: z.string().default("127.0.0.1"),
  COUNCIL_PORT: wholeIn(0, 65_535).default(8787),
  COUNCIL_DATA_DIR: z.string().default(paths.data),
  COUNCIL_CACHE_DIR: z.string().default(paths.cache),
  COUNCIL_DATABASE_URL: z
    .string()
    .regex(/^((sqlite|file):|postgres(ql)?:\/\/)./, "must be postgres://… or sqlite:PATH")
    .optional(),
  COUNCIL_SIGNING_KEY_FILE: z.string().optional(),
  COUNCIL_URL: baseUrlSchema.optional(),
  COUNCIL_API_KEY: z
    .string()
    .trim()
    .regex(/^[\x21-\x7e]+$/, "has a space or a character that no key has")
    .optional(),
  COUNCIL_WORKSPACE: workspaceNameSchema.optional(),
  COUNCIL_CONFIG: z.string().optional(),
  COUNCIL_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("warn"),
  COUNCIL_MODEL: z.string().optional(),
  COUNCIL_MODEL_PRICE: price.optional(),
  COUNCIL_REASONING_EFFORT: reasoningEffortSchema.optional(),
  COUNCIL_LOCAL_MODEL: z.string().default(DEFAULT_WEIGHTS),
  COUNCIL_LOCAL_CONTEXT: wholeIn(2048, 1_048_576).default(16_384),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: baseUrlSchema.optional(),
});

const configSchema = modelConfigSchema.extend({
  ...productionConfig.shape,
  panel: rosterSchema.optional(),
  templates: templatesSchema.optional(),
});

export interface Settings extends Production {
  host: string;
  port: number;
  dataDir: string;
  cacheDir: string;
  /** A PostgreSQL URL, or the path of an SQLite file. */
  database: string;
  keyFile: string;
  /** The service that the command line asks, if one was named. */
  url: string | null;
  /** Where else it looks for one. Null if a store was named and no port, since that service may have another store. */
  usualUrl: string | null;
  apiKey: string | null;
  /** The one that the command line acts in, for a caller who is in several. */
  workspace: string | null;
  logLevel: string;
  models: ModelSettings;
  roster: Roster;
  /** Those that the config file has. */
  workspaceNames: string[];
  workspaceNamed: (name: string) => Workspace;
  local: LocalSettings;
  timings: Timings & { sweepMs: number; readingMs: number };
}

/** Where a client on this machine reaches a service that listens there. */
export function serviceUrl(host: string, port: number): string {
  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host.replace(/.*:.*/, "[$&]");
  return `http://${reachable}:${port}`;
}

function checked<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const lines = fieldErrors(error).map(({ pointer, detail }) => {
    // With no space after its colon, `api_key:…` is all one unknown field's name.
    const shown = detail === "unknown field" ? pointer.replace(/[:=\s][^/]+$/, ":…") : pointer;
    return maskLookalikes(`${where}${shown.slice(1).replaceAll("/", ".")}: ${detail}`);
  });
  throw new SettingsError(lines.join("\n"));
}

function readConfig(file: string): unknown {
  try {
    const config: unknown = parse(textOf(readFileSync(file)), { logLevel: "error", merge: true });
    if (config === null) throw new Error("it is empty");
    return config;
  } catch (error) {
    // The parser's message goes on to quote the line, which may hold a key.
    const why =
      error instanceof YAMLError ? error.message.split(/:?\n/)[0] : (error as Error).message;
    throw new SettingsError(`COUNCIL_CONFIG: cannot read ${file}: ${why}`);
  }
}

function requireDefaults(models: ModelSettings): void {
  try {
    modelResolver(models)({});
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new SettingsError(`COUNCIL_MODEL, or models in the config file: ${error.message}.`);
  }
}

export function readSettings(variables: Record<string, string | undefined>): Settings {
  const given = Object.entries(variables).filter(([, value]) => value?.trim());
  const env = checked(environmentSchema, Object.fromEntries(given), "");
  const isGiven = (name: string): boolean => given.some(([other]) => other === name);
  const file = env.COUNCIL_CONFIG;
  const config = file ? checked(configSchema, readConfig(file), `${file}: `) : {};
  const models = modelSettings(config, {
    model: env.COUNCIL_MODEL,
    baseUrl: env.OPENAI_BASE_URL,
    apiKey: env.OPENAI_API_KEY,
    price: env.COUNCIL_MODEL_PRICE,
    reasoningEffort: env.COUNCIL_REASONING_EFFORT,
    localContext: env.COUNCIL_LOCAL_CONTEXT,
    variables,
  });
  requireDefaults(models);

  const [dataDir, cacheDir] = [resolve(env.COUNCIL_DATA_DIR), resolve(env.COUNCIL_CACHE_DIR)];
  const production = productionSettings(env, config, variables);
  return {
    ...production,
    host: env.COUNCIL_HOST,
    port: env.COUNCIL_PORT,
    dataDir,
    cacheDir,
    database:
      env.COUNCIL_DATABASE_URL?.replace(/^(sqlite|file):(\/\/)?/, "") ?? join(dataDir, "ledger.db"),
    keyFile: resolve(env.COUNCIL_SIGNING_KEY_FILE ?? join(dataDir, "signing-key.pem")),
    url: env.COUNCIL_URL?.replace(/\/+$/, "") ?? null,
    usualUrl:
      env.COUNCIL_PORT === 0 ||
      ((isGiven("COUNCIL_DATA_DIR") || isGiven("COUNCIL_DATABASE_URL")) && !isGiven("COUNCIL_PORT"))
        ? null
        : serviceUrl(env.COUNCIL_HOST, env.COUNCIL_PORT),
    apiKey: env.COUNCIL_API_KEY ?? null,
    workspace: env.COUNCIL_WORKSPACE ?? null,
    logLevel: env.COUNCIL_LOG_LEVEL,
    models,
    roster: config.panel ?? STOCK_ROSTER,
    workspaceNames: Object.keys(config.workspaces ?? {}),
    workspaceNamed: workspacesOf(config, file ?? "", models, production.ceiling),
    local: { weights: env.COUNCIL_LOCAL_MODEL, contextTokens: env.COUNCIL_LOCAL_CONTEXT, cacheDir },
    timings: {
      ...DEFAULT_TIMINGS,
      heartbeatMs: heartbeatMs(env),
      sweepMs: 5000,
      readingMs: 60_000,
    },
  };
}
