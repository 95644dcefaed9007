import type { Manifest } from "../core/record/council.ts";
import { ApiKeys } from "./api-keys.ts";
import { newBlockCache, type BlockCache } from "./block-reader.ts";
import { Reader } from "./reader.ts";
import type { Engine } from "./sql/engine.ts";
import { GroupCommit } from "./sql/group.ts";
import { atomically, openStore } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";
import { Stalls } from "./stalls.ts";
import { Transaction, type Signer } from "./transaction.ts";
import { Waits } from "./waits.ts";
import { Watch } from "./watch.ts";

const READ_ONLY: Signer = () => {
  throw new Error("This ledger was opened with no signing key");
};

export class Ledger extends Reader {
  readonly engine: Engine;
  readonly apiKeys: ApiKeys;
  readonly watch: Watch;
  readonly stalls: Stalls;
  readonly waits: Waits;
  /** Told of each revision that this process has committed. */
  onRevision: (manifest: Manifest) => void = () => undefined;
  readonly #cache: BlockCache;
  readonly #signer: Signer;
  readonly #group: GroupCommit | null;

  private constructor(engine: Engine, cache: BlockCache, signer: Signer) {
    super(engine, engine.db, cache);
    this.engine = engine;
    this.apiKeys = new ApiKeys(engine);
    this.watch = new Watch(engine.db);
    this.stalls = new Stalls(engine.db, (id) => this.watch.changed(id));
    this.waits = new Waits(engine.db);
    this.#signer = signer;
    this.#cache = cache;
    this.#group = engine.hasOneWriter ? new GroupCommit(engine) : null;
  }

  /** Only a service, which signs, upgrades a store: a backup or a look at one must leave it to the release that has it. */
  static async open(address: string, signer = READ_ONLY): Promise<Ledger> {
    return new Ledger(
      await openStore(address, { upgrade: signer !== READ_ONLY }),
      newBlockCache(),
      signer,
    );
  }

  /** Runs `work` alone on its council. If it throws, nothing is stored. It may be run more than once. */
  async transact<T>(council: string, work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const tracked = async (db: Database): Promise<[T, Manifest[]]> => {
      const transaction = new Transaction(this.engine, db, this.#cache, this.#signer);
      return [await work(transaction), transaction.committed];
    };
    const [result, committed] = await (this.#group?.run(tracked) ??
      atomically(this.engine, { council }, tracked));
    for (const manifest of committed) this.onRevision(manifest);
    // A call that opens or settles is left to the watch's next look, since few wait for that.
    if (committed.length > 0) this.watch.changed(council);
    return result;
  }

  /**
   * Notes the key that this process signs with, which is the first of `dids`. If the store has been
   * signed, and by none of them, it notes nothing and gives the keys that it has had.
   */
  async registerSigner(dids: string[]): Promise<string[]> {
    const [did = ""] = dids;
    const known = async (db = this.db): Promise<string[]> =>
      (await db.selectFrom("signers").select("did").execute()).map((row) => row.did);
    if ((await known()).includes(did)) return [];
    return atomically(this.engine, "everything", async (db) => {
      const others = await known(db);
      if (others.length > 0 && !others.some((other) => dids.includes(other))) return others;
      await db
        .insertInto("signers")
        .values({ did })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return [];
    });
  }

  async check(): Promise<void> {
    await this.db.selectFrom("councils").select("id").limit(1).execute();
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
