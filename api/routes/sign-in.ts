// Signing in through the company's provider, from a browser or a terminal. These routes are there only with `oidc`.
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { Refusal } from "../../core/base/refusal.ts";
import { isoTime } from "../../core/base/text.ts";
import type { DeviceCode, DeviceSession } from "../../core/contract/roles.ts";
import { line } from "../../core/wording/document.ts";
import { toHtml } from "../../core/wording/html.ts";
import type { Person } from "../../ledger/sessions.ts";
import { bearerOf } from "../access/authenticator.ts";
import { cookieIn, requireOwnPage, SESSION_COOKIE, setCookie } from "../access/cookies.ts";
import { RESOURCE_METADATA } from "../access/guard.ts";
import type { Checks } from "../access/provider.ts";
import type { App, Service } from "../context.ts";
import { STATUS } from "../problems.ts";

const config = { roles: "public", isCounted: true } as const;

/** How long a person may take at the provider's page. */
const SIGN_IN_SECONDS = 900;

/** One for each sign-in that is under way, so that two tabs do not spoil each other's. */
const cookieFor = (state: string): string =>
  `council_sign_in_${state.replace(/\W/g, "").slice(0, 12)}`;

/** Only a page of this service, so that no link can use it to send a person elsewhere. */
const pageSchema = z
  .string()
  .regex(/^\/[\x21-\x7e]{0,500}$/)
  .catch("/");

export function signInRoutes(app: App, { authenticator }: Service): void {
  const { oidc } = authenticator.settings;
  if (!oidc) return;
  const { site, sessionSeconds } = oidc;
  const provider = () => authenticator.provider(oidc);

  async function begin(person: Person): Promise<DeviceSession> {
    const { name } = authenticator.memberFor(person);
    const [now, expires] = [Date.now(), Date.now() + sessionSeconds * 1000];
    return {
      name,
      token: await authenticator.sessions.begin(person, now, expires),
      expires_at: isoTime(expires),
    };
  }

  /** A person in a browser gets a page in place of a problem. */
  async function redirecting(
    reply: FastifyReply,
    to: () => Promise<string>,
  ): Promise<FastifyReply> {
    void reply.headers({ "cache-control": "no-store", "referrer-policy": "no-referrer" });
    try {
      return await reply.redirect(await to(), 303);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const page = toHtml([
        { type: "title", text: "You are not signed in" },
        line(null, error.message),
        { type: "line", label: null, text: "Back to Council", href: `${site}/` },
      ]);
      return reply.code(STATUS[error.kind]).type("text/html; charset=utf-8").send(page);
    }
  }

  app.get(
    "/auth/sign-in",
    { config, schema: { hide: true, querystring: z.object({ to: pageSchema }) } },
    ({ query }, reply) =>
      redirecting(reply, async () => {
        const [page, checks] = await (await provider()).begin();
        const kept = new URLSearchParams({ ...checks, to: query.to }).toString();
        setCookie(reply, site, cookieFor(checks.state), kept, SIGN_IN_SECONDS);
        return page.href;
      }),
  );

  app.get("/auth/callback", { config, schema: { hide: true } }, (request, reply) =>
    redirecting(reply, async () => {
      const { search, searchParams } = new URL(request.url, site);
      const state = searchParams.get("state") ?? "";
      const kept = Object.fromEntries(new URLSearchParams(cookieIn(request, cookieFor(state))));
      if (!state || kept.state !== state)
        throw new Refusal(
          "unauthenticated",
          "This sign-in has been used already, took too long, or began in another browser. Sign in again.",
        );
      setCookie(reply, site, cookieFor(state));
      const { token } = await begin(
        await (await provider()).finish(search, kept as unknown as Checks),
      );
      await authenticator.sessions.end(cookieIn(request, SESSION_COOKIE) ?? "");
      setCookie(reply, site, SESSION_COOKIE, token, sessionSeconds);
      return site + pageSchema.parse(kept.to);
    }),
  );

  app.post("/auth/sign-out", { config, schema: { hide: true } }, async (request, reply) => {
    const bearer = bearerOf(request);
    if (!bearer) requireOwnPage(request, site);
    await authenticator.sessions.end(bearer ?? cookieIn(request, SESSION_COOKIE) ?? "");
    if (!bearer) setCookie(reply, site, SESSION_COOKIE);
    return {};
  });

  // The device flow goes by way of the service, so a terminal needs no client secret and keeps none of the provider's tokens.
  app.post("/auth/device", { config, schema: { hide: true } }, async (): Promise<DeviceCode> => {
    const {
      device_code,
      user_code,
      verification_uri,
      verification_uri_complete,
      expires_in,
      interval = 5,
    } = await (await provider()).beginOnDevice();
    return {
      device_code,
      user_code,
      url: verification_uri_complete ?? verification_uri,
      expires_in,
      interval,
    };
  });

  app.post(
    "/auth/device/session",
    { config, schema: { hide: true, body: z.strictObject({ device_code: z.string().max(2000) }) } },
    async ({ body }) => begin(await (await provider()).finishOnDevice(body.device_code)),
  );

  // RFC 9728, as MCP's authorization asks.
  for (const path of ["", "/mcp"]) {
    app.get(RESOURCE_METADATA + path, { config, schema: { hide: true } }, () => ({
      resource: site + path,
      resource_name: "Council",
      authorization_servers: [oidc.issuer],
      scopes_supported: oidc.scopes,
      bearer_methods_supported: ["header"],
    }));
  }
}
