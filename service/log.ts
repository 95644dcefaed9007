// The config file's `log`.
import { z } from "zod";
import { baseUrlSchema } from "../activities/models/config.ts";
import type { LogSettings } from "../activities/witnesses.ts";
import { witnessSchema } from "../ledger/verify/trust.ts";

export const logSchema = z.strictObject({
  witnesses: z.array(z.strictObject({ url: baseUrlSchema, key: witnessSchema })).default([]),
  timestamp_authorities: z
    .array(
      z.preprocess(
        (given) => (typeof given === "string" ? { url: given } : given),
        z.strictObject({ url: baseUrlSchema }),
      ),
    )
    .default([]),
  every_seconds: z.number().min(0.1).max(86_400).default(60),
});

export const logSettings = (
  { witnesses, timestamp_authorities, every_seconds } = logSchema.parse({}),
): LogSettings => ({
  parties: [
    ...witnesses.map(({ url, key }) => ({ name: key.name, url: url.replace(/\/+$/, ""), key })),
    // The rest of an address may hold a secret.
    ...timestamp_authorities.map(({ url }) => ({ name: new URL(url).origin, url })),
  ],
  everyMs: every_seconds * 1000,
});
