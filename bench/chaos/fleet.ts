// Two API processes and two workers. Each life of a worker has a model server of its own, so that a
// repeated request can be traced to the kill that excuses it.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { serveChat, type ChatServer } from "../../activities/chat-server.ts";
import type * as standIn from "../../activities/rehearsal/model.ts";
import { hash } from "../../core/base/seeded.ts";
import { startCouncil, type Started } from "../processes.ts";
import type { Life, Received } from "./checks.ts";

type Role = "api" | "worker";

export class Fleet {
  readonly received: Received[] = [];
  /** The build that each new process runs. */
  main: string;
  readonly #env: Record<string, string>;
  readonly #log: number;
  readonly #running: Record<Role, (Started & { life: Life })[]> = { api: [], worker: [] };
  readonly #models: ChatServer[] = [];

  constructor(env: Record<string, string>, log: number, main: string) {
    this.main = main;
    this.#env = env;
    this.#log = log;
  }

  get urls(): string[] {
    return this.#running.api.map(({ url }) => url);
  }

  /** Waits a few seconds for a worker to have a request in flight, since a blow to an idle one shows little. */
  async busyWorker(): Promise<number | undefined> {
    for (let waited = 0; waited < 8000; waited += await sleep(20, 20)) {
      const open = this.received.filter(({ answeredAt }) => answeredAt > Date.now());
      const slot = this.#running.worker.findIndex(({ life }) =>
        open.some(({ from }) => from === life),
      );
      if (slot >= 0) return slot;
    }
    return undefined;
  }

  /** A release's stand-in knows that release's prompts. */
  async #modelFor(from: Life): Promise<ChatServer> {
    const file = new URL("../activities/rehearsal/model.js", pathToFileURL(this.main));
    const { rehearse } = (await import(file.href)) as typeof standIn;
    return serveChat(async (request) => {
      const text = JSON.stringify(request.messages);
      const reply = rehearse(request);
      const delay = 200 + (hash(text) % 1500);
      this.received.push({
        council: Number(/Load test (\d+)/.exec(text)?.[1] ?? /\(case (\d+)\)/.exec(text)?.[1]),
        digest: createHash("sha256").update(text).digest("hex"),
        from,
        answeredAt: Date.now() + delay,
        tokens: reply.usage.input + reply.usage.output,
        micros: reply.usage.input + 2 * reply.usage.output,
      });
      return sleep(delay, reply);
    }, 0);
  }

  async start(role: Role, slot: number): Promise<void> {
    const life: Life = { killedAt: null };
    const model = await this.#modelFor(life);
    this.#models.push(model);
    const started = await startCouncil(
      role,
      { ...this.#env, OPENAI_BASE_URL: model.url },
      this.#log,
      [],
      this.main,
    );
    this.#running[role][slot] = { ...started, life };
  }

  async stop(role: Role, slot: number, signal: NodeJS.Signals): Promise<void> {
    const one = this.#running[role][slot];
    if (one?.child.exitCode !== null) throw new Error(`A council ${role} ended by itself`);
    if (signal === "SIGKILL") one.life.killedAt = Date.now();
    await one.stop(signal);
  }

  async close(): Promise<void> {
    await Promise.all(
      Object.values(this.#running)
        .flat()
        .map((one) => one.stop("SIGKILL")),
    );
    await Promise.all(this.#models.map((model) => model.close()));
  }
}
