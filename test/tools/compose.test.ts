// No container is started. Compose checks the file, and its Council services then run as plain processes,
// with the commands, settings and health checks that it gives them.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import which from "which";
import { clientOf } from "../support/client.ts";
import { council } from "../support/command.ts";
import { folderWith, scratchFolder } from "../support/files.ts";
import { usePostgres } from "../support/postgres.ts";
import { smallRequest } from "../support/requests.ts";

const postgres = await usePostgres();

const [program, ...prefix] = which.sync("docker-compose", { nothrow: true })
  ? ["docker-compose"]
  : ["docker", "compose"];
const { services, volumes } = JSON.parse(
  execFileSync(program, [...prefix, "--env-file", "/dev/null", "config", "--format", "json"], {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, COUNCIL_MODEL: "rehearsal" },
  }),
);

test("ports are on loopback, data is in named volumes, and every mounted file is there", () => {
  const all = Object.values(services);
  expect(all.flatMap(({ ports = [] }) => ports.map(({ host_ip }) => host_ip))).toEqual([
    "127.0.0.1",
    "127.0.0.1",
  ]);
  for (const { type, source } of all.flatMap((service) => service.volumes ?? []))
    expect([source, type === "volume" ? source in volumes : existsSync(source)]).toEqual([
      source,
      true,
    ]);
  expect(services.worker.volumes).toEqual(services.api.volumes);
});

test("any provider's key reaches the API and the workers, from the shell or from .env", () => {
  const folder = folderWith({ ".env": "MISTRAL_KEY=from-the-file\n" });
  const args = [
    "-f",
    "docker-compose.yml",
    "--project-directory",
    folder,
    "config",
    "--format",
    "json",
  ];
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    ANTHROPIC_API_KEY: "from-the-shell",
  };
  const { api, worker } = JSON.parse(execFileSync(program, [...prefix, ...args], { env })).services;
  for (const { environment } of [api, worker])
    expect(environment).toMatchObject({
      ANTHROPIC_API_KEY: "from-the-shell",
      MISTRAL_KEY: "from-the-file",
    });
});

test("the API and two workers run a council, share a signing key, and pass their health checks", async () => {
  const [data, database] = [scratchFolder(), await postgres.database()];
  const envOf = ({ environment, volumes: mounts }) => ({
    ...environment,
    COUNCIL_HOST: "127.0.0.1",
    COUNCIL_PORT: "0",
    COUNCIL_WORKER_PORT: "0",
    COUNCIL_DATA_DIR: scratchFolder(),
    COUNCIL_DATABASE_URL: database,
    TEMPORAL_ADDRESS: inject("temporalAddress"),
    COUNCIL_CONFIG: mounts.find(({ target }) => target === environment.COUNCIL_CONFIG).source,
    COUNCIL_SIGNING_KEY_FILE: environment.COUNCIL_SIGNING_KEY_FILE.replace(
      mounts.find(({ type }) => type === "volume").target,
      data,
    ),
  });
  const job = services["temporal-namespace"];
  const namespace = () =>
    spawnSync("sh", [job.volumes[0].source], {
      env: {
        ...job.environment,
        TEMPORAL_ADDRESS: inject("temporalAddress"),
        HOME: data,
        PATH: [process.env.PATH, inject("cacheDir")].join(":"),
      },
    }).status;
  expect([namespace(), namespace()]).toEqual([0, 0]);
  const { output } = await council(
    ["keys", "add", "me", "--roles", "run,approve"],
    envOf(services.api),
  ).ended;

  const urls = await Promise.all(
    [services.api, services.worker, services.worker].map(async (service) => {
      const [, url] = await council(service.command, envOf(service)).says(/ready at (\S+)\n/);
      const [, , ...check] = service.healthcheck.test;
      expect(
        spawnSync(process.execPath, check, { env: { COUNCIL_PORT: new URL(url).port } }).status,
      ).toBe(0);
      return url;
    }),
  );
  const { send, handle } = clientOf(() => urls[0], null, /council_\S+/.exec(output)[0]);
  const made = handle((await send("POST", "/v1/councils", smallRequest())).body.council_id);
  expect((await made.rest()).status).toBe("complete");
  expect(await made.get("/verify")).toMatchObject({
    verdict: "sound",
    signed_by: [expect.any(String)],
  });
  expect(existsSync(join(data, "signing-key.pem"))).toBe(true);
});
