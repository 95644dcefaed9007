// The company's OpenID Connect provider: signing a person in, and checking its access tokens.
import * as client from "openid-client";
import { Refusal } from "../../core/base/refusal.ts";
import { clip, oneLine, printable } from "../../core/base/text.ts";
import type { Grants } from "../../core/contract/roles.ts";
import type { Person } from "../../ledger/sessions.ts";
import { Tokens, type Claims } from "./tokens.ts";

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  /** The variable that should hold it, if that is not set. Only an API process needs it. */
  lacksSecret?: string;
  /** Where people reach this service. */
  site: string;
  /** An access token must be for one of these. */
  audiences: string[];
  scopes: string[];
  groupsClaim: string;
  groups: Map<string, Grants>;
  sessionSeconds: number;
}

/** What a browser must bring back from the provider's page. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

const TIMEOUT_SECONDS = 10;

const CAUSES: Record<string, string> = {
  invalid_grant:
    "The provider refused the code: it has been used already, or has expired. Sign in again.",
  expired_token: "The code expired before it was entered. Sign in again.",
  access_denied: "The sign-in was declined at the provider.",
};

function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { error: code, error_description, message, cause } = error as client.ResponseBodyError;
  if (typeof code === "string")
    return new Refusal(
      "unauthenticated",
      CAUSES[code] ?? `The provider refused: ${clip(`${code}. ${error_description ?? ""}`, 300)}`,
      { provider_error: code },
    );
  const why = cause instanceof Error ? cause.message : message;
  return new Refusal(
    "unavailable",
    `The sign-in provider does not answer as it should: ${clip(why, 200)}. Sessions and API keys still work.`,
  );
}

const refuse = (error: unknown): Promise<never> => Promise.reject(refusalFor(error));

export class Provider {
  readonly #settings: OidcSettings;
  #found: Promise<[client.Configuration, Tokens]> | undefined;

  constructor(settings: OidcSettings) {
    this.#settings = settings;
  }

  async #discover(): Promise<[client.Configuration, Tokens]> {
    const { issuer, clientId, clientSecret } = this.#settings;
    // The settings allow plain HTTP on loopback alone.
    const execute = issuer.startsWith("http:") ? [client.allowInsecureRequests] : [];
    const options = { execute, timeout: TIMEOUT_SECONDS };
    const config = await client.discovery(
      new URL(issuer),
      clientId,
      clientSecret,
      undefined,
      options,
    );
    const { issuer: named, jwks_uri = "" } = config.serverMetadata();
    if (named !== issuer)
      throw new Error(`it calls itself ${named}, and oidc.issuer must be just that`);
    return [config, new Tokens(issuer, new URL(jwks_uri))];
  }

  /** Asked when it is first needed, so the service starts while the provider is away. */
  #discovered(): Promise<[client.Configuration, Tokens]> {
    return (this.#found ??= this.#discover().catch((error: unknown) => {
      this.#found = undefined;
      return refuse(error);
    }));
  }

  /** The name always has a part in parentheses, so that it cannot pass for a key's. */
  #personIn(claims: Claims): Person {
    const { issuer, groupsClaim } = this.#settings;
    const [name, handle] = [claims.name, claims.email ?? claims.preferred_username].map((said) =>
      typeof said === "string" && said.trim()
        ? clip(printable(oneLine(said)).replace(/[[\]()]/g, ""), 100)
        : undefined,
    );
    const groups =
      claims[groupsClaim] ??
      groupsClaim
        .split(".")
        .reduce<unknown>((from, step) => (from as Claims | undefined)?.[step], claims);
    return {
      name: `${name ?? handle ?? claims.sub.replace(/[[\]]/g, "")} (${(name && handle) ?? new URL(issuer).host.replace(/[[\]]/g, "")})`,
      identity: { issuer, subject: claims.sub },
      groups: [groups].flat().filter((one) => typeof one === "string"),
    };
  }

  async holderOf(accessToken: string): Promise<Person> {
    const [, tokens] = await this.#discovered();
    return this.#personIn(
      await tokens.verified(accessToken, this.#settings.audiences).catch(refuse),
    );
  }

  /** Some providers put a person's name and groups in the ID token, and others give them only when they are asked. */
  async #signedIn({ id_token = "", access_token }: client.TokenEndpointResponse): Promise<Person> {
    const [config, tokens] = await this.#discovered();
    const claims = await tokens.verified(id_token, [this.#settings.clientId]);
    const isWhole = this.#personIn(claims).groups.length > 0 && claims.name !== undefined;
    const more =
      isWhole || !config.serverMetadata().userinfo_endpoint
        ? {}
        : await client.fetchUserInfo(config, access_token, claims.sub);
    return this.#personIn({ ...more, ...claims });
  }

  get #callback(): string {
    return `${this.#settings.site}/auth/callback`;
  }

  /** The provider's page, for the authorization code flow. */
  async begin(): Promise<[page: URL, Checks]> {
    const [config] = await this.#discovered();
    const checks = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const page = client.buildAuthorizationUrl(config, {
      redirect_uri: this.#callback,
      scope: this.#settings.scopes.join(" "),
      state: checks.state,
      nonce: checks.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
      code_challenge_method: "S256",
    });
    return [page, checks];
  }

  /** `search` is that of the address at which the browser came back. */
  async finish(search: string, { state, nonce, verifier }: Checks): Promise<Person> {
    const [config] = await this.#discovered();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    return client
      .authorizationCodeGrant(config, new URL(this.#callback + search), checks)
      .then((answer) => this.#signedIn(answer))
      .catch(refuse);
  }

  async beginOnDevice(): Promise<client.DeviceAuthorizationResponse> {
    const [config] = await this.#discovered();
    if (!config.serverMetadata().device_authorization_endpoint)
      throw new Refusal(
        "not_allowed",
        "The provider does not offer the device flow. Use an API key on the command line.",
      );
    return client
      .initiateDeviceAuthorization(config, { scope: this.#settings.scopes.join(" ") })
      .catch(refuse);
  }

  /** Until the person has signed in, it is refused with a `provider_error` of authorization_pending or slow_down. */
  async finishOnDevice(device_code: string): Promise<Person> {
    const [config] = await this.#discovered();
    return client
      .genericGrantRequest(config, "urn:ietf:params:oauth:grant-type:device_code", { device_code })
      .then((answer) => this.#signedIn(answer))
      .catch(refuse);
  }
}
