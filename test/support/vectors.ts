import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readKeys, rotateKeys } from "../../ledger/keys.ts";
import { DAMAGE } from "./damage.ts";

export const vectorFile = (name) => fileURLToPath(new URL(`../vectors/${name}`, import.meta.url));

export const readVectors = () => JSON.parse(readFileSync(vectorFile("vectors.json"), "utf8"));

/** Runs councils on the rehearsal model, and writes their bundles, good and damaged, with what a verifier must say. */
export async function makeVectors({ convene, settings }) {
  const { did, secret } = readKeys(settings.keyFile);
  const vectors = [];
  const expecting = (file, verdict, findings, trust) =>
    vectors.push({ file, keys: [did], head: null, ...trust, verdict, findings });
  const save = async (file, council) =>
    writeFileSync(vectorFile(file), (await council.send("GET", "/bundle")).bytes);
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
    writeFileSync(vectorFile(file), damage(bytes, secret));
    expecting(file, "faulty", [finding]);
  }

  const newer = rotateKeys(settings.keyFile).did;
  await stopped.post("/archive");
  await save("rotated.car", stopped);
  expecting("rotated.car", "sound", [], { keys: [did, newer] });
  expecting("rotated.car", "faulty", ["receipt_untrusted"], { keys: [newer] });
  writeFileSync(vectorFile("vectors.json"), `${JSON.stringify(vectors, null, 2)}\n`);
}
