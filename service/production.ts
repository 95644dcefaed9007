// The settings of a deployment: how Temporal is reached, who may call, and where webhooks may go.
import { readFileSync } from "node:fs";
import { z } from "zod";
import { DEFAULT_TIMINGS } from "../activities/dependencies.ts";
import { baseUrlSchema, SettingsError } from "../activities/models/config.ts";
import type { WebhookSettings } from "../activities/webhooks.ts";
import type { AccessSettings } from "../api/access/authenticator.ts";
import { wholeIn } from "../core/base/fields.ts";
import { listedHostSchema } from "../core/contract/callback.ts";
import { budgetRequest } from "../core/contract/requests.ts";
import {
  grantsSchema,
  keyNameSchema,
  roleSchema,
  workspaceNameSchema,
  type Member,
} from "../core/contract/roles.ts";
import { workspacesSchema } from "../core/contract/workspaces.ts";
import { inStoredUnits } from "../core/record/budget.ts";
import type { Ceiling } from "../core/record/ceiling.ts";
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import { oidcSchema, oidcSettings } from "./oidc.ts";
import type { LogSettings } from "../activities/witnesses.ts";
import { logSchema, logSettings } from "./log.ts";

const flag = z.stringbool({ error: "must be true or false" });

const webhookSecrets = z
  .string()
  .transform((secrets) => secrets.trim().split(/[\s,]+/))
  .refine(
    (secrets) =>
      secrets.every(
        (secret) =>
          /^whsec_(?=.{32,88}$)([\w+/]{4})*([\w+/]{2}==|[\w+/]{3}=)?$/.test(secret) &&
          !secret.includes("_", 6),
      ),
    'must be whsec_ and 24 to 64 bytes in base64. Make one with: echo "whsec_$(openssl rand -base64 32)"',
  );

export const productionVariables = z.object({
  COUNCIL_PUBLIC_URL: baseUrlSchema.optional(),
  COUNCIL_WORKER_PORT: wholeIn(0, 65_535).optional(),
  COUNCIL_RATE_LIMIT: wholeIn(0, 1e9).optional(),
  COUNCIL_FORBID_SELF_APPROVAL: flag.default(false),
  COUNCIL_WEBHOOK_SECRET: webhookSecrets.default([]),
  COUNCIL_HEARTBEAT_SECONDS: wholeIn(1, 3600).optional(),
  COUNCIL_TASK_QUEUE: z.string().default("council"),
  OTEL_EXPORTER_OTLP_ENDPOINT: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: z.string().optional(),
  OTEL_SDK_DISABLED: flag.default(false),
  TEMPORAL_ADDRESS: z.string().optional(),
  TEMPORAL_NAMESPACE: z.string().default("default"),
  TEMPORAL_API_KEY: z.string().trim().optional(),
  TEMPORAL_TLS: flag.optional(),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: z.string().optional(),
});
type Variables = z.infer<typeof productionVariables>;

const configuredKey = z
  .strictObject({
    name: keyNameSchema,
    sha256: z
      .string()
      .regex(/^[\da-f]{64}$/i, "must be the key's SHA-256 in hexadecimal, and never the key")
      .toLowerCase(),
    roles: z.array(roleSchema).min(1).optional(),
    workspace: workspaceNameSchema.optional(),
    workspaces: grantsSchema.optional(),
  })
  .refine(
    ({ roles, workspace, workspaces }) =>
      workspaces ? !roles && !workspace && workspaces.size > 0 : roles,
    {
      path: ["roles"],
      message:
        "is required, unless workspaces gives the roles in each. Then leave out roles and workspace",
    },
  );

const memberOf = ({
  name,
  roles = [],
  workspace = DEFAULT_WORKSPACE,
  workspaces,
}: z.infer<typeof configuredKey>): Member => ({
  name,
  grants: workspaces ?? new Map([[workspace, roles]]),
});

export const ceilingOf = (limits: z.infer<typeof budgetRequest> | undefined): Ceiling =>
  Object.fromEntries(Object.entries(inStoredUnits(limits)).filter(([, most]) => most !== null));

