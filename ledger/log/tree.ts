// The log's rows. A commit writes none: what it leaves unlogged is taken in later, in batches, so no council waits for the log.
import type { Database } from "../sql/tables.ts";
import { grow, hashOver, placesOf, type Node, type Range } from "./merkle.ts";
import { entryText, type Entry } from "./notes.ts";

export const BATCH = 500;

export async function sizeOf(db: Database): Promise<number> {
  const last = await db
    .selectFrom("log")
    .select("position")
    .orderBy("position", "desc")
    .limit(1)
    .executeTakeFirst();
  return last ? last.position + 1 : 0;
}

async function nodesOver(db: Database, range: Range): Promise<Node[]> {
  const places = placesOf(range);
  const query = db
    .selectFrom("log_nodes")
    .selectAll()
    .where((where) => where.or(places.map((place) => where.and({ ...place }))));
  const rows = await query.orderBy("level", "desc").execute();
  if (rows.length < places.length)
    throw new Error("The log's tree is damaged. Run `council verify --store`");
  return rows.map(({ hash, ...place }) => ({ ...place, hash: Buffer.from(hash, "base64") }));
}

export const hashOf = async (db: Database, range: Range): Promise<Buffer> =>
  hashOver((await nodesOver(db, range)).map(({ hash }) => hash));

/** Under the log's lock, as is all that follows. */
export async function append(db: Database, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  const size = await sizeOf(db);
  const edge = await nodesOver(db, [0, size]);
  const rows = entries.map((entry, at) => ({
    position: size + at,
    council_id: entry.council_id,
    entry: entryText(entry),
  }));
  const nodes = rows.flatMap(({ position, entry }) => grow(edge, position, entry));
  await db.insertInto("log").values(rows).execute();
  await db
    .insertInto("log_nodes")
    .values(nodes.map((node) => ({ ...node, hash: node.hash.toString("base64") })))
    .execute();
}

/** One batch of the receipts and entries of annexes that it lacks, of all councils or of one. Gives whether there may be more. */
export async function takeIn(db: Database, councilId?: string): Promise<boolean> {
  const only = councilId === undefined ? {} : { council_id: councilId };
  const receipts = await db
    .updateTable("revisions")
    .set({ logged: 1 })
    .where(
      "manifest_id",
      "in",
      db
        .selectFrom("revisions")
        .select("manifest_id")
        .where("logged", "is", null)
        .where((where) => where.and(only))
        .orderBy("council_id")
        .orderBy("revision")
        .limit(BATCH),
    )
    .returning(["council_id", "revision as number", "receipt_id as cid"])
    .execute();
  const inOrder = <Row extends Omit<Entry, "kind">>(rows: Row[], kind: Entry["kind"]): Entry[] =>
    rows.toSorted((a, b) => a.number - b.number).map((row) => ({ ...row, kind }));
  await append(db, inOrder(receipts, "receipt"));
  if (receipts.length === BATCH) return true;
  const entries = await db
    .updateTable("annex")
    .set({ logged: 1 })
    .where("logged", "is", null)
    .where(
      "entry_id",
      "in",
      db
        .selectFrom("annex")
        .select("entry_id")
        .where("logged", "is", null)
        .where((where) => where.and(only))
        .orderBy("council_id")
        .orderBy("number")
        .limit(BATCH),
    )
    .returning(["council_id", "number", "entry_id as cid"])
    .execute();
  await append(db, inOrder(entries, "annex"));
  return entries.length === BATCH;
}

/** Before its rows go, in a transaction that bars every other. */
export async function logPurge(db: Database, council_id: string): Promise<void> {
  while (await takeIn(db, council_id));
  const last = await db
    .selectFrom("revisions")
    .select(["revision as number", "receipt_id as cid"])
    .where("council_id", "=", council_id)
    .orderBy("revision", "desc")
    .executeTakeFirst();
  await append(db, [{ kind: "purge", council_id, number: 0, cid: "none", ...last }]);
}
