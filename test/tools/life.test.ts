// A decision's whole life, on the command line, with the embedded Temporal and a kill in the middle.
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { readKeys } from "../../ledger/keys.ts";
import { launch } from "../support/command.ts";
import { deployment } from "../support/deployment.ts";
import { folderWith } from "../support/files.ts";
import { startModelServer } from "../support/model-server.ts";
import { ruling } from "../support/scripts.ts";
import { expectSoon } from "../support/soon.ts";

async function startHook() {
  const received = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => response.end(String(received.push(body))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { received, host: `127.0.0.1:${server.address().port}` };
}

test(
  "from a template to a successor, across a kill and the loss of Temporal's data",
  { timeout: 300_000 },
  async () => {
    const [models, hook] = [await startModelServer(), await startHook()];
    onTestFinished(models.close);
    const folder = folderWith({
      "config.yaml": `webhooks: { hosts: ["${hook.host}"] }`,
      "load.md": "The queue lost no message at 900 a second.",
      "incident.md": "The queue had an outage of six hours.",
    });
    const at = (name) => join(folder, name);
    const { start, command, handle, dataDir } = deployment(models, {
      COUNCIL_CONFIG: at("config.yaml"),
      COUNCIL_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32).toString("base64")}`,
    });
    async function says(code, ...args) {
      const ended = await command(...args);
      expect(ended.code, ended.output).toBe(code);
      return ended.stdout;
    }
    const { tag, requests } = models.expect((call, reply) =>
      ruling({
        option: call.text.includes("six hours") ? "Replace" : "Keep",
        revisit_if: ["It goes down"],
      })(call, reply),
    );
    const first = await start();

    const asked = [
      "ask",
      `Keep the queue? ${tag}`,
      "-t",
      "architecture-decision",
      "-o",
      "Keep",
      "-o",
      "Replace",
    ];
    const { council_id: id } = JSON.parse(
      await says(10, ...asked, "--fact", at("load.md"), "--json"),
    );
    const council = handle(id);
    expect(await says(0, "comment", id, "It has never been tried in winter.")).toContain(
      `council resume ${id.slice(0, 8)} --rule-again`,
    );
    await says(10, "resume", id, "--rule-again");
    expect(await says(0, "approve", id)).toMatch(/tried in winter[^]*\*\*Answer/);
    const [{ manifest_id }, paid] = [await council.get(), requests.length];
    await says(0, "adr", at("decisions"));

    const review_at = new Date(Date.now() + 20_000).toISOString();
    await says(0, "review", id, review_at, "--callback-url", `http://${hook.host}/`);
    first.child.kill("SIGKILL");
    await first.ended;
    for (const name of readdirSync(dataDir).filter((one) => one.startsWith("temporal.db")))
      rmSync(join(dataDir, name));
    const second = await start();
    await expectSoon(() => hook.received, { timeout: 120_000 }).toMatchObject([
      {
        type: "council.review_due",
        data: { council_id: id, review_at, revisit_if: expect.arrayContaining(["It goes down"]) },
      },
    ]);
    expect(await says(0, "list", "--due")).toMatch(
      /Review due.*Keep the queue.*Revisit if: It goes down/,
    );
    expect(requests).toHaveLength(paid);

    await says(
      0,
      "outcome",
      id,
      "wrong",
      "--right-option",
      "Replace",
      "--note",
      "It fell over in January.",
    );
    const { council_id: next } = JSON.parse(
      await says(10, "reopen", id, "--fact", at("incident.md"), "--json"),
    );
    expect(await says(0, "approve", next)).toContain('The choice changed from "Keep" to "Replace"');
    expect(await says(0, "list", "january")).toMatch(/^\w+ +Superseded.*turned out wrong.*\n$/);
    expect(await says(0, "track-record")).toMatch(/architecture-decision +1, too few/);
    writeFileSync(at("cases.jsonl"), await says(0, "track-record", "--export"));
    await says(0, "eval", at("cases.jsonl"), "--dry-run");

    await says(0, "adr", at("decisions"));
    const [old, fresh] = readdirSync(at("decisions")).toSorted((a, b) => a.localeCompare(b));
    expect(readFileSync(at(`decisions/${old}`), "utf8")).toMatch(
      new RegExp(`status: superseded by ADR-0002\n[^]*${fresh}`),
    );
    expect(readFileSync(at(`decisions/${fresh}`), "utf8")).toContain(old);

    await says(0, "export", id, "-o", at("first.car"));
    second.child.kill("SIGINT");
    await second.ended;
    const trust = ["--key", readKeys(join(dataDir, "signing-key.pem")).did, "--head", manifest_id];
    expect(await says(0, "verify", at("first.car"), ...trust)).toMatch(
      new RegExp(
        `^Sound[^]*Answer to C1[^]*Review set[^]*turned out wrong[^]*Superseded by council ${next}`,
      ),
    );
    expect(
      await launch("python3", ["verifier/verify.py", at("first.car"), ...trust]).ended,
    ).toMatchObject({ code: 0 });
    expect(await says(0, "report", at("first.car"), "--format", "adr", ...trust)).toContain(
      "status: superseded",
    );
    expect(hook.received).toHaveLength(1);
  },
);