export const productionConfig = z
  .strictObject({
    api_keys: z.array(configuredKey),
    budget_ceiling: budgetRequest,
    workspaces: workspacesSchema,
    oidc: oidcSchema,
    log: logSchema,
    webhooks: z.strictObject({ hosts: z.array(listedHostSchema) }),
  })
  .partial();

export interface TemporalSettings {
  /** Null means the embedded server. */
  address: string | null;
  namespace: string;
  taskQueue: string;
  credentials: {
    apiKey?: string;
    tls:
      | false
      | {
          serverNameOverride?: string;
          serverRootCACertificate?: Buffer;
          clientCertPair?: { crt: Buffer; key: Buffer };
        };
  };
}

function temporalSettings(env: Variables): TemporalSettings {
  function pem(name: `TEMPORAL_TLS_${string}_PATH` & keyof Variables): Buffer | undefined {
    const path = env[name];
    try {
      return path === undefined ? undefined : readFileSync(path);
    } catch (error) {
      throw new SettingsError(`${name}: ${(error as Error).message}`);
    }
  }
  const [crt, key] = [pem("TEMPORAL_TLS_CLIENT_CERT_PATH"), pem("TEMPORAL_TLS_CLIENT_KEY_PATH")];
  if (!crt !== !key)
    throw new SettingsError(
      "Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.",
    );
  const tls = {
    serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME,
    serverRootCACertificate: pem("TEMPORAL_TLS_SERVER_CA_CERT_PATH"),
    clientCertPair: crt && key && { crt, key },
  };
  const apiKey = env.TEMPORAL_API_KEY;
  const usesTls = env.TEMPORAL_TLS ?? [apiKey, ...Object.values(tls)].some(Boolean);
  if ((usesTls || apiKey) && !env.TEMPORAL_ADDRESS)
    throw new SettingsError(
      "TEMPORAL_API_KEY and TEMPORAL_TLS need a TEMPORAL_ADDRESS. The embedded server takes neither.",
    );
  return {
    address: env.TEMPORAL_ADDRESS ?? null,
    namespace: env.TEMPORAL_NAMESPACE,
    taskQueue: env.COUNCIL_TASK_QUEUE,
    credentials: { apiKey, tls: usesTls && tls },
  };
}

/** Temporal Cloud bills each heartbeat. Elsewhere they are free, and a dead worker is missed sooner. */
export function heartbeatMs({
  COUNCIL_HEARTBEAT_SECONDS: seconds,
  TEMPORAL_ADDRESS: address = "",
}: Variables): number {
  const isCloud = /\.(tmprl\.cloud|api\.temporal\.io)(:\d+)?$/i.test(address);
  return seconds ? seconds * 1000 : isCloud ? 60_000 : DEFAULT_TIMINGS.heartbeatMs;
}

export interface Production {
  temporal: TemporalSettings;
  access: AccessSettings;
  ceiling: Ceiling;
  webhooks: WebhookSettings;
  log: LogSettings;
  /** Where a worker serves its health and its metrics, if it does. */
  workerPort: number | null;
  /** Where they go. */
  traces: string | null;
}

export function productionSettings(
  env: Variables,
  config: z.infer<typeof productionConfig>,
  variables: Record<string, string | undefined>,
): Production {
  const publicUrl = env.COUNCIL_PUBLIC_URL?.replace(/\/+$/, "") ?? null;
  return {
    temporal: temporalSettings(env),
    access: {
      keys: new Map(config.api_keys?.map((key) => [key.sha256, memberOf(key)])),
      workspaces: [...new Set([DEFAULT_WORKSPACE, ...Object.keys(config.workspaces ?? {})])],
      oidc: config.oidc ? oidcSettings(config.oidc, publicUrl, variables) : null,
      rateLimit: env.COUNCIL_RATE_LIMIT ?? null,
      forbidSelfApproval: env.COUNCIL_FORBID_SELF_APPROVAL,
    },
    ceiling: ceilingOf(config.budget_ceiling),
    webhooks: {
      hosts: config.webhooks?.hosts ?? [],
      secrets: env.COUNCIL_WEBHOOK_SECRET,
      publicUrl,
    },
    log: logSettings(config.log),
    workerPort: env.COUNCIL_WORKER_PORT ?? null,
    traces: env.OTEL_SDK_DISABLED
      ? null
      : (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT ?? null),
  };
}
