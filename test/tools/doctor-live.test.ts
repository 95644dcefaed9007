import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startProviders } from "../../bench/billing/server.ts";
import { council } from "../support/command.ts";
import { sharedTemporal } from "../support/deployment.ts";
import { scratchFolder } from "../support/files.ts";
import { startModelServer } from "../support/model-server.ts";

const [hosted, models] = [await startProviders(), await startModelServer()];
afterAll(() => [hosted, models].forEach(({ close }) => close()));

function doctor(config, ...flags) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  const env = {
    ...sharedTemporal(),
    COUNCIL_DATA_DIR: folder,
    COUNCIL_CONFIG: join(folder, "config.json"),
  };
  return council(["doctor", ...flags], env).ended;
}

const BOTH = {
  providers: {
    openai: { base_url: hosted.urlOf("openai") },
    anthropic: { base_url: hosted.urlOf("anthropic") },
  },
  models: { default: "openai:gpt-6-luna", fallback: ["anthropic:claude-haiku-4-5"] },
};

test("the cost of a live check is stated, and nothing but one tiny call is made without it", async () => {
  const { code, output } = await doctor(BOTH);
  expect(output).toMatch(
    /--live.*\n {2}openai:gpt-6-luna: 8 calls, likely under \$0\.01, and at most \$0\.\d\d\n {2}anthropic/,
  );
  expect([code, hosted.billed.splice(0).length]).toEqual([0, 2]);
});

test("a live check runs a council on each model, and reports its schemas, cache and context", async () => {
  const { code, output, stdout } = await doctor(BOTH, "--live", "--json");
  expect(output).toMatch(/^Running a tiny council.*\n.*at most \$/);
  const { items } = JSON.parse(stdout);
  for (const name of ["openai:gpt-6-luna", "anthropic:claude-haiku-4-5"])
    expect(
      items
        .filter(({ check }) => check.endsWith(`, ${name}`))
        .map(({ state, detail }) => `${state} ${detail}`),
    ).toEqual([
      expect.stringMatching(/^ok Every turn was answered, with 8 calls and 0\.\d+ USD/),
      "ok Strict schemas are taken, and 8 of 8 replies were valid.",
      expect.stringMatching(/^ok 7 of 8 calls hit it, for \d\d% of the input, which saved/),
      expect.stringMatching(/^ok No request was cut/),
    ]);
  expect([code, hosted.billed.length]).toEqual([0, 18]);
});

test("it finds a server that cuts, and one that caches nothing", async () => {
  models.untagged.script = (call, reply) =>
    call.model === "cutting" &&
    call.text.length > 16_000 &&
    reply.edited((_, { usage }) => Object.assign(usage, { prompt_tokens: 2050, total_tokens: 0 }));
  const providers = { own: { base_url: models.url, price: { input: 1, output: 1 } } };
  const { code, output } = await doctor(
    { providers, models: { default: "own:cutting", fallback: ["own:gpt-6-luna"] } },
    "--live",
  );
  expect(output).toMatch(
    /fault Context, own:cutting: The server read only 2050 tokens.*\n.*OLLAMA_CONTEXT_LENGTH/,
  );
  expect(output).toMatch(/note {2}Cache, own:gpt-6-luna: No call hit it/);
  expect(code).toBe(1);
});
