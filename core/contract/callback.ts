// Where a webhook may go.
import { z } from "zod";

export const callbackUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an http or https address", abort: true })
  .max(2000)
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not hold a password");

/** A name or an address, with a port if only that one is allowed. It is spelt as a URL would spell it. */
export const listedHostSchema = z.string().transform((written, { issues }) => {
  const [, name, port = ""] = /^([^\s/:@*?#\\]+|\[[\da-f:]+\])(:\d{1,5})?$/i.exec(written) ?? [];
  const host = name && URL.parse(`http://${name}`)?.hostname;
  if (!host)
    issues.push({
      code: "custom",
      input: written,
      message: "must be a host, such as ci.example.com or ci.example.com:8443",
    });
  return `${host}${port}`;
});

export function isListed(url: string, hosts: string[]): boolean {
  const { hostname, port, protocol } = new URL(url);
  return (
    hosts.includes(hostname) ||
    hosts.includes(`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`)
  );
}

export const CALLBACK_EVENTS = ["rest", "review_due"] as const;
export type CallbackEvent = (typeof CALLBACK_EVENTS)[number];
