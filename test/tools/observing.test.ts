import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { logFor } from "../../service/observe/log.ts";
import { deployment, sharedTemporal } from "../support/deployment.ts";
import { billed, startModelServer } from "../support/model-server.ts";

const WORD = "Zanzibar";

const models = await startModelServer();
const exported = [];
const collector = createServer(
  (request, response) =>
    void buffer(request).then((bytes) => exported.push(bytes) && response.end()),
);
await once(collector.listen(0, "127.0.0.1"), "listening");
afterAll(() => [models.close(), collector.close()]);

test("logs, metrics and spans tell of each call, and hold no word of a user's or a model's", async () => {
  const { start, convene, send } = deployment(models, {
    ...sharedTemporal(),
    COUNCIL_LOG_LEVEL: "debug",
    COUNCIL_WORKER_PORT: "0",
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
  });
  const [api, worker] = await Promise.all([start("api"), start("worker")]);
  const council = await convene(
    { question: `${WORD}?`, reference: WORD, evidence: [{ text: WORD }] },
    (call, reply) => {
      if (call.kind !== "synthesis" || call.try > 2) return;
      if (call.try === 1) reply.send(500, { error: { message: WORD } });
      else reply.say(WORD);
    },
  );
  expect((await council.rest()).status).toBe("complete");
  for (const path of [`/v1/councils?q=${WORD}`, `/v1/councils/${WORD}`, `/${WORD}`])
    await send("GET", path);

  const metrics =
    (await send("GET", "/metrics")).body + (await (await fetch(`${worker.url}/metrics`)).text());
  const sum = (name) =>
    [...metrics.matchAll(new RegExp(`^council_${name}.* (\\S+)$`, "gm"))].reduce(
      (all, [, value]) => all + Number(value),
      0,
    );
  const { tokens, cost_usd } = billed(council.requests);
  expect(metrics).toContain('council_councils{status="complete",archived="false"} 1');
  expect(
    ["model_calls_total", "repairs_total", "tokens_total", "model_call_duration_seconds_count"].map(
      sum,
    ),
  ).toEqual([9, 1, tokens, 9]);
  expect(sum("cost_usd_total")).toBeCloseTo(cost_usd, 6);
  expect((await fetch(`${worker.url}/v1/councils`)).status).toBe(404);

  for (const { child } of [api, worker]) child.kill("SIGTERM");
  const output = (await api.ended).output + (await worker.ended).output;
  const lines = output.match(/^\{.*/gm).map((line) => JSON.parse(line));
  const own = (msg) => lines.filter((line) => line.msg === msg && line.council_id === council.id);
  expect(lines.filter(({ level }) => !["info", "debug"].includes(level))).toEqual([]);
  expect(output).not.toContain("(node:");
  expect(own("a call was settled")).toHaveLength(9);
  expect(own("a revision was committed").at(-1).status).toBe("complete");
  expect(own("a request was answered")).toMatchObject([{ route: "GET /v1/councils/:id" }]);

  const spans = Buffer.concat(exported);
  expect(spans.toString("latin1").match(/gen_ai\.operation\.name/g)).toHaveLength(9);
  expect(
    spans.includes("gen_ai.usage.output_tokens") &&
      spans.includes(council.id.replaceAll("-", ""), "hex"),
  ).toBe(true);
  expect(spans.toString("latin1").match(/gen_ai\.provider\.name\W+openai/g)).toHaveLength(9);
  expect(output + metrics + spans.toString("latin1")).not.toMatch(new RegExp(`${WORD}|Rehearsal`));
});

test("an error that quotes its input is logged without it", () => {
  const lines = [];
  const log = logFor({ logLevel: "error" }, { write: (line) => lines.push(line) });
  const cause = new SyntaxError(`Unexpected token in "${WORD}\n    at ${WORD}"`);
  log.error(
    { err: Object.assign(new Error("duplicate key", { cause }), { code: "23505", detail: WORD }) },
    "failed",
  );
  expect(JSON.parse(lines[0]).err).toMatchObject({
    message: "duplicate key",
    code: "23505",
    cause: { type: "SyntaxError" },
  });
  expect(lines[0]).not.toContain(WORD);
});
