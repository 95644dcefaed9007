// An item that must not get out, and a model that repeats it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bundleIn } from "../../ledger/bundle-index.ts";
import { didsOf, readKeys } from "../../ledger/keys.ts";
import { verifyBundle } from "../../ledger/verify/verify.ts";
import { EVIDENCE } from "./requests.ts";

export const MEMO = {
  source: "Counsel's memo",
  text: "Privileged: the Zanzibar indemnity exposes us to a claim of 4,170,233 dollars.\n\nCounsel Quillfeather would settle before discovery opens.",
};

export const WITH_MEMO = [EVIDENCE[0], MEMO];

export const tellsOfMemo = (content) =>
  /zanzibar|quillfeather|4,170,233/i.exec(content.toString("latin1"))?.[0] ?? null;

/** Every reply's reasons end with the memo's words, and not with its id. */
export function repeatingMemo(_, reply) {
  const repeated = (name, value) =>
    ["rationale", "decision"].includes(name) && typeof value === "string"
      ? `${value} The Zanzibar indemnity exposes us to a claim.`
      : value;
  reply.answer(JSON.parse(JSON.stringify(reply.valid(), repeated)));
}

export async function verified(bytes, { keyFile }, trust) {
  return (await verifyBundle(bundleIn(bytes), { keys: didsOf(readKeys(keyFile)), ...trust }))[0];
}

export const filesThatTell = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter(
      (entry) => entry.isFile() && tellsOfMemo(readFileSync(join(entry.parentPath, entry.name))),
    )
    .map(({ name }) => name);
