// The one log of every workspace's receipts: its checkpoints, who outside has seen each, and the proofs that a bundle carries.
import { randomBytes } from "node:crypto";
import type { Proof } from "../../core/record/blocks.ts";
import { factIn, setFact } from "../facts.ts";
import type { SigningKey } from "../receipts.ts";
import type { Engine } from "../sql/engine.ts";
import { isRecent } from "../sql/migrations.ts";
import { atomically } from "../sql/store.ts";
import type { Database, Tables } from "../sql/tables.ts";
import { consistency, inclusion, type Range } from "./merkle.ts";
import { signedNote } from "./notes.ts";
import { append, hashOf, sizeOf, takeIn } from "./tree.ts";

export type Signed = Tables["checkpoints"];
export type Attestation = Tables["attestations"];

export interface Lag {
  /** How long the oldest checkpoint that it has not seen has waited. */
  ms: number;
  /** Why the last try failed, if it did. */
  failure: string | null;
}

const ORIGIN = "log origin";

const newOrigin = (): string => `council/${randomBytes(8).toString("hex")}`;

const latestIn = (db: Database): Promise<Signed | undefined> =>
  db.selectFrom("checkpoints").selectAll().orderBy("size", "desc").limit(1).executeTakeFirst();

export class Log {
  readonly #engine: Engine;
  readonly #db: Database;
  readonly #signer: () => SigningKey;

  constructor(engine: Engine, signer: () => SigningKey) {
    this.#engine = engine;
    this.#db = engine.db;
    this.#signer = signer;
  }

  #locked<T>(work: (db: Database) => Promise<T>): Promise<T> {
    return atomically(this.#engine, { council: "the log" }, work);
  }

  async #sign(db: Database): Promise<Signed> {
    const [size, latest] = [await sizeOf(db), await latestIn(db)];
    if (latest?.size === size) return latest;
    const [origin, key] = [(await factIn(db, ORIGIN)) ?? newOrigin(), this.#signer()];
    await setFact(db, ORIGIN, origin);
    const signed = {
      size,
      note: signedNote(origin, size, await hashOf(db, [0, size]), key),
      key: key.did,
      made_at: Date.now(),
    };
    await db.insertInto("checkpoints").values(signed).execute();
    return signed;
  }

  /** Takes in all that has been committed, and gives the checkpoint of that. The signal ends a long run early. */
  async checkpoint(signal?: AbortSignal): Promise<Signed> {
    for (;;) {
      const signed = await this.#locked(async (db) =>
        (await takeIn(db)) && !signal?.aborted ? null : this.#sign(db),
      );
      if (signed) return signed;
    }
  }

  /** Goes on under a new name, which witnesses take for a new log. It keeps every entry, and notes the name that it gave up. */
  async restart(): Promise<Signed> {
    await this.checkpoint();
    return this.#locked(async (db) => {
      await append(db, [
        { kind: "restart", council_id: "-", number: 0, cid: (await factIn(db, ORIGIN)) ?? "" },
      ]);
      await setFact(db, ORIGIN, newOrigin());
      return this.#sign(db);
    });
  }

  #hashes(ranges: Range[]): Promise<Buffer[]> {
    return Promise.all(ranges.map((range) => hashOf(this.#db, range)));
  }

  consistency(old: number, size: number): Promise<Buffer[]> {
    return this.#hashes(consistency(old, [0, size]));
  }

  /** The size of the last checkpoint that a party has seen. Null if it has seen none. */
  async seenBy(party: string): Promise<number | null> {
    const query = this.#db.selectFrom("attestations").select("size").where("party", "=", party);
    return (await query.orderBy("size", "desc").limit(1).executeTakeFirst())?.size ?? null;
  }

  async attest(attestation: Attestation): Promise<void> {
    await this.#db
      .insertInto("attestations")
      .values(attestation)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await this.noteFailure(attestation.party, null);
  }

  noteFailure(party: string, why: string | null): Promise<void> {
    return setFact(this.#db, `failure of ${party}`, why);
  }

  #firstPast(size: number): Promise<Signed | undefined> {
    return this.#db
      .selectFrom("checkpoints")
      .selectAll()
      .where("size", ">", size)
      .orderBy("size")
      .limit(1)
      .executeTakeFirst();
  }

  async lagOf(party: string, now: number): Promise<Lag> {
    const unseen = await this.#firstPast((await this.seenBy(party)) ?? 0);
    return {
      ms: Math.max(0, now - (unseen?.made_at ?? now)),
      failure: await factIn(this.#db, `failure of ${party}`),
    };
  }

  /** With its cosignatures, and the tokens for it. */
  async attested({
    size,
    note,
    key,
  }: Signed): Promise<Pick<Proof, "checkpoint" | "key" | "timestamps">> {
    const all = await this.#db
      .selectFrom("attestations")
      .selectAll()
      .where("size", "=", size)
      .orderBy("party")
      .execute();
    const of = (kind: Attestation["kind"]): string[] =>
      all.filter((one) => one.kind === kind).map(({ proof }) => proof);
    return {
      checkpoint: note + of("cosignature").join(""),
      key,
      timestamps: of("timestamp").map((token) => Buffer.from(token, "base64")),
    };
  }

  /** The latest that a witness has cosigned. */
  witnessed(): Promise<Signed | undefined> {
    const sizes = this.#db
      .selectFrom("attestations")
      .select("size")
      .where("kind", "=", "cosignature");
    return this.#db
      .selectFrom("checkpoints")
      .selectAll()
      .where("size", "in", sizes)
      .orderBy("size", "desc")
      .limit(1)
      .executeTakeFirst();
  }

  /** To the first checkpoint that has it and that each outside party has seen; or if none has, to the first that has it. */
  async proofsOf(councilId: string, cid: string): Promise<Proof[]> {
    if (!isRecent(this.#engine)) return [];
    const entries = this.#db
      .selectFrom("log")
      .select("position")
      .where("council_id", "=", councilId);
    const { position: index } =
      (await entries.where("entry", "like", `% ${cid}`).orderBy("position").executeTakeFirst()) ??
      {};
    if (index === undefined) return [];
    const seen = await this.#db
      .selectFrom("attestations")
      .select((select) => select.fn.min("size").as("first"))
      .where("size", ">", index)
      .groupBy("party")
      .orderBy("first")
      .execute();
    const proofs: Proof[] = [];
    for (const least of seen.length > 0 ? new Set(seen.map(({ first }) => first)) : [index + 1]) {
      const signed = await this.#firstPast(least - 1);
      if (!signed) continue;
      const path = await this.#hashes(inclusion(index, [0, signed.size]));
      proofs.push({
        format: "council-proof/1",
        of: cid,
        index,
        path,
        ...(await this.attested(signed)),
      });
    }
    return proofs;
  }

  async *entries(): AsyncGenerator<string> {
    for (let after: number | undefined = -1; isRecent(this.#engine) && after !== undefined;) {
      const page: Tables["log"][] = await this.#db
        .selectFrom("log")
        .selectAll()
        .where("position", ">", after)
        .orderBy("position")
        .limit(5000)
        .execute();
      for (const { entry } of page) yield entry;
      after = page.at(-1)?.position;
    }
  }
}
