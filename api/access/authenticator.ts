// Who is calling: an API key, a person's session, or the provider's access token.
import type { FastifyRequest } from "fastify";
import { Refusal } from "../../core/base/refusal.ts";
import { ANONYMOUS, roleSchema, type Grants, type Member } from "../../core/contract/roles.ts";
import { hashOfKey } from "../../ledger/api-keys.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { SESSION_PREFIX, type Person } from "../../ledger/sessions.ts";
import { cookieIn, requireOwnPage, SESSION_COOKIE } from "./cookies.ts";
import type { OidcSettings, Provider } from "./provider.ts";

export interface AccessSettings {
  /** Those of the config file, by their hashes. */
  keys: Map<string, Member>;
  /** The default one, and those of the config file. */
  workspaces: string[];
  oidc: OidcSettings | null;
  /** Requests a minute for each caller; 0 for any number. Null is the default, which holds only where there are keys. */
  rateLimit: number | null;
  forbidSelfApproval: boolean;
}

export const bearerOf = ({ headers }: FastifyRequest): string | undefined =>
  /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];

const isJwt = (secret: string): boolean => /^[\w-]+\.[\w-]+\.[\w-]*$/.test(secret);

const SEND_A_KEY = "Send one as Authorization: Bearer KEY, or set COUNCIL_API_KEY.";

export class Authenticator {
  readonly settings: AccessSettings;
  readonly sessions: Ledger["sessions"];
  readonly #keys: Ledger["apiKeys"];
  #hasKeys: boolean;
  #provider: Promise<Provider> | undefined;

  constructor(settings: AccessSettings, { apiKeys, sessions }: Ledger) {
    this.settings = settings;
    this.sessions = sessions;
    this.#keys = apiKeys;
    this.#hasKeys = settings.keys.size > 0 || settings.oidc !== null;
  }

  /** Whether callers must say who they are. The first key makes it so at once, in every process, and for good. */
  async hasKeys(): Promise<boolean> {
    if (!this.#hasKeys && (await this.#keys.wereEverMade())) this.#hasKeys = true;
    return this.#hasKeys;
  }

  /** Most services have none, and need not load its libraries. */
  provider(oidc: OidcSettings): Promise<Provider> {
    return (this.#provider ??= import("./provider.ts").then(({ Provider }) => new Provider(oidc)));
  }

  /** Groups are mapped at each request, so a change to the config file holds for sessions too. */
  memberFor({ name, identity, groups }: Person): Member {
    const { oidc } = this.settings;
    const grants: Grants = new Map();
    for (const [group, own] of identity.issuer === oidc?.issuer ? oidc.groups : []) {
      if (!groups.includes(group)) continue;
      for (const [workspace, roles] of own)
        grants.set(workspace, [...new Set([...(grants.get(workspace) ?? []), ...roles])]);
    }
    if (grants.size > 0) return { name, identity, grants };
    const told =
      groups.length > 0
        ? `the groups ${groups.slice(0, 20).join(", ")}`
        : `no group in the claim ${oidc?.groupsClaim}`;
    throw new Refusal(
      "forbidden",
      `${name} is in no workspace. The provider names ${told}, and the operator maps groups under oidc.groups.`,
      { sign_in: true },
    );
  }

  async #inSession(secret: string): Promise<Member> {
    const person = await this.sessions.personIn(secret, Date.now());
    if (person) return this.memberFor(person);
    throw new Refusal(
      "unauthenticated",
      "The session has ended. Sign in again, or run `council login`.",
    );
  }

  /** It throws why the caller is not known. */
  async memberOf(request: FastifyRequest): Promise<Member> {
    const { keys, oidc, workspaces } = this.settings;
    if (!(await this.hasKeys()))
      return {
        name: ANONYMOUS,
        grants: new Map(workspaces.map((name) => [name, roleSchema.options])),
      };
    const secret = bearerOf(request);
    const cookie = oidc && !request.headers.authorization && cookieIn(request, SESSION_COOKIE);
    if (cookie) {
      requireOwnPage(request, oidc.site);
      return this.#inSession(cookie);
    }
    if (secret) {
      if (oidc && secret.startsWith(SESSION_PREFIX)) return this.#inSession(secret);
      const hash = hashOfKey(secret);
      const holder = keys.get(hash) ?? (await this.#keys.holderOf(hash));
      if (holder) return holder;
      if (oidc && isJwt(secret))
        return this.memberFor(await (await this.provider(oidc)).holderOf(secret));
    }
    const why = request.headers.authorization
      ? `That API key is unknown or revoked${oidc ? ", and is no JWT of the provider's" : ""}.`
      : `This service needs ${oidc ? "you to sign in, as with `council login`, or else " : ""}an API key.`;
    throw new Refusal("unauthenticated", `${why} ${SEND_A_KEY}`);
  }
}
