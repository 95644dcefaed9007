// Temporal behind a front that, as Temporal Cloud does, wants TLS and an API key, and here a client certificate too.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { afterAll, expect, inject, test } from "vitest";
import { council } from "../support/command.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { scratchFolder } from "../support/files.ts";
import { startModelServer } from "../support/model-server.ts";
import { startProxy } from "../support/proxy.ts";

const folder = scratchFolder();
const pem = (name) => join(folder, `${name}.pem`);
for (const name of ["ca", "server", "client"]) {
  const leaf = `-CA ca.pem -CAkey ca-key.pem -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:${name}.test`;
  const args = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}-key.pem -out ${name}.pem ${name === "ca" ? "" : leaf}`;
  execFileSync("openssl", args.trim().split(" "), { cwd: folder, stdio: "ignore" });
}

const [ca, cert, key] = ["ca", "server", "server-key"].map((name) => readFileSync(pem(name)));
const temporal = connect("http://" + inject("temporalAddress"));
const front = createSecureServer({ ca, cert, key, requestCert: true }).on(
  "stream",
  (stream, headers) => {
    stream.on("error", () => undefined);
    if (headers.authorization !== "Bearer the-key" || headers["temporal-namespace"] !== "default")
      return stream.respond(
        { "content-type": "application/grpc", "grpc-status": 16 },
        { endStream: true },
      );
    const { authorization: _key, ...passed } = headers;
    const onward = temporal
      .request({ ...passed, ":scheme": "http" })
      .on("error", () => stream.destroy());
    let trailers;
    onward.on("trailers", (given) => (trailers = given));
    onward.on("response", (answer) => {
      if (stream.destroyed) return;
      const isWhole = "grpc-status" in answer;
      stream.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) onward.pipe(stream).on("wantTrailers", () => stream.sendTrailers(trailers));
    });
    stream.on("close", () => onward.close(8)).pipe(onward);
  },
);
await once(front.listen(0, "127.0.0.1"), "listening");
const models = await startModelServer();
afterAll(() => [front.close(), temporal.destroy(), models.close()]);

const SECURE = {
  ...sharedTemporal(),
  TEMPORAL_ADDRESS: `127.0.0.1:${front.address().port}`,
  TEMPORAL_API_KEY: "the-key",
  TEMPORAL_TLS_SERVER_NAME: "server.test",
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: pem("ca"),
  TEMPORAL_TLS_CLIENT_CERT_PATH: pem("client"),
  TEMPORAL_TLS_CLIENT_KEY_PATH: pem("client-key"),
};

test("an API and a worker run a council over TLS, with an API key and a client certificate", async () => {
  const { start, convene } = deployment(models, SECURE);
  await Promise.all([start("api"), start("worker")]);
  expect((await (await convene()).rest()).status).toBe("complete");
});

test("and so they do through a proxy, which alone knows the server's name", async () => {
  const proxy = await startProxy();
  const TEMPORAL_ADDRESS = `server.test:${front.address().port}`;
  const through = { HTTPS_PROXY: proxy.url, https_proxy: "", NO_PROXY: "", no_proxy: "" };
  const { start, convene } = deployment(models, {
    ...SECURE,
    ...sharedTemporal(),
    ...through,
    TEMPORAL_ADDRESS,
  });
  await Promise.all([start("api"), start("worker")]);
  expect((await (await convene()).rest()).status).toBe("complete");
  expect(new Set(proxy.asked.map(({ to, as }) => `${as} ${to}`))).toEqual(
    new Set([`ada:p@ss ${TEMPORAL_ADDRESS}`]),
  );
});

test.each([
  [{ TEMPORAL_API_KEY: "another" }, /refuses these credentials/],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: "" }, /over TLS \(InvalidCertificate/],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: "" }, /Set both/],
])("with %j, the cause is named", async (wrong, words) => {
  const env = {
    ...SECURE,
    ...wrong,
    COUNCIL_MODEL: "rehearsal",
    COUNCIL_DATA_DIR: scratchFolder(),
  };
  expect(await council(["doctor"], env).ended).toEqual({
    code: 1,
    output: expect.stringMatching(words),
  });
});
