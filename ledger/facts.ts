// What a store knows of itself, by name.
import type { Database } from "./sql/tables.ts";

export async function factIn(db: Database, name: string): Promise<string | null> {
  return (
    (await db.selectFrom("facts").select("value").where("name", "=", name).executeTakeFirst())
      ?.value ?? null
  );
}

export async function setFact(db: Database, name: string, value: string | null): Promise<void> {
  await (
    value === null
      ? db.deleteFrom("facts").where("name", "=", name)
      : db
          .insertInto("facts")
          .values({ name, value })
          .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
  ).execute();
}
