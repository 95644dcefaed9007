import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FORMATS } from "../../core/engine/versions.ts";
import { readKeys, rotateKeys } from "../../ledger/keys.ts";
import { namedKeyIn } from "../../ledger/log/notes.ts";
import { ANNEX_DAMAGE, DAMAGE, NEWER, PROOF_DAMAGE, WITHHELD_DAMAGE } from "./damage.ts";
import { forge } from "./forge.ts";
import { seenByAll, useAuthority, useOutside, useWitness } from "./outside.ts";

export const vectorFile = (name) => fileURLToPath(new URL(`../vectors/${name}`, import.meta.url));

export const readVectors = () => JSON.parse(readFileSync(vectorFile("vectors.json"), "utf8"));

export const trustOf = ({ keys, head, witnesses = [], roots = [] }) => ({
  keys,
  head: head ?? undefined,
  witnesses: witnesses.map(namedKeyIn),
  roots: roots.map((file) => readFileSync(vectorFile(file), "utf8")),
});

/** The newest format's. An earlier one's were written by its release, and are kept as they are. */
const FOLDER = `${FORMATS.length}/`;

/** Runs councils on the rehearsal model, and writes their bundles, good and damaged, with what a verifier must say. */
export async function makeVectors(useService) {
  const { witness, authority, config } = await useOutside();
  const service = await useService({ config });
  const { convene, settings } = service;
  const { did, secret } = readKeys(settings.keyFile);
  const vectors = readVectors().filter(({ file }) => !file.startsWith(FOLDER));
  mkdirSync(vectorFile(FOLDER), { recursive: true });
  const write = (file, bytes) => writeFileSync(vectorFile(FOLDER + file), bytes);
  const expecting = (file, verdict, findings, trust) =>
    vectors.push({ file: FOLDER + file, keys: [did], head: null, ...trust, verdict, findings });
  const save = async (file, council) => write(file, (await council.send("GET", "/bundle")).bytes);
  const damaged = (list, good) => {
    for (const [name, finding, damage] of list) {
      write(`${String(name)}.car`, damage(good, secret));
      expecting(`${String(name)}.car`, "faulty", [finding]);
    }
  };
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
  damaged(DAMAGE, bytes);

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
  damaged(ANNEX_DAMAGE, annexed);

  const evidence = [
    { text: "The lease ends in May." },
    { text: "Counsel advises us to settle for 412,000.", sealed: true },
  ];
  const advised = await convene({
    protocol: "vote",
    models,
    evidence,
    require_approval: ["ruling"],
  });
  await advised.rest();
  const { manifest_id } = await advised.command("/approvals/A1", { decision: "approve" });
  const { bytes: withheld } = await advised.send("GET", "/bundle?withhold=E2&reason=Privilege");
  write("withheld.car", withheld);
  expecting("withheld.car", "intact", [], { head: manifest_id });
  damaged(WITHHELD_DAMAGE, withheld);
  await advised.post("/erasures", { item: "E2", reason: "On request", all_written: true });
  const { bytes: erased } = await advised.send("GET", "/bundle");
  write("erased.car", erased);
  expecting("erased.car", "intact", [], { head: manifest_id });
  write("erasure-dropped.car", forge(erased, secret, { root: ({ annex }) => void annex.pop() }));
  expecting("erasure-dropped.car", "faulty", ["block_missing"]);

  await witness.admit(service.ledger.log);
  await seenByAll(service);
  write("root.pem", readFileSync(authority.rootFile));
  write("other-root.pem", readFileSync((await useAuthority()).rootFile));
  const [witnesses, roots] = [[witness.key], [`${FOLDER}root.pem`]];
  const { bytes: witnessed } = await stopped.send("GET", "/bundle");
  write("witnessed.car", witnessed);
  expecting("witnessed.car", "sound", [], { witnesses, roots });
  expecting("witnessed.car", "faulty", ["unwitnessed"], { witnesses: [(await useWitness()).key] });
  expecting("witnessed.car", "faulty", ["unwitnessed"], { roots: [`${FOLDER}other-root.pem`] });
  damaged(PROOF_DAMAGE, witnessed);
  const stray = new Uint8Array(authority.stray());
  const unwitnessed = {
    "another-digest": [{ roots }, { proof: (proof) => void (proof.timestamps = [stray]) }],
    // The time of a cosignature follows its key's id.
    backdated: [
      { witnesses },
      {
        proof: (proof) =>
          void (proof.checkpoint = proof.checkpoint.replace(/(?<=— witness\.example ).*/, (line) =>
            Buffer.from(line, "base64").fill(0, 4, 9).toString("base64"),
          )),
      },
    ],
    "rewritten-by-its-operator": [
      { witnesses, roots },
      { manifest: (one) => void (one.created_at -= 86_400_000) },
    ],
  };
  for (const [name, [trust, edits]] of Object.entries(unwitnessed)) {
    write(`${name}.car`, forge(witnessed, secret, edits));
    expecting(`${name}.car`, "sound", []);
    expecting(`${name}.car`, "faulty", ["unwitnessed"], trust);
  }

  const newer = rotateKeys(settings.keyFile).did;
  await stopped.post("/archive");
  await save("rotated.car", stopped);
  expecting("rotated.car", "sound", [], { keys: [did, newer] });
  expecting("rotated.car", "faulty", ["receipt_untrusted"], { keys: [newer] });
  writeFileSync(vectorFile("vectors.json"), `${JSON.stringify(vectors, null, 2)}\n`);
}
