import { existsSync } from "node:fs";
import { SettingsError } from "../activities/models/config.ts";
import { readOrMakeKeys, rotateKeys } from "../ledger/keys.ts";
import { readSettings } from "./settings.ts";

/** Does something with the key file, and puts a failure in the operator's terms. */
export function withKeyFile<T>(file: string, use: (file: string) => T): T {
  try {
    return use(file);
  } catch (error) {
    throw new SettingsError(
      `The signing key ${file} cannot be used: ${(error as Error).message}. ` +
        "Restore it from a backup, or set COUNCIL_SIGNING_KEY_FILE.",
    );
  }
}

export function keys(action: "show" | "rotate", json: boolean): void {
  const { keyFile } = readSettings(process.env);
  // In the wrong folder, this would give a key that the service does not use.
  if (!existsSync(keyFile)) console.error(`There was no key at ${keyFile}, so one is made now.`);
  const { did, retired } = withKeyFile(keyFile, action === "rotate" ? rotateKeys : readOrMakeKeys);
  const items = [{ did, current: true }, ...retired.map((old) => ({ did: old, current: false }))];
  const lines = items.map((key) => `${key.did}  ${key.current ? "current" : "retired"}`);
  console.log(json ? JSON.stringify({ items }) : lines.join("\n"));
}
