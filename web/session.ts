// Who is signed in, and the client that acts for them.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { CouncilClient } from "../client/client.ts";
import type { Caller, Role } from "../client/types.ts";
import { releaseAllFiles } from "./forms/files.ts";
import { forgetTyping, inStorage } from "./kept.ts";

const KEY = "council.key";

export const storedKey = (): string | null =>
  inStorage(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? null;

export function storeKey(key: string | null, lasts: "tab" | "device" = "tab"): void {
  inStorage(() => {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
    if (key) (lasts === "tab" ? sessionStorage : localStorage).setItem(KEY, key);
  });
}

const signOuts = new BroadcastChannel("council.sign-out");

function forgetAll(): void {
  storeKey(null);
  forgetTyping();
  releaseAllFiles();
}

/** In every tab, since one that was opened from another has its own copy of the key. */
export function signOut(): void {
  forgetAll();
  signOuts.postMessage(null);
}

/** Tells of a sign-in or a sign-out in another tab, also one from while this page was put aside. Gives what ends that. */
export function watchKey(onKey: (key: string | null) => void): () => void {
  const leaving = new AbortController();
  const { signal } = leaving;
  const reread = (): void => onKey(storedKey());
  function signedOut(): void {
    forgetAll();
    onKey(null);
  }
  signOuts.addEventListener("message", signedOut, { signal });
  addEventListener("storage", ({ key }) => [KEY, null].includes(key) && reread(), { signal });
  addEventListener("pageshow", ({ persisted }) => persisted && reread(), { signal });
  return () => leaving.abort();
}

export const clientFor = (apiKey: string | null): CouncilClient =>
  new CouncilClient({ url: location.origin, apiKey, retries: 1, longestWaitMs: 2000 });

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
