import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { hasCode } from "../client/transport.ts";
import { Check, Field, submitting } from "./forms/field.tsx";
import { Fold } from "./parts/fold.tsx";
import { Problem } from "./parts/states.tsx";
import { Prose, useTitle } from "./parts/text.tsx";
import { BASE, SITE } from "./place.ts";
import { useDoing } from "./requests.ts";
import { clientFor, storeKey } from "./session.ts";

interface Props {
  hasProvider: boolean;
  /** What was wrong with the key or the session that there was. */
  why: string | null;
  onSignedIn: (key: string) => void;
}

const UNKNOWN = "That key is unknown or revoked.";

function WithKey({ onSignedIn }: Pick<Props, "onSignedIn">): JSX.Element {
  const [typed, setTyped] = useState("");
  const [stays, setStays] = useState(false);
  const { run, isBusy, error } = useDoing();

  async function signIn(): Promise<void> {
    const key = typed.trim();
    if (!/^[!-~]+$/.test(key)) throw new Error("That has a space or a character that no key has.");
    await clientFor(key)
      .caller()
      .catch((cause: unknown) => {
        throw hasCode(cause, "unauthenticated") ? new Error(UNKNOWN) : cause;
      });
    storeKey(key, stays ? "device" : "tab");
    onSignedIn(key);
  }

  return (
    <form class="stack" onSubmit={submitting(() => run(signIn))}>
      <Field label="API key" type="password" required value={typed} onInput={setTyped} />
      <Check label="Stay signed in on this device" checked={stays} onChange={setStays} />
      <Problem error={error} />
      <button class="primary" aria-busy={isBusy}>
        Sign in
      </button>
    </form>
  );
}

export function SignIn({ hasProvider, why, onSignedIn }: Props): JSX.Element {
  const to = (location.pathname.slice(BASE.length) || "/") + location.search;
  useTitle("Sign in");
  return (
    <div class="card stack sign-in">
      <h1>Sign in</h1>
      {why && <Prose class="note">{why}</Prose>}
      {hasProvider ? (
        <>
          <a
            class="button primary"
            href={`${SITE}/auth/sign-in?${new URLSearchParams({ to }).toString()}`}
          >
            Sign in with your company account
          </a>
          <Fold name="Or use an API key">
            <WithKey onSignedIn={onSignedIn} />
          </Fold>
        </>
      ) : (
        <>
          <p class="soft">
            This service needs an API key. Its operator makes one with <code>council keys add</code>
            .
          </p>
          <WithKey onSignedIn={onSignedIn} />
        </>
      )}
      <p class="soft">
        To <Link href="/verify">verify a bundle</Link>, you need not sign in.
      </p>
    </div>
  );
}
