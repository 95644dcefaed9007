// The door. Every route needs a role unless it says that it is public, so a new one cannot be left open.
import { BlockList, isIP } from "node:net";
import rateLimit from "@fastify/rate-limit";
import type { FastifyRequest } from "fastify";
import { ANONYMOUS, roleSchema, type KeyHolder, type Role } from "../core/access.ts";
import { Refusal } from "../core/refusal.ts";
import { hashOfKey } from "../ledger/api-keys.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { App } from "./context.ts";

export interface AccessSettings {
  /** Those of the config file, by their hashes. */
  keys: Map<string, KeyHolder>;
  /** Requests a minute for each caller; 0 for any number. Null is the default, which holds only where there are keys. */
  rateLimit: number | null;
  forbidSelfApproval: boolean;
}

const DEFAULT_RATE_LIMIT = 1200;

/** Whoever reaches a service that has no keys. */
const ANYONE: KeyHolder = { name: ANONYMOUS, roles: roleSchema.options };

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

export class Door {
  readonly settings: AccessSettings;
  readonly #ledger: Ledger;
  #hasKeys: boolean;

  constructor(settings: AccessSettings, ledger: Ledger) {
    this.settings = settings;
    this.#ledger = ledger;
    this.#hasKeys = settings.keys.size > 0;
  }

  /** The first key shuts the door at once, in every process, and it stays shut. */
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

export function requireRole({ name, roles }: KeyHolder, anyOf: Role[], doing = "do this"): void {
  if (anyOf.some((role) => role === "read" || roles.includes(role))) return;
  throw new Refusal(
    "forbidden",
    `It takes the role ${anyOf.join(" or ")} to ${doing}, and the key ${name} has ${roles.join(" and ")}.`,
    { needed_role: anyOf[0] },
  );
}

/** A caller may give up roles for one request, as one that acts for an agent does. */
function narrowed(caller: KeyHolder, header: string | string[] | undefined): KeyHolder {
  if (header === undefined) return caller;
  const kept = roleSchema.array().safeParse(String(header).split(/ *, */)).data;
  if (!kept)
    throw new Refusal("malformed", "Council-Roles must list some of read, run and approve.");
  const roles = caller.roles.filter((role) => kept.includes(role));
  return { name: caller.name, roles: roles.length > 0 ? roles : ["read"] };
}

/** Any web page can have a browser call loopback, or point a name of its own at it. */
function foreignHeader({ headers: { host = "", origin } }: FastifyRequest): string | null {
  if (!isLoopback(host.replace(/:\d*$/, ""))) return "Host";
  return origin === undefined || origin.toLowerCase() === `http://${host.toLowerCase()}`
    ? null
    : "Origin";
}

export async function guard(app: App, door: Door): Promise<void> {
  const { rateLimit: given } = door.settings;
  await app.register(rateLimit, { global: false });
  const count = app.createRateLimit({
    max: given || DEFAULT_RATE_LIMIT,
    timeWindow: 60_000,
    keyGenerator: ({ caller, ip }) => (caller ? `key ${caller.name}` : ip),
  });

  app.addHook("onRequest", async (request, reply) => {
    const foreign = foreignHeader(request);
    if (foreign && !(await door.hasKeys())) {
      throw new Refusal(
        "forbidden",
        `The ${foreign} is foreign, and a service with no API keys answers only its own machine. Make a key with \`council keys add\`.`,
      );
    }
    const { roles = [/^(GET|HEAD)$/.test(request.method) ? "read" : "run"] } =
      request.routeOptions.config;
    if (roles === "public") return;

    const caller = await door.callerOf(request);
    if (caller) request.caller = caller;
    const counted = (given ?? caller !== ANYONE) ? await count(request) : null;
    if (counted && !counted.isAllowed && counted.isExceeded) {
      void reply.header("retry-after", counted.ttlInSeconds);
      throw new Refusal(
        "rate_limited",
        `That is over the limit of ${counted.max} requests a minute. Try again in ${counted.ttlInSeconds} s.`,
      );
    }
    if (!caller) {
      void reply.header("www-authenticate", 'Bearer realm="council"');
      const why = request.headers.authorization
        ? "That API key is unknown or revoked."
        : "This service needs an API key.";
      throw new Refusal(
        "unauthenticated",
        `${why} Send one as Authorization: Bearer KEY, or set COUNCIL_API_KEY.`,
      );
    }
    request.caller = narrowed(caller, request.headers["council-roles"]);
    if (!request.is404) requireRole(request.caller, roles);
  });
}
