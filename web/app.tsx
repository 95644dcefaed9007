import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useMemo, useRef, useState } from "preact/hooks";
import { Link, Route, Switch, useLocation } from "wouter-preact";
import { hasCode } from "../client/transport.ts";
import type { Caller } from "../client/types.ts";
import { CouncilPage } from "./council/page.tsx";
import { ListPage } from "./list.tsx";
import mark from "./mark.svg";
import { NewPage } from "./new/page.tsx";
import { Failed, LoadingPage, NotFound, StillWaiting } from "./parts/states.tsx";
import { useLoad } from "./requests.ts";
import { clientFor, SessionContext, signOut, storedKey, watchKey } from "./session.ts";
import { SignIn } from "./sign-in.tsx";
import { TrackRecordPage } from "./track-record.tsx";

interface ShellProps {
  caller?: Caller;
  onSignOut?: () => void;
  children: ComponentChildren;
}

function Shell({ caller, onSignOut, children }: ShellProps): JSX.Element {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const [crash, recover] = useErrorBoundary() as [Error | undefined, () => void];
  // A new page starts at its top, for the eye and for the keyboard. A council's tabs are one page.
  const page = path.split("/", 3).join("/");
  const shown = useRef(page);
  useEffect(() => {
    if (shown.current === page) return;
    shown.current = page;
    recover();
    // The list goes back to where it was left.
    if (history.state) return;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <>
      <a class="skip" href="#main">
        Skip to the content
      </a>
      <header class="top">
        <Link class="brand" href="/">
          <img src={mark} alt="" width="26" height="26" />
          Council
        </Link>
        {caller?.has_key && (
          <span class="who">
            <span title={caller.roles.join(", ")}>{caller.name}</span>
            <button type="button" class="quiet" onClick={onSignOut}>
              Sign out
            </button>
          </span>
        )}
      </header>
      <StillWaiting />
      <main id="main" ref={main} tabIndex={-1}>
        {crash ? <Failed title="This page failed" error={crash} retry={recover} /> : children}
      </main>
    </>
  );
}

export function App(): JSX.Element {
  const [key, setKey] = useState(storedKey);
  const client = useMemo(() => clientFor(key), [key]);
  const { value, error, isLoading, reload } = useLoad(
    async (signal) => ({ client, caller: await client.caller({ signal }) }),
    [client],
  );

  useEffect(() => watchKey(setKey), []);
  function onSignOut(): void {
    signOut();
    setKey(null);
  }

  const isKnown = value?.client === client;
  if (hasCode(error, "unauthenticated") && !isLoading) {
    return (
      <Shell>
        <SignIn wasRefused={key !== null} onSignedIn={setKey} />
      </Shell>
    );
  }
  if (!isKnown) {
    return (
      <Shell>
        {error && !isLoading ? (
          <Failed title="Council cannot be reached" error={error} retry={reload} />
        ) : (
          <LoadingPage />
        )}
      </Shell>
    );
  }
  return (
    <SessionContext.Provider value={{ ...value, onRefused: reload }}>
      <Shell caller={value.caller} onSignOut={onSignOut}>
        <Switch>
          <Route path="/" component={ListPage} />
          <Route path="/new" component={NewPage} />
          <Route path="/track-record" component={TrackRecordPage} />
          <Route path="/councils/:id/:tab?">
            {({ id, tab }) => <CouncilPage key={id} prefix={id} tab={tab} />}
          </Route>
          <Route>
            <NotFound what="page" />
          </Route>
        </Switch>
      </Shell>
    </SessionContext.Provider>
  );
}
