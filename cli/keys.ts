import { existsSync } from "node:fs";
import { readOrMakeKeys, rotateKeys } from "../ledger/keys.ts";
import { readSettings } from "../service/settings.ts";
import { withKeyFile } from "../service/storage.ts";

export function keys(action: "show" | "rotate", json: boolean): void {
  const { keyFile } = readSettings(process.env);
  // In the wrong folder, this would give a key that the service does not use.
  if (!existsSync(keyFile)) console.error(`There was no key at ${keyFile}, so one is made now.`);
  const { did, retired } = withKeyFile(keyFile, action === "rotate" ? rotateKeys : readOrMakeKeys);
  const items = [{ did, current: true }, ...retired.map((old) => ({ did: old, current: false }))];
  const lines = items.map((key) => `${key.did}  ${key.current ? "current" : "retired"}`);
  console.log(json ? JSON.stringify({ items }) : lines.join("\n"));
}
