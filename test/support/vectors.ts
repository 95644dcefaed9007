import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FORMATS } from "../../core/engine/versions.ts";
import { readKeys, rotateKeys } from "../../ledger/keys.ts";
import { ANNEX_DAMAGE, DAMAGE, NEWER } from "./damage.ts";

export const vectorFile = (name) => fileURLToPath(new URL(`../vectors/${name}`, import.meta.url));

export const readVectors = () => JSON.parse(readFileSync(vectorFile("vectors.json"), "utf8"));

/** The newest format's. An earlier one's were written by its release, and are kept as they are. */
const FOLDER = `${FORMATS.length}/`;

/** Runs councils on the rehearsal model, and writes their bundles, good and damaged, with what a verifier must say. */
export async function makeVectors({ convene, settings }) {
  const { did, secret } = readKeys(settings.keyFile);
  const vectors = readVectors().filter(({ file }) => !file.startsWith(FOLDER));
  mkdirSync(vectorFile(FOLDER), { recursive: true });
  const write = (file, bytes) => writeFileSync(vectorFile(FOLDER + file), bytes);
  const expecting = (file, verdict, findings, trust) =>
    vectors.push({ file: FOLDER + file, keys: [did], head: null, ...trust, verdict, findings });
  const save = async (file, council) => write(file, (await council.send("GET", "/bundle")).bytes);
  const models = { default: "rehearsal" };

  for (const protocol of ["evidence", "panel", "vote", "four-voice"]) {
    const council = await convene({
      protocol,
      models,
      budget: { max_model_calls: 2 },
      require_approval: ["ruling"],
    });
    await council.command("/resume", (await council.rest()).next[0].body);
    const head = await council.command("/approvals/A1", {
      decision: "approve",
      note: "Größe: 大丈夫",
    });
    await save(`${protocol}.car`, council);
    expecting(`${protocol}.car`, "sound", [], { head: head.manifest_id });
  }

  const stopped = await convene({ protocol: "vote", models, budget: { max_model_calls: 0 } });
  await stopped.rest();
  const { body: head } = await stopped.post("/evidence", {
    evidence: [{ text: "\ufeffA nul\0 and an 🦉." }],
  });
  const { bytes } = await stopped.send("GET", "/bundle");
  await save("stopped.car", stopped);
  expecting("stopped.car", "sound", []);
  expecting("stopped.car", "intact", [], { keys: [] });
  expecting("stopped.car", "faulty", ["wrong_head"], { head: head.parent_manifest_id });
  for (const [name, finding, damage] of DAMAGE) {
    const file = `${String(name)}.car`;
    write(file, damage(bytes, secret));
    expecting(file, "faulty", [finding]);
  }

  for (const [name, findings, change] of NEWER) {
    const file = `${String(name)}.car`;
    write(file, change(bytes, secret));
    expecting(file, findings.length > 0 ? "faulty" : "intact", findings);
  }

  expecting("newer-bundle.car", "faulty", ["wrong_head"], { head: head.parent_manifest_id });

  const lived = await convene({
    template: "release-gate",
    use_checker: true,
    protocol: "vote",
    models,
    start: false,
  });
  await lived.post("/comments", { text: "Die Größe fehlt." });
  await lived.command("/start");
  await lived.post("/annex", { kind: "outcome", result: "wrong" });
  await lived.post("/annex", { kind: "review", review_at: "2100-01-01" });
  await lived.post("/annex", { kind: "note", note: "大丈夫" });
  const { manifest_id: follows } = await lived.rest();
  await (await convene({ protocol: "vote", models, follows, supersedes: true })).rest();
  const { bytes: annexed } = await lived.send("GET", "/bundle");
  write("annexed.car", annexed);
  expecting("annexed.car", "sound", [], { head: follows });
  for (const [name, finding, damage] of ANNEX_DAMAGE) {
    const file = `${String(name)}.car`;
    write(file, damage(annexed, secret));
    expecting(file, "faulty", [finding]);
  }

  const newer = rotateKeys(settings.keyFile).did;
  await stopped.post("/archive");
  await save("rotated.car", stopped);
  expecting("rotated.car", "sound", [], { keys: [did, newer] });
  expecting("rotated.car", "faulty", ["receipt_untrusted"], { keys: [newer] });
  writeFileSync(vectorFile("vectors.json"), `${JSON.stringify(vectors, null, 2)}\n`);
}
