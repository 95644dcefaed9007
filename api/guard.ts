// Every route needs a role unless it says that it is public, so a new one cannot be left open.
import rateLimit from "@fastify/rate-limit";
import type { FastifyRequest } from "fastify";
import { Refusal } from "../core/base/refusal.ts";
import { roleSchema, type KeyHolder, type Role } from "../core/contract/roles.ts";
import { ANYONE, Authenticator, isLoopback } from "./access.ts";
import type { App } from "./context.ts";

const DEFAULT_RATE_LIMIT = 1200;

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

export async function guard(app: App, authenticator: Authenticator): Promise<void> {
  const { rateLimit: given } = authenticator.settings;
  await app.register(rateLimit, { global: false });
  const count = app.createRateLimit({
    max: given || DEFAULT_RATE_LIMIT,
    timeWindow: 60_000,
    keyGenerator: ({ caller, ip }) => (caller ? `key ${caller.name}` : ip),
  });

  app.addHook("onRequest", async (request, reply) => {
    const foreign = foreignHeader(request);
    if (foreign && !(await authenticator.hasKeys())) {
      throw new Refusal(
        "forbidden",
        `The ${foreign} is foreign, and a service with no API keys answers only its own machine. Make a key with \`council keys add\`.`,
      );
    }
    const { roles = [/^(GET|HEAD)$/.test(request.method) ? "read" : "run"] } =
      request.routeOptions.config;
    if (roles === "public") return;

    const caller = await authenticator.callerOf(request);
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
