// The entry point of the process that reads files, so that no file can stall or crash the service.
import { Worker } from "node:worker_threads";
import { OverLimit, Unreadable } from "../extraction.ts";
import { readFile } from "../index.ts";
import { readProse } from "../text/prose.ts";
import type { Job, ReaderMessage } from "./parent.ts";

const MOST_MEMORY = 1_500_000_000;

/** Few enough that the service takes in each message in a moment. */
const SPANS_A_MESSAGE = 5000;

// On a thread of its own, since a reader may never yield, and the heap's limit leaves out buffers.
const WATCHDOG = `const parent = process.ppid;
setInterval(() => {
  if (process.memoryUsage.rss() > ${MOST_MEMORY} || process.ppid !== parent) process.kill(process.pid, "SIGKILL");
}, 50);`;
new Worker(WATCHDOG, { eval: true }).unref();

const say = (message: ReaderMessage): Promise<unknown> =>
  new Promise((sent) => process.send?.(message, sent));

async function work({ name, bytes: given, encoding }: Job): Promise<void> {
  // They arrive at any offset in their message. At an odd one, Node's search for UTF-16 text never ends.
  const bytes = Buffer.from(new Uint8Array(given).buffer);
  try {
    const { text, spans, notes, kind } =
      name === null
        ? { ...readProse(bytes.toString()), kind: "text" }
        : await readFile(name, bytes, encoding);
    for (let at = 0; at < spans.length; at += SPANS_A_MESSAGE)
      await say({ spans: spans.slice(at, at + SPANS_A_MESSAGE) });
    const encoded = Buffer.from(text);
    await say({ text: encoded.equals(bytes) ? null : encoded, notes, kind });
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    await say({ refused: error.message, isOverLimit: error instanceof OverLimit });
  }
}

process.on("message", (job: Job) => void work(job));
