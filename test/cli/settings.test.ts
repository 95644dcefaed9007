import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { modelResolver } from "../../activities/models/catalog.ts";
import { PROFILES } from "../../activities/models/profiles.ts";
import { readSettings } from "../../service/settings.ts";
import { scratchFolder } from "../support/files.ts";

function configFile(content) {
  const file = join(scratchFolder(), "council.yaml");
  writeFileSync(file, content);
  return file;
}

const defaultModel = (env, choice = {}) =>
  modelResolver(readSettings(env).models)(choice).pinned[0];

const GATEWAY = "http://127.0.0.1:4000/v1";

describe("which model answers", () => {
  test.each([
    [{}, { provider: "local", context_window: 16_384, price: [{ input: 0 }] }],
    [{ OPENAI_API_KEY: "", COUNCIL_MODEL: " " }, { provider: "local" }],
    [
      { OPENAI_API_KEY: "k" },
      {
        provider: "default",
        price: expect.any(Array),
        dialect: { cap_field: "max_completion_tokens" },
      },
    ],
    [
      { OPENAI_API_KEY: "k", COUNCIL_MODEL: "rehearsal" },
      { provider: "rehearsal", rehearsal: true },
    ],
    [
      { OPENAI_BASE_URL: GATEWAY, COUNCIL_MODEL: "llama3:8b" },
      { model: "llama3:8b", price: null },
    ],
    [{ OPENAI_BASE_URL: GATEWAY, COUNCIL_MODEL: "gpt-5-mini" }, { price: [{ input: 250_000 }] }],
    [
      { OPENAI_BASE_URL: GATEWAY, COUNCIL_MODEL: "x", COUNCIL_MODEL_PRICE: "0.15, 0.6" },
      { price: [{ input: 150_000, output: 600_000 }] },
    ],
    [
      { OPENAI_BASE_URL: "https://a.openai.azure.com/openai/v1", COUNCIL_MODEL: "gpt-5-mini" },
      { price: null },
    ],
    [
      { OPENAI_BASE_URL: "https://api.deepseek.com", COUNCIL_MODEL: "x" },
      { dialect: { format: "json_object" } },
    ],
  ])("under %o", (env, expected) => {
    expect(defaultModel(env)).toMatchObject(expected);
  });

  test("a rehearsal never goes to a hosted provider, nor takes a key along", () => {
    const at = (OPENAI_BASE_URL) =>
      readSettings({
        OPENAI_BASE_URL,
        OPENAI_API_KEY: "k",
        COUNCIL_MODEL: "rehearsal",
      }).models.providers.get("rehearsal");
    expect(at("https://openrouter.ai/api/v1")).toMatchObject({ baseUrl: null });
    expect(at(GATEWAY)).toMatchObject({ baseUrl: GATEWAY, apiKey: null });
  });

  test("COUNCIL_MODEL_PRICE prices that model and no other", () => {
    const env = { OPENAI_BASE_URL: GATEWAY, COUNCIL_MODEL: "x", COUNCIL_MODEL_PRICE: "1,2" };
    expect(defaultModel(env, { default: "y" }).price).toBeNull();
  });

  test("a model's own settings beat its provider's, and both beat the price list", () => {
    const COUNCIL_CONFIG = configFile(`
      providers:
        openai:
          price: { input: 1, output: 2 }
          context_window: 9000
          models: { gpt-5-mini: { price: { input: 3, output: 4, cached_input: 0.5 } } }`);
    expect(defaultModel({ COUNCIL_CONFIG, COUNCIL_MODEL: "gpt-5-mini" })).toMatchObject({
      context_window: 9000,
      price: [{ input: 3e6, output: 4e6, cached_input: 5e5 }],
    });
  });
});

describe("a bad setting is named", () => {
  test.each([
    [{ COUNCIL_PORT: "eighty" }, /^COUNCIL_PORT: must be a whole number/],
    [{ COUNCIL_MODEL_PRICE: "0.15" }, /^COUNCIL_MODEL_PRICE: must be input,output/],
    [{ OPENAI_BASE_URL: "localhost:8080" }, /^OPENAI_BASE_URL: must be an http/],
    [{ OPENAI_API_KEY: "two words" }, /^OPENAI_API_KEY has a space/],
    [{ COUNCIL_MODEL: "gpt-5-mini" }, /no provider serves this model.*OPENAI_API_KEY/],
    [{ COUNCIL_CONFIG: "no-such-file.yaml" }, /cannot read no-such-file.yaml/],
  ])("%o", (env, message) => {
    expect(() => readSettings(env)).toThrow(message);
  });

  test.each([
    ["providers: { mine: { api_key: SECRET } }", /providers.mine needs a base_url/],
    [
      "providers: { groq: { api_key_env: SECRET } }",
      /api_key_env names a variable that is not set/,
    ],
    ["providers: { groq: { apikey: SECRET } }", /providers.groq.apikey: unknown field/],
    ["providers: { groq: { api_key:SECRET } }", /providers.groq.api_key:…: unknown field/],
    ["", /it is empty/],
    ["providers: { local: {} }", /other than local/],
    ["providers:\n  groq:\n    api_key: SECRET: x", /line 3/],
  ])("%s", (yaml, message) => {
    const read = () => readSettings({ COUNCIL_CONFIG: configFile(yaml) });
    expect(read).toThrow(message);
    expect(read).not.toThrow(/SECRET/);
  });
});

test.each([
  ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("a config file with %s reads the same", (_, save) => {
  const COUNCIL_CONFIG = configFile(
    save("providers:\n  ollama: {}\nmodels:\n  default: ollama:qwen3:4b\n"),
  );
  expect(defaultModel({ COUNCIL_CONFIG })).toMatchObject({ provider: "ollama", model: "qwen3:4b" });
});

test("every snippet in the docs on models is a valid config, and together they cover every profile", () => {
  const page = readFileSync(new URL("../../docs/models.md", import.meta.url), "utf8");
  const profiles = [...page.matchAll(/```yaml\n([^]*?)```/g)].flatMap(([, yaml]) => {
    const keys = Object.fromEntries(
      [...yaml.matchAll(/api_key_env: (\w+)/g)].map(([, name]) => [name, "a-key"]),
    );
    const { models } = readSettings({ ...keys, COUNCIL_CONFIG: configFile(yaml) });
    const { pinned } = modelResolver(models)({});
    expect(pinned.filter(({ price }) => price === null)).toEqual([]);
    return pinned.map(({ provider }) => provider);
  });
  // OpenAI has shut these down.
  expect(page).not.toMatch(/gpt-5(-mini|-nano)?"/);
  expect(profiles).toEqual(
    expect.arrayContaining(Object.keys(PROFILES).filter((name) => name !== "generic")),
  );
});
