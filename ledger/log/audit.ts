// Holds a store to its log, and that log to a checkpoint that was kept outside.
import { found, foundIf, type Finding } from "../../core/record/findings.ts";
import type { Ledger } from "../ledger.ts";
import type { Database } from "../sql/tables.ts";
import { grow, hashOver, type Node } from "./merkle.ts";
import { entryIn, type Checkpoint, type Entry } from "./notes.ts";

/** A checkpoint, and the entries under it if those were kept too. */
export interface Kept {
  checkpoint: Checkpoint;
  entries: string[];
}

export interface LogAudit {
  findings: (Finding & { council_id: string | null })[];
  /** The councils whose purge is in the log. */
  purged: string[];
}

function rootOf(entries: string[]): Buffer {
  const edge: Node[] = [];
  for (const [at, entry] of entries.entries()) grow(edge, at, entry);
  return hashOver(edge.map(({ hash }) => hash));
}

const isUnder = ({ size, root }: Checkpoint, entries: string[]): boolean =>
  entries.length >= size && rootOf(entries.slice(0, size)).equals(root);

/** The CID of each receipt and each entry of the annex that the store has of a council. */
async function heldOf(db: Database, id: string): Promise<Set<string>> {
  const receipts = db
    .selectFrom("revisions")
    .select("receipt_id as cid")
    .where("council_id", "=", id);
  const rows = await receipts
    .unionAll(db.selectFrom("annex").select("entry_id as cid").where("council_id", "=", id))
    .execute();
  return new Set(rows.map(({ cid }) => cid));
}

function whyNotUnder({ checkpoint: { size }, entries }: Kept, own: number): string {
  const naming =
    entries.length > 0
      ? ""
      : " To have each council named, audit against a file from `council checkpoint --entries`.";
  return own < size
    ? `The log has ${own} entries, and the checkpoint ${size}. Either the store was restored from an older backup, or entries were dropped.${naming}`
    : `The log's first ${size} entries are not those of the checkpoint. Either it was rewritten, or the store went on from an older backup.${naming}`;
}

export async function auditLog({ log, engine }: Ledger, kept?: Kept): Promise<LogAudit> {
  const own: string[] = [];
  for await (const entry of log.entries()) own.push(entry);
  const general = kept
    ? [
        ...foundIf(!isUnder(kept.checkpoint, own), "log_differs", whyNotUnder(kept, own.length)),
        ...foundIf(
          kept.entries.length > 0 && !isUnder(kept.checkpoint, kept.entries),
          "proof_bad",
          "The file's entries are not those of its checkpoint.",
        ),
      ]
    : [];
  const byCouncil = new Map<string, Entry[]>();
  for (const entry of [...new Set([...(kept?.entries ?? []), ...own])]
    .map(entryIn)
    .filter(({ kind }) => kind !== "restart")) {
    if (!byCouncil.has(entry.council_id)) byCouncil.set(entry.council_id, []);
    byCouncil.get(entry.council_id)?.push(entry);
  }
  const audit: LogAudit = {
    findings: general.map((finding) => ({ ...finding, council_id: null })),
    purged: [],
  };
  for (const [council_id, entries] of byCouncil) {
    const held = await heldOf(engine.db, council_id);
    // A purge may have come since the entries were read.
    const latest =
      held.size === 0
        ? await engine.db
            .selectFrom("log")
            .select("entry")
            .where("council_id", "=", council_id)
            .execute()
        : [];
    if (latest.some(({ entry }) => entryIn(entry).kind === "purge")) {
      audit.purged.push(council_id);
      continue;
    }
    const gone = entries.find(({ kind, cid }) => kind !== "purge" && !held.has(cid));
    if (!gone) continue;
    const what =
      gone.kind === "annex" ? `Entry ${gone.number} of its annex` : `Its revision ${gone.number}`;
    const detail =
      held.size === 0
        ? "It was dropped: it is in the log, and neither in the store nor purged."
        : `It was rewritten or cut back. ${what} is not the one in the log.`;
    audit.findings.push({ ...found("log_differs", detail), council_id });
  }
  return audit;
}
