// The cookies of a person's browser, which no script can read and no other site can use.
import { parse, serialize } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Refusal } from "../../core/base/refusal.ts";

export const SESSION_COOKIE = "council_session";

export const cookieIn = ({ headers }: FastifyRequest, name: string): string | undefined =>
  parse(headers.cookie ?? "")[name];

/** With no seconds, it removes the cookie. Lax, since a person comes back from the provider by a link. */
export function setCookie(
  reply: FastifyReply,
  site: string,
  name: string,
  value = "",
  seconds = 0,
): void {
  const { protocol, pathname: path } = new URL(site);
  const options = {
    httpOnly: true,
    sameSite: "lax",
    secure: protocol === "https:",
    path,
    maxAge: seconds,
  } as const;
  void reply.header("set-cookie", serialize(name, value, options));
}

/** SameSite lets a neighbouring host of the same company through, and so is not enough. */
export function requireOwnPage({ method, headers }: FastifyRequest, site: string): void {
  if (method === "GET" || method === "HEAD" || headers.origin === new URL(site).origin) return;
  throw new Refusal(
    "forbidden",
    `A session's cookie is taken only from the pages at ${site}, and this request has another Origin.`,
  );
}
