// The way out of this machine: HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in either case.
import { getProxyForUrl } from "proxy-from-env";
import { Agent, Pool, ProxyAgent, setGlobalDispatcher, type Dispatcher } from "undici";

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

/** Sends each request direct or through the proxy, by its address. */
export const outbound = (options: Pool.Options = {}): Dispatcher =>
  new Agent({
    factory(origin) {
      const proxy = proxyFor(String(origin));
      // Proxies open tunnels to port 443 alone, so plain HTTP goes without one.
      return proxy
        ? new ProxyAgent({
            ...options,
            uri: proxy.href,
            proxyTunnel: false,
            factory: (to, own: Pool.Options) => new Pool(to, { ...options, ...own }),
          })
        : new Pool(origin, options);
    },
  });

/** For code that calls the runtime's own `fetch`, which knows of no proxy. */
export function routeFetch(address: string): void {
  if (proxyFor(address)) setGlobalDispatcher(outbound());
}
