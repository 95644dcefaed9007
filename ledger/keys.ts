// The signing key, in a PEM file that also lists the keys that it replaced. That list is kept out of the
// database, or whoever could rewrite the record could also vouch for a key to sign it with.
import { createPrivateKey, generateKeyPairSync, randomUUID } from "node:crypto";
import {
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { didOf, type SigningKey } from "./receipts.ts";

export interface Keys extends SigningKey {
  /** Newest first. Their secrets are gone. */
  retired: string[];
}

export const didsOf = ({ did, retired }: Keys): string[] => [did, ...retired];

export function readKeys(file: string): Keys {
  const text = readFileSync(file, "utf8");
  const retired = [...text.matchAll(/^\W*Retired:\s*(did:key:\w+)/gim)].map(
    (match) => match[1] ?? "",
  );
  try {
    const secret = createPrivateKey(text.slice(text.indexOf("-----BEGIN")));
    if (secret.asymmetricKeyType === "ed25519") return { did: didOf(secret), secret, retired };
  } catch {
    // OpenSSL's own words for it help no one.
  }
  throw new Error("it is not an Ed25519 private key in PEM, without a passphrase");
}

/** Written aside and flushed first, so that no reader and no crash ever sees half a key. */
function writeNewKey(file: string, retired: string[], place: (aside: string) => void): void {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const aside = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const text = retired.map((did) => `Retired: ${did}\n`).join("") + pem.toString();
  writeFileSync(aside, text, { mode: 0o600, flag: "wx", flush: true });
  try {
    place(aside);
  } finally {
    rmSync(aside, { force: true });
  }
}

/** For a ledger that is not kept. */
export function throwawayKeys(): Keys {
  const secret = generateKeyPairSync("ed25519").privateKey;
  return { did: didOf(secret), secret, retired: [] };
}

export function readOrMakeKeys(file: string): Keys {
  if (existsSync(file)) return readKeys(file);
  try {
    // A link fails if the name is taken, so two first starts end up with one key.
    writeNewKey(file, [], (aside) => linkSync(aside, file));
  } catch (error) {
    if (!existsSync(file)) throw error;
  }
  return readKeys(file);
}

export function rotateKeys(file: string): Keys {
  writeNewKey(file, didsOf(readOrMakeKeys(file)), (aside) => renameSync(aside, file));
  return readKeys(file);
}

/** The keys as they are now, so that a rotation needs no restart. A file that goes bad changes nothing. */
export function watchKeys(file: string): () => Keys {
  let keys = readOrMakeKeys(file);
  let seen = "";
  return () => {
    try {
      const { ino, mtimeMs, size } = statSync(file);
      const version = [ino, mtimeMs, size].join();
      if (version !== seen) keys = readKeys(file);
      seen = version;
    } catch {
      // A paid reply must still be committed, and the last key is as good as it was.
    }
    return keys;
  };
}
