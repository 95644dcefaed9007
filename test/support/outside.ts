// Outside parties that others wrote: litewitness as a witness, and `openssl ts` as a timestamp authority.
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll } from "vitest";
import { checkpointIn, verifierKeyOf } from "../../ledger/log/notes.ts";
import { scratchFolder } from "./files.ts";
import { unusedPort } from "./ports.ts";

function inNewFolder() {
  const cwd = scratchFolder();
  const env = { ...process.env, SSH_AUTH_SOCK: "agent" };
  const run = (line, ...more) => {
    const [program, ...args] = line.split(" ");
    return execFileSync(program, [...args, ...more], { cwd, env, stdio: "pipe" });
  };
  return { cwd, run };
}

export async function useWitness(name = "witness.example") {
  const [{ cwd, run }, port] = [inNewFolder(), await unusedPort()];
  const keep = (line) => {
    const [program, ...args] = line.split(" ");
    const child = spawn(program, args, { cwd, stdio: "ignore" });
    afterAll(() => void child.kill());
    return once(child, "spawn");
  };
  run("ssh-keygen -q -t ed25519 -f key -N", "");
  await keep("ssh-agent -D -a agent");
  while (!existsSync(join(cwd, "agent"))) await sleep(20);
  run("ssh-add key");
  const fingerprint = /SHA256:\S+/.exec(run("ssh-keygen -l -f key.pub"))[0];
  await keep(
    `litewitness -name ${name} -ssh-agent agent -key ${fingerprint} -listen 127.0.0.1:${port}`,
  );
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(url).catch(() => null))) await sleep(20);

  const own = Buffer.from(readFileSync(join(cwd, "key.pub"), "utf8").split(" ")[1], "base64");
  const typed = Buffer.from([4, ...own.subarray(-32)]);
  const id = createHash("sha256").update(`${name}\n`).update(typed).digest("hex").slice(0, 8);
  return {
    url,
    key: `${name}+${id}+${typed.toString("base64")}`,
    async admit(log) {
      const { note, key: did } = await log.checkpoint();
      const { origin } = checkpointIn(note);
      run(`witnessctl add-log -origin ${origin}`);
      run(`witnessctl add-key -origin ${origin} -key ${verifierKeyOf({ name: origin, did })}`);
    },
  };
}

const CONFIG = `
[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
[signer]
extendedKeyUsage = critical, timeStamping
keyUsage = critical, digitalSignature
`;

export async function useAuthority() {
  const { cwd, run } = inNewFolder();
  writeFileSync(join(cwd, "config"), CONFIG);
  writeFileSync(join(cwd, "serial"), "01\n");
  const fresh = "openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
  run(`${fresh} -x509 -days 36500 -subj /CN=root.example -keyout root.key -out root.pem`);
  run(`${fresh} -subj /CN=stamps.example -keyout signer.key -out signer.csr`);
  run(
    "openssl x509 -req -in signer.csr -CA root.pem -CAkey root.key -days 36500 -extfile config -extensions signer -out signer.pem",
  );
  function reply(query) {
    writeFileSync(join(cwd, "query"), query);
    return run("openssl ts -reply -config config -queryfile query");
  }
  const received = [];
  const server = createServer((request, response) => {
    void buffer(request).then((query) => {
      received.push(query);
      response.end(reply(query));
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterAll(() => void server.close());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    rootFile: join(cwd, "root.pem"),
    received,
    /** A good token, for other words. */
    stray: () => reply(run("openssl ts -query -sha256 -cert -data config")),
  };
}

/** Both, with the config that names them. */
export async function useOutside() {
  const [witness, authority] = [await useWitness(), await useAuthority()];
  const log = {
    witnesses: [{ url: witness.url, key: witness.key }],
    timestamp_authorities: [authority.url],
    every_seconds: 0.1,
  };
  return { witness, authority, config: { log } };
}

/** Waits until both have seen all that is in the log. */
export async function seenByAll({ ledger: { log }, settings }) {
  const { size } = await log.checkpoint();
  for (const { name } of settings.log.parties)
    while ((await log.seenBy(name)) < size) await sleep(20);
}
