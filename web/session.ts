// Who is signed in, and the client that acts for them.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { CouncilClient } from "../client/client.ts";
import type { Caller, Role } from "../client/types.ts";

const KEY = "council.key";

/** A browser may be set to refuse storage. What is kept then lasts until the page is closed. */
export function inStorage<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export const storedKey = (): string | null =>
  inStorage(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? null;

export function storeKey(key: string | null, lasts: "tab" | "device" = "tab"): void {
  inStorage(() => {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
    if (key) (lasts === "tab" ? sessionStorage : localStorage).setItem(KEY, key);
  });
}

export const clientFor = (apiKey: string | null): CouncilClient =>
  new CouncilClient({ url: location.origin, apiKey, retries: 1 });

export interface Session {
  client: CouncilClient;
  caller: Caller;
  /** For when the service stops taking the key, or begins to want one. */
  onRefused: () => void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session & { may: (role: Role) => boolean } {
  const session = useContext(SessionContext);
  if (!session) throw new Error("Nobody is signed in");
  return { ...session, may: (role) => session.caller.roles.includes(role) };
}
