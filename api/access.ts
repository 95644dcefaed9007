// Who is calling.
import { BlockList, isIP } from "node:net";
import type { FastifyRequest } from "fastify";
import { ANONYMOUS, roleSchema, type KeyHolder } from "../core/contract/roles.ts";
import { hashOfKey } from "../ledger/api-keys.ts";
import type { Ledger } from "../ledger/ledger.ts";

export interface AccessSettings {
  /** Those of the config file, by their hashes. */
  keys: Map<string, KeyHolder>;
  /** Requests a minute for each caller; 0 for any number. Null is the default, which holds only where there are keys. */
  rateLimit: number | null;
  forbidSelfApproval: boolean;
}

/** Whoever reaches a service that has no keys. */
export const ANYONE: KeyHolder = { name: ANONYMOUS, roles: roleSchema.options };

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(address);
  return family
    ? LOOPBACK.check(address, family === 4 ? "ipv4" : "ipv6")
    : /^localhost\.?$/i.test(host);
}

export class Authenticator {
  readonly settings: AccessSettings;
  readonly #ledger: Ledger;
  #hasKeys: boolean;

  constructor(settings: AccessSettings, ledger: Ledger) {
    this.settings = settings;
    this.#ledger = ledger;
    this.#hasKeys = settings.keys.size > 0;
  }

  /** The first key makes keys required at once, in every process, and they stay so. */
  async hasKeys(): Promise<boolean> {
    if (!this.#hasKeys && (await this.#ledger.apiKeys.wereEverMade())) this.#hasKeys = true;
    return this.#hasKeys;
  }

  async callerOf({ headers }: FastifyRequest): Promise<KeyHolder | null> {
    if (!(await this.hasKeys())) return ANYONE;
    const secret = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    if (!secret) return null;
    const hash = hashOfKey(secret);
    return this.settings.keys.get(hash) ?? this.#ledger.apiKeys.holderOf(hash);
  }
}
