import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { hasCode } from "../client/transport.ts";
import { Check, Field, submitting } from "./forms/field.tsx";
import { Problem } from "./parts/states.tsx";
import { useTitle } from "./parts/text.tsx";
import { useDoing } from "./requests.ts";
import { clientFor, storeKey } from "./session.ts";

interface Props {
  /** The key that was kept no longer works. */
  wasRefused: boolean;
  onSignedIn: (key: string) => void;
}

const UNKNOWN = "That key is unknown or revoked.";

export function SignIn({ wasRefused, onSignedIn }: Props): JSX.Element {
  const [typed, setTyped] = useState("");
  const [stays, setStays] = useState(false);
  const { run, isBusy, error } = useDoing();
  useTitle("Sign in");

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
    <form class="card stack sign-in" onSubmit={submitting(() => run(signIn))}>
      <h1>Sign in</h1>
      <p class="soft">
        {wasRefused && "Your key no longer works. "}
        This service needs an API key. Its operator makes one with <code>council keys add</code>.
      </p>
      <Field label="API key" type="password" required value={typed} onInput={setTyped} />
      <Check label="Stay signed in on this device" checked={stays} onChange={setStays} />
      <Problem error={error} />
      <button class="primary" aria-busy={isBusy}>
        Sign in
      </button>
    </form>
  );
}
