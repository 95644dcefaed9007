// Names under .test resolve nowhere, so only the proxy can reach them.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { proxyFor } from "../../activities/proxy.ts";
import { council } from "../support/command.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { scratchFolder } from "../support/files.ts";
import { startModelServer } from "../support/model-server.ts";
import { startProxy } from "../support/proxy.ts";
import { expectSoon } from "../support/soon.ts";

const models = await startModelServer();
afterAll(models.close);
afterEach(() => vi.unstubAllEnvs());

const NONE = Object.fromEntries(
  ["http", "https", "all", "no"]
    .flatMap((name) => [`${name}_proxy`, `${name.toUpperCase()}_PROXY`])
    .map((name) => [name, ""]),
);

test.each([
  [{ HTTPS_PROXY: "http://p:1" }, "https://api.test", "http://p:1/"],
  [{ https_proxy: "p:1" }, "https://api.test", "http://p:1/"],
  [{ HTTPS_PROXY: "https://p:1" }, "https://api.test", "https://p:1/"],
  [{ ALL_PROXY: "socks5://p:1" }, "https://api.test", null],
  [{ HTTPS_PROXY: "http://p:1" }, "http://api.test", null],
  [{ HTTP_PROXY: "http://p:1" }, "http://localhost:11434", null],
  [{ HTTP_PROXY: "http://p:1" }, "http://[::1]:11434", null],
  [{ HTTPS_PROXY: "http://p:1", NO_PROXY: "other, corp.test" }, "https://llm.corp.test", null],
  [{ HTTPS_PROXY: "http://p:1", NO_PROXY: ".corp.test" }, "https://llm.corp.test", null],
  [{ HTTPS_PROXY: "http://p:1", NO_PROXY: "corp.test" }, "https://notcorp.test", "http://p:1/"],
  [{ HTTPS_PROXY: "http://p:1", NO_PROXY: "*" }, "https://api.test", null],
])("with %j, %s goes by %s", (env, address, proxy) => {
  for (const [name, value] of Object.entries({ ...NONE, ...env })) vi.stubEnv(name, value);
  expect(proxyFor(address)?.href ?? null).toBe(proxy);
});

test("models, webhooks, traces and the command line go through the proxy, and Temporal on this machine does not", async () => {
  const proxy = await startProxy();
  const received = [];
  const receiver = createServer(
    (request, response) =>
      void request.resume().on("end", () => response.end(String(received.push(request.url)))),
  );
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => receiver.close().closeAllConnections());
  const { port } = receiver.address();
  const config = join(scratchFolder(), "config.yaml");
  writeFileSync(config, `webhooks: { hosts: ["hooks.test:${port}"] }`);

  const env = { ...NONE, http_proxy: proxy.url, https_proxy: proxy.url };
  const service = deployment(models, {
    ...env,
    ...sharedTemporal(),
    COUNCIL_CONFIG: config,
    COUNCIL_WEBHOOK_SECRET: `whsec_${btoa("a".repeat(33))}`,
    OPENAI_BASE_URL: models.url.replace("127.0.0.1", "model.test"),
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://traces.test:${port}`,
    OTEL_BSP_SCHEDULE_DELAY: "50",
  });
  const { url } = await service.start();
  const made = await service.convene({ callback_url: `http://hooks.test:${port}/hook` });
  expect((await made.rest()).status).toBe("complete");
  await expectSoon(() => new Set(received)).toEqual(new Set(["/hook", "/v1/traces"]));
  const listed = await council(["list"], {
    ...env,
    COUNCIL_URL: url.replace("127.0.0.1", "council.test"),
  }).ended;
  expect(listed.output).toContain(made.id.slice(0, 8));

  expect(new Set(proxy.asked.map(({ to, as }) => `${as} ${to.split(":")[0]}`))).toEqual(
    new Set(["model", "hooks", "traces", "council"].map((name) => `ada:p@ss ${name}.test`)),
  );
});

test("a proxy that refuses a tunnel is named, and its password is not", async () => {
  const proxy = await startProxy();
  const { code, output } = await deployment(models, {
    ...NONE,
    ...sharedTemporal(),
    HTTPS_PROXY: proxy.url,
    OPENAI_BASE_URL: "https://model.test/v1",
  }).command("doctor");
  expect([code, proxy.asked]).toEqual([1, [{ to: "model.test:443", as: "ada:p@ss" }]]);
  expect(output).toContain("the proxy answered 403");
  expect(output).not.toMatch(/p(@|%40)ss/);
});
