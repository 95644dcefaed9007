// The config file's `oidc`.
import { z } from "zod";
import { SettingsError } from "../activities/models/config.ts";
import { isLoopback } from "../api/access/loopback.ts";
import type { OidcSettings } from "../api/access/provider.ts";
import { grantsSchema } from "../core/contract/roles.ts";

const isSafe = (address: string): boolean => {
  const url = URL.canParse(address) ? new URL(address) : null;
  return url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
};

export const oidcSchema = z.strictObject({
  issuer: z.string().refine(isSafe, "must be an https address"),
  client_id: z.string().min(1),
  client_secret_env: z.string().optional(),
  audience: z.string().optional(),
  scopes: z.array(z.string()).default(["profile", "email"]),
  groups_claim: z.string().default("groups"),
  groups: z.record(z.string(), grantsSchema),
  session_hours: z.number().positive().max(720).default(12),
});

export function oidcSettings(
  config: z.infer<typeof oidcSchema>,
  site: string | null,
  variables: Record<string, string | undefined>,
): OidcSettings {
  if (!site || !isSafe(site))
    throw new SettingsError(
      "oidc needs COUNCIL_PUBLIC_URL: the https address at which people reach Council, and to which the provider sends them back.",
    );
  const { client_secret_env: variable, audience } = config;
  return {
    issuer: config.issuer,
    clientId: config.client_id,
    clientSecret: variable && variables[variable]?.trim(),
    lacksSecret: variable && !variables[variable]?.trim() ? variable : undefined,
    site,
    audiences: audience ? [audience, `${site}/mcp`] : [site, `${site}/`, `${site}/mcp`],
    scopes: [...new Set(["openid", ...config.scopes])],
    groupsClaim: config.groups_claim,
    groups: new Map(Object.entries(config.groups)),
    sessionSeconds: Math.ceil(config.session_hours * 3600),
  };
}
