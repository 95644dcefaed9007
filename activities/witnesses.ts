// Keeps the log's checkpoint up to date, and takes it to each witness and timestamp authority. Only hashes leave, and no council waits.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import { clip, oneLine, printable } from "../core/base/text.ts";
import type { Log, Signed } from "../ledger/log/log.ts";
import { checkpointIn, cosignedAt, type NamedKey } from "../ledger/log/notes.ts";
import type { Dependencies } from "./dependencies.ts";
import { outbound } from "./outbound.ts";

/** One with a key is a witness, and one without is an authority. */
export interface Party {
  name: string;
  url: string;
  key?: NamedKey;
}

export interface LogSettings {
  parties: Party[];
  everyMs: number;
}

const DEADLINE_MS = 15_000;

const OUT = outbound({ maxResponseSize: 100_000 });

const RESTORED =
  "That happens when the store is restored from an older backup. Keep the witness's last checkpoint, which shows what was lost, and then run `council checkpoint --restart`";

async function post(
  url: string,
  type: string,
  body: Uint8Array | string,
  stopping: AbortSignal,
): Promise<[number, Buffer]> {
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(DEADLINE_MS)]);
  const answer = await request(url, {
    method: "POST",
    headers: { "content-type": type },
    body,
    dispatcher: OUT,
    signal,
  });
  return [answer.statusCode, Buffer.from(await answer.body.arrayBuffer())];
}

/** By C2SP's tlog-witness. A witness that has seen another size than was thought says which. */
async function cosignature(
  log: Log,
  { name, url }: Party,
  key: NamedKey,
  { size, note }: Signed,
  stopping: AbortSignal,
): Promise<string> {
  for (let [old, tries] = [(await log.seenBy(name)) ?? 0, 1]; ; tries++) {
    const proof = (await log.consistency(old, size))
      .map((hash) => `${hash.toString("base64")}\n`)
      .join("");
    const [status, body] = await post(
      `${url}/add-checkpoint`,
      "text/plain; charset=utf-8",
      `old ${old}\n${proof}\n${note}`,
      stopping,
    );
    if (status === 409 && /^\d{1,15}\n?$/.test(body.toString()) && tries < 3) {
      old = Number(body.toString());
      if (old > size)
        throw new Error(`it has seen ${old} entries of this log, which has ${size}. ${RESTORED}`);
      continue;
    }
    if (status === 422) throw new Error(`it has seen other entries than this log has. ${RESTORED}`);
    if (status === 403 || status === 404)
      throw new Error(
        "it does not know this log, or its key. Give its operator what `council checkpoint --key` prints",
      );
    if (status !== 200) throw new Error(`it answered ${status}`);
    const own = body
      .toString()
      .split(/(?<=\n)/)
      .find((line) => {
        const cosigned = checkpointIn(note + line);
        return cosigned && cosignedAt(cosigned, key) !== null;
      });
    if (own) return own;
    throw new Error("its answer has no cosignature by the key in the config file");
  }
}

async function timestamp({ url }: Party, { note }: Signed, stopping: AbortSignal): Promise<string> {
  const { requestFor, tokenIn } = await import("../ledger/log/timestamps.ts");
  const [text, nonce] = [checkpointIn(note)?.text ?? "", randomBytes(8).readBigUInt64BE()];
  const [status, body] = await post(
    url,
    "application/timestamp-query",
    requestFor(text, nonce),
    stopping,
  );
  if (status !== 200) throw new Error(`it answered ${status}`);
  if (tokenIn(body, text).info.nonce?.toBigInt() !== nonce)
    throw new Error("its token is for another request");
  return body.toString("base64");
}

async function attest(
  log: Log,
  party: Party,
  signed: Signed,
  stopping: AbortSignal,
): Promise<void> {
  const [{ name, key }, { size }] = [party, signed];
  if (size <= ((await log.seenBy(name)) ?? 0)) return;
  try {
    const proof = await (key
      ? cosignature(log, party, key, signed, stopping)
      : timestamp(party, signed, stopping));
    await log.attest({ party: name, size, kind: key ? "cosignature" : "timestamp", proof });
  } catch (error) {
    const { message, code = "" } = error as NodeJS.ErrnoException;
    if (!stopping.aborted)
      await log.noteFailure(name, clip(printable(oneLine(message || code)), 400));
  }
}

/** Runs until the worker stops. What fails is tried again at the next turn, with all that has come since. */
export async function keepLog(
  { ledger, log, stopping }: Pick<Dependencies, "ledger" | "log" | "stopping">,
  { parties, everyMs }: LogSettings,
): Promise<void> {
  for (let isLast = false; !isLast;) {
    isLast = await sleep(everyMs, false, { signal: stopping }).catch(() => true);
    try {
      const signed = await ledger.log.checkpoint(stopping);
      if (!isLast)
        await Promise.all(parties.map((party) => attest(ledger.log, party, signed, stopping)));
    } catch (error) {
      if (!isLast)
        log.warn(
          { err: error },
          "the log could not be brought up to date, and will be tried again",
        );
    }
  }
}
