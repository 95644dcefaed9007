import { LRUCache } from "lru-cache";
import { DEFAULT_WORKSPACE, type Manifest } from "../core/record/council.ts";
import { ApiKeys } from "./api-keys.ts";
import { newBlockCache, type BlockCache } from "./block-reader.ts";
import { Log } from "./log/log.ts";
import { Reader } from "./reader.ts";
import { Sessions } from "./sessions.ts";
import type { Engine } from "./sql/engine.ts";
import { GroupCommit } from "./sql/group.ts";
import { atomically, openStore } from "./sql/store.ts";
import type { Database } from "./sql/tables.ts";
import { Stalls } from "./stalls.ts";
import { Transaction, type Signer } from "./transaction.ts";
import { Waits } from "./waits.ts";
import { Watch } from "./watch.ts";
import { workspaceOf, workspacesIn } from "./workspaces.ts";

const READ_ONLY: Signer = () => {
  throw new Error("This ledger was opened with no signing key");
};

/** What the ledgers of all workspaces have in common. */
interface Shared extends Pick<
  Ledger,
  "engine" | "apiKeys" | "log" | "sessions" | "watch" | "stalls" | "waits"
> {
  cache: BlockCache;
  signer: Signer;
  /** As many as there had been when the cache was last emptied. */
  erasures: number;
  group: GroupCommit | null;
  ledgers: Map<string, Ledger>;
  /** A council never changes its workspace. */
  homes: LRUCache<string, string>;
  starters: LRUCache<string, string>;
}

function sharedOn(engine: Engine, signer: Signer): Shared {
  const watch = new Watch(engine.db);
  return {
    engine,
    signer,
    watch,
    apiKeys: new ApiKeys(engine),
    log: new Log(engine, signer),
    erasures: 0,
    sessions: new Sessions(engine.db),
    stalls: new Stalls(engine.db, (id) => watch.changed(id)),
    waits: new Waits(engine.db),
    cache: newBlockCache(),
    group: engine.hasOneWriter ? new GroupCommit(engine) : null,
    ledgers: new Map(),
    homes: new LRUCache({ max: 10_000 }),
    starters: new LRUCache({ max: 10_000 }),
  };
}

/** One workspace's. The one that is opened is the default workspace's, and `within` and `of` give the others. */
export class Ledger extends Reader {
  readonly engine: Engine;
  readonly apiKeys: ApiKeys;
  readonly log: Log;
  readonly sessions: Sessions;
  readonly watch: Watch;
  readonly stalls: Stalls;
  readonly waits: Waits;
  /** On the one that was opened: told of each revision that this process has committed, in any workspace. */
  onRevision: (manifest: Manifest) => void = () => undefined;
  readonly #shared: Shared;

  private constructor(shared: Shared, workspace: string) {
    super(shared.engine, shared.engine.db, shared.cache, workspace);
    this.engine = shared.engine;
    this.apiKeys = shared.apiKeys;
    this.log = shared.log;
    this.sessions = shared.sessions;
    this.watch = shared.watch;
    this.stalls = shared.stalls;
    this.waits = shared.waits;
    this.#shared = shared;
    shared.ledgers.set(workspace, this);
  }

  /** Only a service, which signs, upgrades a store: a backup or a look at one must leave it to the release that has it. */
  static async open(address: string, signer = READ_ONLY): Promise<Ledger> {
    const engine = await openStore(address, { upgrade: signer !== READ_ONLY });
    return new Ledger(sharedOn(engine, signer), DEFAULT_WORKSPACE);
  }

  within(workspace: string): Ledger {
    return this.#shared.ledgers.get(workspace) ?? new Ledger(this.#shared, workspace);
  }

  /** A council's workspace. Null if there is no such council, unless this process has seen it before its purge. */
  async homeOf(id: string): Promise<string | null> {
    const { homes } = this.#shared;
    const home = homes.get(id) ?? (await workspaceOf(this.engine, id));
    if (home) homes.set(id, home);
    return home;
  }

  /** Who started a council, and in which workspace. */
  async starterOf(id: string): Promise<string> {
    const { starters } = this.#shared;
    const row = this.db.selectFrom("councils").select("started_by").where("id", "=", id);
    const starter =
      starters.get(id) ?? `${this.workspace} ${(await row.executeTakeFirst())?.started_by}`;
    starters.set(id, starter);
    return starter;
  }

  /** For work that is no caller's. */
  async of(id: string): Promise<Ledger> {
    return this.within((await this.homeOf(id)) ?? DEFAULT_WORKSPACE);
  }

  async everyWorkspace(): Promise<Ledger[]> {
    return (await workspacesIn(this.engine)).map((name) => this.within(name));
  }

  get signer(): Signer {
    return this.#shared.signer;
  }

  /** For work that has begun a transaction of its own. */
  transactionOn(db: Database): Transaction {
    return new Transaction(this.engine, db, this.#shared.cache, this.signer, this.workspace);
  }

  /** Empties this process's cache if any process has erased something since it last did. */
  async forgetErased(): Promise<void> {
    const rows = await this.db
      .selectFrom("councils")
      .select("erasures")
      .where("erasures", "is not", null)
      .execute();
    const count = rows.reduce((sum, { erasures }) => sum + (erasures ?? 0), 0);
    if (count !== this.#shared.erasures)
      for (const cache of Object.values(this.#shared.cache)) cache.clear();
    this.#shared.erasures = count;
  }

  /** Runs `work` alone on its council. If it throws, nothing is stored. It may be run more than once. */
  async transact<T>(council: string, work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const { group } = this.#shared;
    const tracked = async (db: Database): Promise<[T, Manifest[]]> => {
      const transaction = this.transactionOn(db);
      return [await work(transaction), transaction.committed];
    };
    const [result, committed] = await (group?.run(tracked) ??
      atomically(this.engine, { council }, tracked));
    for (const manifest of committed) this.within(DEFAULT_WORKSPACE).onRevision(manifest);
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
