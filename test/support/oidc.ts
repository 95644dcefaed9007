// A real OpenID provider on loopback. Its pages are ours, since its own load fonts from elsewhere.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";
import { afterAll } from "vitest";

export const SECRET = "a secret of the test's client";

/** Two of them have one name. */
export const PEOPLE = {
  "u-1": { name: "Dana Lee", email: "dana@example.com", groups: ["lawyers", "staff"] },
  "u-2": { name: "Dana Lee", email: "dana@example.com", groups: ["lawyers"] },
  "u-3": { name: "Guest", groups: ["visitors"] },
};

export const GROUPS = { lawyers: { legal: ["run", "approve"] }, staff: { default: ["read"] } };

async function newKey() {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  return { privateKey, jwk: { ...(await exportJWK(privateKey)), kid: randomUUID() } };
}

const page = (context, body) =>
  void (context.body = `<!doctype html><title>Provider</title>${body}`);
const withButton = (context, form, id) =>
  page(context, `${form}<button form="${id}">Confirm</button>`);

const configuration = (site, key) => ({
  jwks: { keys: [key.jwk] },
  cookies: { keys: ["test"] },
  clients: [
    {
      client_id: "council",
      client_secret: SECRET,
      token_endpoint_auth_method: "client_secret_post",
      redirect_uris: [`${site}/auth/callback`],
      grant_types: [
        "authorization_code",
        "client_credentials",
        "urn:ietf:params:oauth:grant-type:device_code",
      ],
    },
  ],
  pkce: { required: () => true },
  claims: { profile: ["name", "groups"], email: ["email"] },
  ttl: Object.fromEntries(
    [
      "AccessToken",
      "ClientCredentials",
      "DeviceCode",
      "Grant",
      "IdToken",
      "Interaction",
      "Session",
    ].map((kind) => [kind, 600]),
  ),
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...PEOPLE[sub] }) }),
  extraTokenClaims: () => ({ groups: ["lawyers"] }),
  renderError: (context, { error }) => page(context, error),
  features: {
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: () => ({ scope: "", accessTokenFormat: "jwt" }),
    },
    deviceFlow: {
      enabled: true,
      userCodeInputSource: (context, form) => withButton(context, form, "op.deviceInputForm"),
      userCodeConfirmSource: (context, form) => withButton(context, form, "op.deviceConfirmForm"),
      successSource: (context) => page(context, "The device is signed in."),
    },
  },
});

export async function useProvider(site) {
  let [key, provider, isDown] = [await newKey(), null, false];
  async function interact(request, response) {
    if (request.method === "GET")
      return response
        .setHeader("content-type", "text/html")
        .end(
          '<form method="post"><input name="who" aria-label="Who"><button>Go on</button></form>',
        );
    const accountId = new URLSearchParams(await text(request)).get("who");
    const grant = new provider.Grant({ accountId, clientId: "council" });
    grant.addOIDCScope("openid profile email");
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
  const server = createServer((request, response) => {
    if (isDown) request.socket.destroy();
    else
      void (request.url.startsWith("/interaction/") ? interact : provider.callback())(
        request,
        response,
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  provider = new Provider(issuer, configuration(site, key));

  return {
    issuer,
    setDown: (down) => void (isDown = down),
    async rotate() {
      key = await newKey();
      provider = new Provider(issuer, configuration(site, key));
    },
    /** One that the provider itself issues. */
    async accessToken(resource) {
      const body = new URLSearchParams({
        grant_type: "client_credentials",
        client_id: "council",
        client_secret: SECRET,
        resource,
      });
      return (await (await fetch(`${issuer}/token`, { method: "POST", body })).json()).access_token;
    },
    /** A token with its key and any claims. */
    signed: (sub, claims) =>
      new SignJWT({
        iss: issuer,
        aud: site,
        exp: Date.now() / 1000 + 600,
        sub,
        ...PEOPLE[sub],
        ...claims,
      })
        .setProtectedHeader({ alg: "RS256", kid: key.jwk.kid })
        .sign(key.privateKey),
  };
}
