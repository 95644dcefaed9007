// Whether two acts are one person's.
import type { Act, Approval, Council } from "./council.ts";

export type Someone = Pick<Act, "actor" | "identity">;

/** The same for all of a person's acts, under whatever name. For an API key, it is the key's name. */
export const personOf = ({ actor, identity }: Someone): string =>
  identity ? `${identity.issuer} ${identity.subject}` : (/ \[(.*)\]$/s.exec(actor)?.[1] ?? actor);

/** Format 1 has no field for an identity, so there it follows the name, which has no bracket of its own. */
export const inOneField = ({ identity, ...act }: Act): Act =>
  identity ? { ...act, actor: `${act.actor} [${personOf({ ...act, identity })}]` } : act;

export const withoutIdentity = (actor: string): string => actor.replace(/ \[.*\]$/s, "");

export const approversNeeded = ({ setup }: Council): number => setup.approvers ?? 1;

/** Each person's approval of it so far, in their order. */
export const approvingActs = ({ endorsed = [], decided, status }: Approval): Act[] =>
  decided && status !== "denied" ? [...endorsed, decided] : endorsed;
