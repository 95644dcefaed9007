// What a release leaves with its users. Every later release must open it, so after a release it is never made again.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished } from "vitest";
import { deployment, sharedTemporal } from "./deployment.ts";
import { folderWith } from "./files.ts";
import { startModelServer } from "./model-server.ts";
import { PRICE } from "./service.ts";

export const released = (name, release = 1) =>
  fileURLToPath(new URL(`../released/${release}/${name}`, import.meta.url));

export const unpacked = (name, release) =>
  gunzipSync(readFileSync(released(`${name}.gz`, release)));

export const RELEASES = readdirSync(released("..")).filter((name) => /^\d+$/.test(name));

/** The case that each is of, and the verifier's exit code. Release 1 has only the first. */
export const BUNDLES = {
  "council.car": { of: "complete evidence" },
  "checked.car": { of: "complete with checks and a comment" },
  "annexed.car": { of: "complete with an annex" },
  "withheld.car": { of: "complete evidence", query: "?withhold=E1&reason=Privilege", exit: 3 },
  "erased.car": { of: "complete with an erasure", exit: 3 },
};

export const WORKSPACES = { legal: {} };

export const smallProvider = (base_url) => ({
  tiny: {
    base_url,
    price: PRICE,
    reasoning_tokens: 0,
    context_window: 8000,
    small: true,
  },
});

/** Does what the council's `next` says until it is complete. */
export async function finish(council) {
  for (let head = await council.rest(), stops = 0; ; head = await council.rest()) {
    if (head.status === "complete") return head;
    expect(++stops, head.blocker?.message).toBeLessThan(5);
    const { path, body } = head.next.find((one) => one.body?.accept_risk) ?? head.next[0];
    const answer = await council.post(path.replace(/.*councils\/[^/]+/, ""), body);
    expect(answer.status, `${head.status}: ${answer.body.detail}`).toBe(200);
  }
}

/** With no database in `env`, the released file itself is opened. `main` is another build's command. */
export async function expectOpensWhole({ release, env, main, beforeFinishing }) {
  const models = await startModelServer();
  onTestFinished(models.close);
  const isFirst = Number(release ?? 1) === 1;
  const config = JSON.stringify({ workspaces: WORKSPACES, providers: smallProvider(models.url) });
  const configured = !isFirst && {
    COUNCIL_CONFIG: join(folderWith({ "config.json": config }), "config.json"),
  };
  const deployed = deployment(models, { ...sharedTemporal(), ...configured, ...env }, main);
  const { start, command, handle, dataDir } = deployed;
  writeFileSync(join(dataDir, "ledger.db"), unpacked("ledger.db", release));
  if (env?.COUNCIL_DATABASE_URL)
    expect((await command("restore", join(dataDir, "ledger.db"))).code).toBe(0);
  const { did, heads } = JSON.parse(unpacked("heads.json", release));
  await command("keys");
  const keyFile = join(dataDir, "signing-key.pem");
  writeFileSync(keyFile, `Retired: ${did}\n${readFileSync(keyFile, "utf8")}`);

  await start();
  await beforeFinishing?.({ ...deployed, heads });
  for (const [name, { web_url: _url, ...head }] of Object.entries(heads)) {
    const council = handle(head.council_id);
    expect(await council.get(`/revisions/${head.revision}`), name).toMatchObject(head);
    const query = new URLSearchParams({
      q: `"${head.brief.question}"`,
      manifest_id: head.manifest_id,
      archived: head.archived,
      workspace: head.workspace ?? "default",
    });
    expect((await deployed.send("GET", `/v1/councils?${query}`)).body.items, name).toHaveLength(1);
    if (head.archived || head.has_gaps) continue;
    const [before, sent] = [await council.calls(), models.untagged.requests.length];
    const { spend, format, protocol_version } = await finish(council);
    expect([format, protocol_version], name).toEqual([head.format, head.protocol_version]);
    const answered = (await council.calls()).filter(({ outcome }) => outcome === "answered");
    expect(new Set(answered.map(({ epoch, turn }) => `${epoch} ${turn}`)).size, name).toBe(
      answered.length,
    );
    expect(spend.model_calls, name).toBe(before.length + models.untagged.requests.length - sent);
  }
  const all = await Promise.all(
    Object.values(heads).map(({ council_id }) => handle(council_id).get()),
  );
  const sum = (list, of) => list.reduce((total, one) => total + of(one), 0);
  const workspaces = [...new Set(all.map((head) => head.workspace))];
  expect(workspaces).toEqual(isFirst ? ["default"] : ["default", "legal"]);
  for (const workspace of workspaces) {
    const { months } = (await deployed.send("GET", `/v1/spend?workspace=${workspace}`)).body;
    const own = all.filter((head) => head.workspace === workspace);
    expect(sum(months, ({ tokens }) => tokens)).toBe(sum(own, ({ spend }) => spend.tokens));
  }
  const checkpoint = join(dataDir, "checkpoint");
  if (!isFirst) writeFileSync(checkpoint, unpacked("checkpoint", release));
  const audit = await command(
    "verify",
    "--store",
    ...(isFirst ? [] : ["--checkpoint", checkpoint]),
  );
  // A store with an erasure is intact, and not sound.
  expect(audit).toMatchObject({ code: isFirst ? 0 : 3 });
  return { ...deployed, heads };
}
