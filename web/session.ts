// Who is signed in, and the client that acts for them.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { CouncilClient } from "../client/client.ts";
import type { Caller, Role } from "../client/types.ts";
import { releaseAllFiles } from "./forms/files.ts";
import { forgetTyping, inStorage } from "./kept.ts";
import { SITE } from "./place.ts";

const [KEY, WORKSPACE] = ["council.key", "council.workspace"];

/** Each tab has its own. */
export const storedWorkspace = (): string | null =>
  inStorage(() => sessionStorage.getItem(WORKSPACE)) ?? null;

export const storeWorkspace = (name: string): void =>
  inStorage(() => sessionStorage.setItem(WORKSPACE, name));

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
export function watchKey(onKey: (key: string | null) => void, onSignOut: () => void): () => void {
  const leaving = new AbortController();
  const { signal } = leaving;
  const reread = (): void => onKey(storedKey());
  function signedOut(): void {
    forgetAll();
    onKey(null);
    onSignOut();
  }
  signOuts.addEventListener("message", signedOut, { signal });
  addEventListener("storage", ({ key }) => [KEY, null].includes(key) && reread(), { signal });
  addEventListener("pageshow", ({ persisted }) => persisted && reread(), { signal });
  return () => leaving.abort();
}

/** Tells other tabs whose session this one has found, and hears if one of them finds another's. Gives what ends that. */
export function watchPerson({ identity }: Caller, onAnother: () => void): () => void {
  const channel = new BroadcastChannel("council.person");
  if (identity) {
    channel.addEventListener("message", ({ data }) => data !== identity.subject && onAnother());
    channel.postMessage(identity.subject);
  }
  return () => channel.close();
}

export const clientFor = (apiKey: string | null): CouncilClient =>
  new CouncilClient({ url: SITE, apiKey, retries: 1, longestWaitMs: 2000 });

export interface Session {
  client: CouncilClient;
  caller: Caller;
  /** For when the service stops taking the key, or begins to want one. */
  onRefused: () => void;
  onWorkspace: (name: string) => void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session & { may: (role: Role) => boolean } {
  const session = useContext(SessionContext);
  if (!session) throw new Error("Nobody is signed in");
  return { ...session, may: (role) => session.caller.roles.includes(role) };
}

export const callerInWords = ({ name, identity }: Caller): string =>
  identity ? name : `the key ${name}`;
