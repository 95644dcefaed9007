import { Agent, Pool, ProxyAgent, setGlobalDispatcher, type Dispatcher } from "undici";
import { proxyFor } from "./proxy.ts";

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
export function routeFetch(): void {
  setGlobalDispatcher(outbound());
}
