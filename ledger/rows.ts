// The columns of a council's row that follow from its manifest and its annex.
import { sql } from "kysely";
import { bare, digestOf } from "../core/base/text.ts";
import { standingOf, type Addition } from "../core/record/annex.ts";
import type { Council, Manifest } from "../core/record/council.ts";
import type { Database, Tables } from "./sql/tables.ts";

export const questionDigest = ({ brief }: Council): string => digestOf(bare(brief.question));

export const relationsOf = (
  manifest: Manifest,
): Pick<Tables["councils"], "follows" | "supersedes" | "asked" | "pack"> => ({
  follows: manifest.follows,
  supersedes:
    manifest.setup.followed?.is_superseded && !manifest.archived
      ? manifest.setup.followed.council_id
      : null,
  asked: questionDigest(manifest),
  pack: manifest.evidence_pack_id,
});

/** A date for review that has changed needs a new timer. */
export async function putStanding(db: Database, head: Manifest, annex: Addition[]): Promise<void> {
  const { due_at, ...standing } = standingOf(head, annex);
  const review_state =
    due_at === null
      ? null
      : sql<"unset">`case when review_due = ${due_at} then review_state else 'unset' end`;
  await db
    .updateTable("councils")
    .set({ ...standing, review_due: due_at, review_state })
    .where("id", "=", head.council_id)
    .execute();
}
