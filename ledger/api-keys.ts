// API keys. Each is 256 random bits, so a plain hash is as good as a slow one.
import { createHash, randomBytes } from "node:crypto";
import { Refusal } from "../core/base/refusal.ts";
import { grantsSchema, type Member } from "../core/contract/roles.ts";
import { DEFAULT_WORKSPACE } from "../core/record/council.ts";
import type { Engine } from "./sql/engine.ts";
import { isRecent } from "./sql/migrations.ts";
import { atomically } from "./sql/store.ts";
import type { Tables } from "./sql/tables.ts";

export interface StoredKey extends Member {
  created_at: number;
  revoked_at: number | null;
}

export const hashOfKey = (secret: string): string =>
  createHash("sha256").update(secret).digest("hex");

const memberIn = ({ name, roles, grants }: Tables["api_keys"]): Member => ({
  name,
  grants: grantsSchema.parse(
    grants ? JSON.parse(grants) : { [DEFAULT_WORKSPACE]: roles.split(",") },
  ),
});

export class ApiKeys {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Gives the secret, which is kept nowhere. */
  async add({ name, grants }: Member, now: number): Promise<string> {
    const roles = grants.get(DEFAULT_WORKSPACE) ?? [];
    const isPlain = grants.size === 1 && roles.length > 0;
    if (!isPlain && !isRecent(this.#engine))
      throw new Refusal(
        "not_allowed",
        "The store is from before workspaces. Start the service once, which upgrades it.",
      );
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
        .values({
          sha256: hashOfKey(secret),
          name,
          roles: roles.join(),
          created_at: now,
          ...(!isPlain && { grants: JSON.stringify(Object.fromEntries(grants)) }),
        })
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
    const query = this.#engine.db.selectFrom("api_keys").selectAll();
    const rows = await query.orderBy("name").orderBy("created_at").execute();
    return rows.map((row) => ({
      ...memberIn(row),
      created_at: row.created_at,
      revoked_at: row.revoked_at,
    }));
  }

  async holderOf(sha256: string): Promise<Member | null> {
    const live = this.#engine.db.selectFrom("api_keys").selectAll().where("revoked_at", "is", null);
    const row = await live.where("sha256", "=", sha256).executeTakeFirst();
    return row ? memberIn(row) : null;
  }

  async wereEverMade(): Promise<boolean> {
    return (
      (await this.#engine.db.selectFrom("api_keys").select("name").limit(1).execute()).length > 0
    );
  }
}
