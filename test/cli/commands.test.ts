import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, inject, test } from "vitest";
import { stringify } from "yaml";
import { council, run } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { startModelServer } from "../support/model-server.ts";
import { unusedPort } from "../support/ports.ts";
import { KEY, PRICE } from "../support/service.ts";

const models = await startModelServer();
afterAll(models.close);

test("rehearsal serves the same reply to the same request, and another to another", async () => {
  const [, url] = await council(["rehearsal", "--port", "0"]).says(
    /is at (\S+)\. .*no model is consulted/,
  );
  const ask = async (content) => {
    const body = JSON.stringify({ messages: [{ role: "user", content }] });
    const response = await fetch(`${url}/chat/completions`, { method: "POST", body });
    return (await response.json()).choices[0].message.content;
  };
  expect(await ask("One")).toBe(await ask("One"));
  expect(await ask("One")).not.toBe(await ask("Two"));
  expect((await fetch(`${url}/chat/completions`, { method: "POST", body: "{" })).status).toBe(400);
});

test("the demo says loudly when no real model can be had, and leaves the user's data alone", async () => {
  const COUNCIL_DATA_DIR = scratchFolder();
  const { code, output } = await run("dist/examples/demo.js", [], {
    COUNCIL_DATA_DIR,
    COUNCIL_LOCAL_MODEL: join(COUNCIL_DATA_DIR, "absent.gguf"),
  }).ended;
  expect(output).toMatch(
    /NO REAL MODEL[^]*2 of 3 analyses[^]*### Dissent[^]*exhausted[^]*resumed[^]*completed +bafy[^]*NO REAL MODEL/,
  );
  expect([code, readdirSync(COUNCIL_DATA_DIR)]).toEqual([0, []]);
});

test("doctor passes a sound set-up with one small call", async () => {
  models.untagged.requests.length = 0;
  const env = {
    COUNCIL_DATA_DIR: scratchFolder(),
    TEMPORAL_ADDRESS: inject("temporalAddress"),
    OPENAI_BASE_URL: models.url,
    COUNCIL_MODEL: "a",
    COUNCIL_MODEL_PRICE: "1,2",
  };
  const { code, output } = await council(["doctor"], env).ended;
  expect(output).toMatch(
    /^ok +Temporal.*\nok +Store.*\nok +Signing key.*\nok +Model a: It answers/,
  );
  expect([code, models.untagged.requests.length]).toEqual([0, 1]);
  expect(models.untagged.requests[0].text.length).toBeLessThan(300);
});

test("doctor names each fault and its remedy, and shows no key", async () => {
  const folder = scratchFolder();
  const nowhere = `127.0.0.1:${await unusedPort()}`;
  const providers = {
    mock: { base_url: models.url, api_key: KEY, models: { locked: {}, unknown: {}, unpriced: {} } },
    down: { base_url: `http://${nowhere}/v1`, price: PRICE, models: { x: {} } },
  };
  writeFileSync(join(folder, "config.yaml"), stringify({ providers }));
  writeFileSync(join(folder, "ledger.db"), "This is no database. ".repeat(100));
  models.untagged.script = ({ model }, reply) => {
    if (model === "locked") reply.send(401, { error: { message: `Bad key ${KEY}` } });
    if (model === "unknown") reply.send(404, { error: { message: "No such model" } });
  };
  const env = {
    COUNCIL_DATA_DIR: folder,
    COUNCIL_CACHE_DIR: folder,
    COUNCIL_CONFIG: join(folder, "config.yaml"),
    TEMPORAL_ADDRESS: nowhere,
  };
  const { code, output } = await council(["doctor"], env).ended;

  expect(code).toBe(1);
  expect(output).toMatch(/fault Temporal: .*does not answer.*unset TEMPORAL_ADDRESS/);
  expect(output).toMatch(/fault Store: .*\n.*backup/);
  expect(output).toMatch(/note +Model local: .*not tried/);
  expect(output).toMatch(
    /fault Model mock:locked: HTTP 401: Bad key \[key\]\n.*key of providers.mock/,
  );
  expect(output).toMatch(/fault Model mock:unknown: .*\n.*model's name/);
  expect(output).toMatch(/note +Model mock:unpriced: .*\n.*COUNCIL_MODEL_PRICE/);
  expect(output).toMatch(/fault Model down:x: .*ECONNREFUSED.*\n.*providers.down.base_url/);
});
