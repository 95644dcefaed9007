// The second verifier. These need Python with verifier/requirements.txt, named by PYTHON or on the PATH.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyFile } from "../../ledger/bundle-file.ts";
import { blindDamage } from "../support/damage.ts";
import { scratchFolder } from "../support/files.ts";
import { readVectors, trustOf, vectorFile } from "../support/vectors.ts";

function python(...args) {
  const program = process.env.PYTHON ?? "python3";
  const ran = spawnSync(program, ["verifier/verify.py", ...args], {
    encoding: "utf8",
    timeout: 100_000,
    maxBuffer: 1e8,
  });
  // Beside JSON, it says on standard error that it does not check the process. Anything more is a crash.
  expect([ran.error, ran.stderr]).toEqual([undefined, expect.stringMatching(/^(.*process.*\n)?$/)]);
  return ran;
}

const namesIn = ({ findings }) =>
  [...new Set(findings.map(({ finding }) => finding))].toSorted((a, b) => a.localeCompare(b));

test.each(readVectors())(
  "$file is $verdict $findings",
  ({ file, keys, head, witnesses = [], roots = [], verdict, findings }) => {
    const trust = [
      ...keys.flatMap((key) => ["--key", key]),
      ...(head ? ["--head", head] : []),
      ...witnesses.flatMap((key) => ["--witness", key]),
      ...roots.flatMap((root) => ["--timestamp-root", vectorFile(root)]),
    ];
    const { status, stdout } = python(vectorFile(file), ...trust, "--json");
    const result = JSON.parse(stdout);
    expect([status, result.verdict, namesIn(result)]).toEqual([
      { sound: 0, faulty: 1, intact: 3 }[verdict],
      verdict,
      findings,
    ]);
  },
);

test.each(["manifest", "receipt", "bundle"])("a newer %s is unchecked, with advice", (kind) => {
  expect(python(vectorFile(`2/newer-${kind}.car`)).stdout).toMatch(
    new RegExp(`council-${kind}/99.*unchecked.*Upgrade`),
  );
});

test("the two verifiers give the same times for when a record existed", async () => {
  const vector = readVectors().find(({ witnesses, roots }) => witnesses && roots);
  const { witnessed } = await verifyFile(vectorFile(vector.file), trustOf(vector));
  const { stdout } = python(
    vectorFile(vector.file),
    "--witness",
    vector.witnesses[0],
    "--timestamp-root",
    vectorFile(vector.roots[0]),
  );
  expect(witnessed).toHaveLength(2);
  expect(stdout.match(/(?<=no later than ).{19}/g)).toEqual(
    witnessed.map(({ no_later_than }) => no_later_than.slice(0, 19)),
  );
});

test("with no key it never says sound", () => {
  expect(python(vectorFile("2/vote.car")).stdout).not.toMatch(/sound/i);
});

test("no blind damage passes, crashes or hangs it, and the two verifiers give one verdict", async () => {
  const folder = scratchFolder();
  const files = blindDamage(readFileSync(vectorFile("2/vote.car")), 400).map((bytes, index) => {
    writeFileSync(join(folder, `${index}.car`), bytes);
    return join(folder, `${index}.car`);
  });
  const results = python(...files, "--json")
    .stdout.trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(results.map(({ verdict }) => verdict)).toEqual(files.map(() => "faulty"));
  for (const { file, verdict } of results)
    expect((await verifyFile(file, { keys: [] })).verdict).toBe(verdict);
});
