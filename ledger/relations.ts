// How councils stand to one another, and to their reviews.
import { isDeepStrictEqual } from "node:util";
import type { SelectQueryBuilder } from "kysely";
import { itemDigests } from "../core/evidence/digest.ts";
import { isLarge, type Pack } from "../core/evidence/pack.ts";
import type { Result, Standing } from "../core/record/annex.ts";
import type { Council, EarlierCouncil } from "../core/record/council.ts";
import { MOST_EARLIER } from "../core/wording/phrases.ts";
import type { BlockStore } from "./block-store.ts";
import { readManifest } from "./manifests.ts";
import { readPack } from "./packs.ts";
import { questionDigest } from "./rows.ts";
import type { Tables } from "./sql/tables.ts";

/** The rows of one workspace. */
export type Councils = SelectQueryBuilder<Tables, "councils", Record<never, never>>;

/** Other packs that are read, to see whether they differ only in white space and the like. */
const MOST_COMPARED = 10;

export class Relations {
  readonly #councils: () => Councils;
  readonly #blocks: BlockStore;

  constructor(councils: () => Councils, blocks: BlockStore) {
    this.#councils = councils;
    this.#blocks = blocks;
  }

  async followersOf(manifestId: string): Promise<string[]> {
    const query = this.#councils().select("id").where("follows", "=", manifestId);
    return (await query.orderBy("created_at").orderBy("id").execute()).map(({ id }) => id);
  }

  /** By council id. One that has nothing of the kind has no entry. */
  async standings(ids: string[]): Promise<Map<string, Standing>> {
    if (ids.length === 0) return new Map();
    const rows = await this.#councils()
      .select(["id", "outcome", "superseded_by", "review_at", "review_due as due_at"])
      .where("id", "in", ids)
      .execute();
    return new Map(
      rows
        .filter((row) => row.outcome ?? row.superseded_by ?? row.review_at)
        .map(({ id, ...standing }) => [id, standing]),
    );
  }

  /** The councils that have an outcome. */
  judged(): Promise<{ id: string; outcome: Result }[]> {
    const query = this.#councils().select(["id", "outcome"]).where("outcome", "is not", null);
    return query.orderBy("created_at").orderBy("id").$narrowType<{ outcome: Result }>().execute();
  }

  /** The others that were started on this council's question and pack, the latest first. A large pack must be the very same. */
  async earlierThan(council: Council, pack: Pack): Promise<EarlierCouncil[] | null> {
    const asked = this.#councils()
      .where("asked", "=", questionDigest(council))
      .where("status", "!=", "draft")
      .where("id", "!=", council.council_id)
      .orderBy("created_at", "desc");
    const latest = await asked.select("pack").limit(MOST_COMPARED).execute();
    if (latest.length === 0) return null;
    const same = [pack.id];
    for (const id of new Set(latest.map((row) => row.pack ?? pack.id))) {
      const other =
        id === pack.id || isLarge(pack) ? null : await readPack(this.#blocks, id).catch(() => null);
      if (
        other &&
        !isLarge(other) &&
        isDeepStrictEqual(await itemDigests(other), await itemDigests(pack))
      )
        same.push(id);
    }
    const rows = await asked
      .select(["id", "status", "manifest_id", "erasures"])
      .where("pack", "in", same)
      .limit(MOST_EARLIER)
      .execute();
    const earlier = rows.map(async ({ id, status, manifest_id, erasures }) => {
      const head =
        status === "complete" && !erasures
          ? await readManifest(this.#blocks, manifest_id, "abridged").catch(() => null)
          : null;
      return { council_id: id, status, option: head?.ruling?.option ?? null };
    });
    return rows.length > 0 ? Promise.all(earlier) : null;
  }
}
