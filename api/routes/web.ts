// The web app's files. They hold no data, so they need no key: the app signs in by itself.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { built } from "../../core/base/built.ts";
import type { App, Service } from "../context.ts";
import { basePathOf } from "../views.ts";

/** Those of `web/app.tsx`. */
const PAGES = [
  "/",
  "/new",
  "/track-record",
  "/spend",
  "/verify",
  "/councils/:id",
  "/councils/:id/:tab",
];

const TYPES: Record<string, string> = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no policy allowed, no string can become markup, even through a bug of ours.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const route = { config: { roles: "public" }, schema: { hide: true } } as const;

export function webRoutes(app: App, { publicUrl }: Service): void {
  const index = built("web/index.html");
  const [page, base] = [readFileSync(index, "utf8"), basePathOf(publicUrl)];
  /** The app finds the service from where its script is. That holds under a proxy's path, whether or not the path is known here. */
  function pageAt(url: string): string {
    const depth = (url.split("?", 1)[0] ?? "").split("/").length - 2;
    return page.replaceAll(
      '"./assets/',
      () => `"${base ? `${base}/` : `./${"../".repeat(depth)}`}assets/`,
    );
  }
  const headers = {
    "content-security-policy": POLICY,
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
  };
  for (const path of PAGES)
    app.get(path, route, ({ url }, reply) =>
      reply.type("text/html; charset=utf-8").headers(headers).send(pageAt(url)),
    );

  // Each name holds a hash of its file.
  const assets = join(dirname(index), "assets");
  for (const name of readdirSync(assets)) {
    const bytes = readFileSync(join(assets, name));
    app.get(`/assets/${name}`, route, (_, reply) =>
      reply
        .type(TYPES[extname(name)] ?? "application/octet-stream")
        .header("cache-control", "public, max-age=31536000, immutable")
        .send(bytes),
    );
  }
}
