// The people who are signed in. A session is the service's own, so it outlasts whatever befalls the provider.
import { randomBytes } from "node:crypto";
import type { Identity } from "../core/record/council.ts";
import { hashOfKey } from "./api-keys.ts";
import type { Database } from "./sql/tables.ts";

/** As the provider described them. */
export interface Person {
  name: string;
  identity: Identity;
  groups: string[];
}

export const SESSION_PREFIX = "council-session_";

export class Sessions {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Gives the secret, which is kept nowhere. */
  async begin(person: Person, now: number, expires_at: number): Promise<string> {
    const secret = SESSION_PREFIX + randomBytes(32).toString("base64url");
    await this.#db.deleteFrom("sessions").where("expires_at", "<=", now).execute();
    await this.#db
      .insertInto("sessions")
      .values({ sha256: hashOfKey(secret), person: JSON.stringify(person), expires_at })
      .execute();
    return secret;
  }

  async personIn(secret: string, now: number): Promise<Person | null> {
    const row = await this.#db
      .selectFrom("sessions")
      .select("person")
      .where("sha256", "=", hashOfKey(secret))
      .where("expires_at", ">", now)
      .executeTakeFirst();
    return row ? (JSON.parse(row.person) as Person) : null;
  }

  async end(secret: string): Promise<void> {
    await this.#db.deleteFrom("sessions").where("sha256", "=", hashOfKey(secret)).execute();
  }
}
