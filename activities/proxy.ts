// The way out of this machine: HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case.
import { getProxyForUrl } from "proxy-from-env";

const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/;

/** Null to go direct. As for curl, a name in NO_PROXY covers those under it. No proxy can reach this machine's own servers. */
export function proxyFor(address: string): URL | null {
  const { protocol, hostname, port } = new URL(address);
  const labels = /[a-z]$/.test(hostname) ? hostname.split(".") : [hostname];
  const proxies = labels.map((_, at) =>
    getProxyForUrl(`${protocol}//${labels.slice(at).join(".")}${port && `:${port}`}`),
  );
  const [proxy] = proxies;
  if (!proxy || proxies.includes("") || LOOPBACK.test(hostname)) return null;
  if (!/^https?:/.test(proxy) || !URL.canParse(proxy)) return null;
  // The package gives an address with no scheme that of the request, and curl takes it as plain HTTP.
  const isTyped = Object.entries(process.env).some(
    ([name, value]) => /_proxy$/i.test(name) && value === proxy,
  );
  return new URL(isTyped ? proxy : proxy.replace(/^https/, "http"));
}
