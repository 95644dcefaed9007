// What people do to a council besides running it: comments on the way, and after the ruling an annex and an erasure.
import { sql } from "kysely";
import type { Annex, Manifest } from "../../client/types.ts";
import { hash } from "../../core/base/seeded.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { privateText, type Caller } from "./caller.ts";

/** What its caller was told had been done. */
export interface Acts {
  comments: string[];
  annex: Annex["items"][number]["kind"][];
}

export class People {
  readonly acts: Acts = { comments: [], annex: [] };
  readonly #caller: Caller;
  readonly #seed: string;
  #rolls = 0;

  constructor(caller: Caller, seed: string) {
    this.#caller = caller;
    this.#seed = seed;
  }

  #oneIn(times: number): boolean {
    return hash(`${this.#seed} ${this.#rolls++}`) % times === 0;
  }

  /** Whether it did. A council that is complete by now, or has no turn that would hear it, refuses. */
  async mayComment({ council_id }: Manifest): Promise<boolean> {
    if (this.acts.comments.length >= 2 || !this.#oneIn(3)) return false;
    const text = `Objection ${this.acts.comments.length + 1}: has anyone asked the support team?`;
    const answer = await this.#caller.ask("POST", `/v1/councils/${council_id}/comments`, { text });
    if (answer.status === 409) return false;
    if (answer.status !== 200) throw new Error(`A comment on ${council_id}: ${answer.text}`);
    this.acts.comments.push(text);
    return true;
  }

  async afterRuling({ council_id }: Manifest): Promise<void> {
    const path = `/v1/councils/${council_id}`;
    const additions = [
      { kind: "outcome", result: "right" },
      { kind: "note", note: "It went as planned." },
    ] as const;
    for (const addition of additions.filter(() => this.#oneIn(2))) {
      await this.#caller.send("POST", `${path}/annex`, addition);
      this.acts.annex.push(addition.kind);
    }
    if (!this.#oneIn(4)) return;
    await this.#caller.send("POST", `${path}/erasures`, { item: "E1", reason: "On request" });
    this.acts.annex.push("erased");
  }
}

/** Each act is on record once, and an item's words are in the store unless it was erased. */
export async function peopleFaults(
  ledger: Ledger,
  { council_id, comments }: Manifest,
  number: number,
  acts: Acts,
): Promise<string[]> {
  const annex = await ledger.annexes.of(council_id);
  const holder = await ledger.engine.db
    .selectFrom("blocks")
    .select("cid")
    .where(sql<boolean>`position(${Buffer.from(privateText(number))} in bytes) > 0`)
    .limit(1)
    .executeTakeFirst();
  const checks = {
    "its comments are not those that were made":
      comments.map(({ text }) => text).join() !== acts.comments.join(),
    "its annex is not what was added": annex.map(({ kind }) => kind).join() !== acts.annex.join(),
    "the store still has its erased item": acts.annex.includes("erased") && holder,
    "the store has lost its item": !acts.annex.includes("erased") && !holder,
  };
  return Object.entries(checks).flatMap(([fault, fails]) =>
    fails ? `Council ${council_id}: ${fault}.` : [],
  );
}
