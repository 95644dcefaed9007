// Checks a provider's JWTs against its published keys, which it may replace at any moment.
import { setTimeout as sleep } from "node:timers/promises";
import { createRemoteJWKSet, decodeJwt, errors, jwtVerify, type JWTPayload } from "jose";
import { Refusal } from "../../core/base/refusal.ts";
import { clip } from "../../core/base/text.ts";

export type Claims = JWTPayload & { sub: string };

// prettier-ignore
const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"];

/** How soon a key that is withdrawn stops working, and how often an unknown one has the keys fetched again. */
const [FRESH_MS, COOLDOWN_MS] = [60_000, 1000];

function causeOf(error: errors.JOSEError, audiences: string[]): string | null {
  if (error instanceof errors.JWTExpired) return "has expired";
  if (error instanceof errors.JWTClaimValidationFailed)
    return error.claim === "aud"
      ? `is for another audience than ${audiences.join(" or ")}`
      : `has a wrong or missing ${error.claim} claim`;
  if (error instanceof errors.JOSEAlgNotAllowed)
    return "is unsigned, or not signed with a public key";
  if (error instanceof errors.JWTInvalid || error instanceof errors.JWSInvalid)
    return "is no well-formed JWT";
  const isForged = [
    errors.JWKSNoMatchingKey,
    errors.JWKSMultipleMatchingKeys,
    errors.JWSSignatureVerificationFailed,
  ].some((kind) => error instanceof kind);
  return isForged ? "is not signed by a current key of the provider" : null;
}

const refused = (cause: string): Refusal => new Refusal("unauthenticated", `That token ${cause}.`);

export class Tokens {
  readonly #issuer: string;
  readonly #keys: ReturnType<typeof createRemoteJWKSet>;
  #askedAt = 0;

  constructor(issuer: string, keys: URL) {
    this.#issuer = issuer;
    this.#keys = createRemoteJWKSet(keys, { cacheMaxAge: Infinity, cooldownDuration: COOLDOWN_MS });
  }

  async #verify(token: string, audience: string[]): Promise<Claims> {
    const { iss } = decodeJwt(token);
    if (iss !== this.#issuer)
      throw refused(`is from another issuer, ${clip(String(iss), 100)}, than ${this.#issuer}`);
    if (Date.now() - this.#askedAt > FRESH_MS) {
      this.#askedAt = Date.now();
      // While the provider is away, the keys that it last published stand.
      await this.#keys.reload().catch(() => undefined);
    }
    const options = {
      issuer: iss,
      audience,
      algorithms: ALGORITHMS,
      requiredClaims: ["exp", "sub"],
      clockTolerance: 30,
    };
    const verify = () => jwtVerify(token, this.#keys, options);
    const { payload } = await verify().catch(async (error: unknown) => {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      // Its key may be newer than the last fetch.
      return sleep(COOLDOWN_MS).then(verify);
    });
    if (typeof payload.sub !== "string" || !payload.sub) throw refused("names no subject");
    return payload as Claims;
  }

  verified(token: string, audiences: string[]): Promise<Claims> {
    return this.#verify(token, audiences).catch((error: unknown) => {
      const cause = error instanceof errors.JOSEError && causeOf(error, audiences);
      throw cause ? refused(cause) : error;
    });
  }
}
