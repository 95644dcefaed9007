// API keys. Each is 256 random bits, so a plain hash is as good as a slow one.
import { createHash, randomBytes } from "node:crypto";
import { Refusal } from "../core/base/refusal.ts";
import type { KeyHolder, Role } from "../core/contract/roles.ts";
import type { Engine } from "./sql/engine.ts";
import { atomically } from "./sql/store.ts";

export interface StoredKey extends KeyHolder {
  created_at: number;
  revoked_at: number | null;
}

export const hashOfKey = (secret: string): string =>
  createHash("sha256").update(secret).digest("hex");

const rolesIn = (roles: string): Role[] => roles.split(",") as Role[];

export class ApiKeys {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Gives the secret, which is kept nowhere. */
  add({ name, roles }: KeyHolder, now: number): Promise<string> {
    const secret = `council_${randomBytes(32).toString("base64url")}`;
    return atomically(this.#engine, "everything", async (db) => {
      const live = db.selectFrom("api_keys").select("name").where("revoked_at", "is", null);
      if (await live.where("name", "=", name).executeTakeFirst())
        throw new Refusal(
          "not_allowed",
          `There is already a key named ${name}. Revoke it first, or choose another name.`,
        );
      await db
        .insertInto("api_keys")
        .values({ sha256: hashOfKey(secret), name, roles: roles.join(), created_at: now })
        .execute();
      return secret;
    });
  }

  /** Its row stays, so that revoking the last key does not open the service to all. */
  async revoke(name: string, now: number): Promise<void> {
    const live = this.#engine.db.updateTable("api_keys").where("revoked_at", "is", null);
    const rows = await live
      .where("name", "=", name)
      .set({ revoked_at: now })
      .returning("name")
      .execute();
    if (rows.length === 0)
      throw new Refusal(
        "not_found",
        `No key named ${name} is in use. \`council keys list\` shows them.`,
      );
  }

  async list(): Promise<StoredKey[]> {
    const query = this.#engine.db
      .selectFrom("api_keys")
      .select(["name", "roles", "created_at", "revoked_at"]);
    const rows = await query.orderBy("name").orderBy("created_at").execute();
    return rows.map((row) => ({ ...row, roles: rolesIn(row.roles) }));
  }

  async holderOf(sha256: string): Promise<KeyHolder | null> {
    const live = this.#engine.db
      .selectFrom("api_keys")
      .select(["name", "roles"])
      .where("revoked_at", "is", null);
    const row = await live.where("sha256", "=", sha256).executeTakeFirst();
    return row ? { name: row.name, roles: rolesIn(row.roles) } : null;
  }

  async wereEverMade(): Promise<boolean> {
    return (
      (await this.#engine.db.selectFrom("api_keys").select("name").limit(1).execute()).length > 0
    );
  }
}
