// The one door. Every route needs a role unless it says that it is public, and gets the ledger of one of its caller's workspaces
// and no other. So a new one cannot be left open.
import rateLimit from "@fastify/rate-limit";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Refusal } from "../../core/base/refusal.ts";
import {
  ANONYMOUS,
  roleSchema,
  type Caller,
  type Member,
  type Role,
} from "../../core/contract/roles.ts";
import { DEFAULT_WORKSPACE } from "../../core/record/council.ts";
import { personOf } from "../../core/record/people.ts";
import { noSuchCouncil } from "../../ledger/reader.ts";
import type { App, Assembly, Service } from "../context.ts";
import { isLoopback } from "./loopback.ts";

const DEFAULT_RATE_LIMIT = 1200;

export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";

export const keyOfMember = ({ name, identity }: Member): string =>
  personOf({ actor: name, identity });

export function requireRole(
  { name, identity, roles, workspace }: Caller,
  anyOf: Role[],
  doing = "do this",
): void {
  if (anyOf.some((role) => role === "read" || roles.includes(role))) return;
  const where = workspace === DEFAULT_WORKSPACE ? "" : ` in ${workspace}`;
  throw new Refusal(
    "forbidden",
    `It takes the role ${anyOf.join(" or ")} to ${doing}, and ${identity ? "" : "the key "}${name} has ${roles.join(" and ")}${where}.`,
    { needed_role: anyOf[0] },
  );
}

/** A caller may give up roles for one request, as one that acts for an agent does. */
function narrowed(held: Role[], header: string | string[] | undefined): Role[] {
  if (header === undefined) return held;
  const kept = roleSchema.array().safeParse(String(header).split(/ *, */)).data;
  if (!kept)
    throw new Refusal("malformed", "Council-Roles must list some of read, run and approve.");
  const roles = held.filter((role) => kept.includes(role));
  return roles.length > 0 ? roles : ["read"];
}

/** Any web page can have a browser call loopback, or point a name of its own at it. */
function foreignHeader({ headers: { host = "", origin } }: FastifyRequest): string | null {
  if (!isLoopback(host.replace(/:\d*$/, ""))) return "Host";
  return origin === undefined || origin.toLowerCase() === `http://${host.toLowerCase()}`
    ? null
    : "Origin";
}

/** In a header; or in the address, for a client that can set none. From here on it is in the header alone. */
function takeNamedWorkspace({ headers, query }: FastifyRequest): string | undefined {
  const fields = query as Record<string, string | undefined>;
  const named = fields.workspace ?? headers["council-workspace"];
  delete fields.workspace;
  return named ? (headers["council-workspace"] = String(named)) : undefined;
}

/** For a request that is not about one of the caller's councils. One that `mustChoose` is not guessed at. */
function workspaceFor(
  { name, grants }: Member,
  named: string | undefined,
  mustChoose: boolean,
): string {
  const own = [...grants.keys()];
  if (named !== undefined && !grants.has(named))
    throw new Refusal(
      "not_found",
      `You are in no workspace of that name. Yours are: ${own.join(", ")}.`,
    );
  if (named === undefined && mustChoose && own.length > 1 && name !== ANONYMOUS)
    throw new Refusal(
      "malformed",
      `You are in several workspaces: ${own.join(", ")}. Name one in the header Council-Workspace, or in COUNCIL_WORKSPACE.`,
    );
  return named ?? (grants.has(DEFAULT_WORKSPACE) ? DEFAULT_WORKSPACE : (own[0] ?? ""));
}

export async function guard(
  app: App,
  service: Service,
  { ledger, workspaceNamed }: Assembly,
): Promise<void> {
  const { authenticator } = service;
  const { rateLimit: given, oidc } = authenticator.settings;
  await app.register(rateLimit, { global: false });
  const members = new WeakMap<FastifyRequest, Member>();
  const counter = app.createRateLimit({
    max: given || DEFAULT_RATE_LIMIT,
    timeWindow: 60_000,
    keyGenerator(request) {
      const member = members.get(request);
      return member ? `key ${keyOfMember(member)}` : request.ip;
    },
  });

  async function count(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const counted =
      (given ?? members.get(request)?.name !== ANONYMOUS) ? await counter(request) : null;
    if (!counted || counted.isAllowed || !counted.isExceeded) return;
    void reply.header("retry-after", counted.ttlInSeconds);
    throw new Refusal(
      "rate_limited",
      `That is over the limit of ${counted.max} requests a minute. Try again in ${counted.ttlInSeconds} s.`,
    );
  }

  async function memberOf(request: FastifyRequest, reply: FastifyReply): Promise<Member> {
    const member = await authenticator.memberOf(request).catch(async (error: unknown) => {
      await count(request, reply);
      if (!(error instanceof Refusal) || error.kind !== "unauthenticated") throw error;
      const path = request.routeOptions.url === "/mcp" ? "/mcp" : "";
      const metadata = oidc ? `, resource_metadata="${oidc.site}${RESOURCE_METADATA}${path}"` : "";
      void reply.header("www-authenticate", `Bearer realm="council"${metadata}`);
      throw oidc ? new Refusal(error.kind, error.message, { sign_in: true }) : error;
    });
    members.set(request, member);
    await count(request, reply);
    return member;
  }

  app.addHook("onRequest", async (request, reply) => {
    const foreign = foreignHeader(request);
    if (foreign && !(await authenticator.hasKeys())) {
      throw new Refusal(
        "forbidden",
        `The ${foreign} is foreign, and a service with no API keys answers only its own machine. Make a key with \`council keys add\`.`,
      );
    }
    const { roles = [/^(GET|HEAD)$/.test(request.method) ? "read" : "run"], isCounted } =
      request.routeOptions.config;
    if (roles === "public") return isCounted ? count(request, reply) : undefined;

    const [member, named] = [await memberOf(request, reply), takeNamedWorkspace(request)];
    if (request.is404) return;
    const { id } = request.params as { id?: string };
    const home = id === undefined ? null : await ledger.homeOf(id);
    const isMember = home !== null && member.grants.has(home);
    const workspace = isMember
      ? home
      : workspaceFor(member, named, id === undefined && !roles.includes("read"));
    request.caller = {
      ...member,
      workspace,
      roles: narrowed(member.grants.get(workspace) ?? [], request.headers["council-roles"]),
    };
    requireRole(request.caller, roles);
    if (id !== undefined && !isMember) throw noSuchCouncil();
    request.context = {
      ...service,
      ...workspaceNamed(workspace),
      ledger: ledger.within(workspace),
    };
  });
}
