// What the measures share: one model server, a folder, and contenders that are stopped at the end.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { newDataDir, startPeer, startService, type Contender, type Service } from "./contenders.ts";
import { installPeers } from "./install.ts";
import { startModel, type Model } from "./model.ts";

export class Rig {
  readonly model: Model;
  readonly folder = mkdtempSync(join(tmpdir(), "council-bench-"));
  readonly #started: Contender[] = [];

  private constructor(model: Model) {
    this.model = model;
  }

  static async open(): Promise<Rig> {
    return new Rig(await startModel());
  }

  keep<T extends Contender>(contender: T): T {
    this.#started.push(contender);
    return contender;
  }

  async service(dataDir = newDataDir(this.folder, this.model.url)): Promise<Service> {
    return this.keep(await startService(dataDir));
  }

  /** Council, and peers that are given the very requests that it sent. */
  async contenders(): Promise<[Service, ...Contender[]]> {
    const [installed, council] = [installPeers(), await this.service()];
    await this.model.behave({ keep: true });
    await runMany(council, 1);
    const bodies = (await this.model.behave({})).bodies.map((body) => JSON.parse(body) as object);
    if (bodies.length !== 12) throw new Error(`A council made ${bodies.length} calls`);
    const stages = [1, 5, 5, 1].map((width) => bodies.splice(0, width));
    const setup = { installed, folder: council.dataDir, modelUrl: this.model.url, stages };
    const peers = (["Promise.all", "LangGraph", "llm-council"] as const).map(async (peer) =>
      this.keep(await startPeer({ ...setup, peer })),
    );
    return [council, ...(await Promise.all(peers))];
  }

  async close(): Promise<void> {
    await Promise.all(this.#started.map((one) => one.stop()));
    this.model.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Every one must end with a full panel's ruling. */
export async function runMany(
  contender: Contender,
  count: number,
  inFlight = 1,
  afterEach?: () => void,
): Promise<void> {
  await pLimit(inFlight).map(Array.from({ length: count }), async () => {
    const ending = await contender.run({ id: randomUUID() });
    if (ending !== "full") throw new Error(`${contender.name} ended with ${ending}`);
    afterEach?.();
  });
}
