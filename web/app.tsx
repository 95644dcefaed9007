import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary, useMemo, useRef, useState } from "preact/hooks";
import { Link, Route, Switch, useLocation } from "wouter-preact";
import type { CouncilClient } from "../client/client.ts";
import { hasCode } from "../client/transport.ts";
import type { Caller } from "../client/types.ts";
import { CouncilPage } from "./council/page.tsx";
import { Choice } from "./forms/field.tsx";
import { ListPage } from "./list.tsx";
import mark from "./mark.svg";
import { NewPage } from "./new/page.tsx";
import { Failed, LoadingPage, NotFound, Problem, StillWaiting } from "./parts/states.tsx";
import { Said } from "./parts/text.tsx";
import { useDoing, useLoad } from "./requests.ts";
import {
  clientFor,
  SessionContext,
  signOut,
  storedKey,
  storedWorkspace,
  storeWorkspace,
  watchKey,
  watchPerson,
  type Session,
} from "./session.ts";
import { SignIn } from "./sign-in.tsx";
import { SpendPage } from "./spend.tsx";
import { TrackRecordPage } from "./track-record.tsx";
import { VerifyPage } from "./verify/page.tsx";

interface ShellProps {
  caller?: Caller;
  onSignOut?: () => void;
  onWorkspace?: (name: string) => void;
  children: ComponentChildren;
}

function Shell({ caller, onSignOut, onWorkspace, children }: ShellProps): JSX.Element {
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
        {caller && onWorkspace && caller.workspaces.length > 1 && (
          <Choice
            isBare
            label="Workspace"
            value={caller.workspace}
            choices={caller.workspaces.map(({ name }) => [name, name])}
            onChange={onWorkspace}
          />
        )}
        {caller?.has_key && (
          <span class="who">
            <span title={caller.roles.join(", ")}>
              <Said>{caller.name}</Said>
            </span>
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

/** In the workspace that is wanted, if the caller is in it. */
async function enter(
  client: CouncilClient,
  wanted: string | null,
  signal: AbortSignal,
): Promise<Pick<Session, "client" | "caller">> {
  const first = await client.caller({ signal });
  const isElsewhere =
    wanted && wanted !== first.workspace && first.workspaces.some(({ name }) => name === wanted);
  const caller = isElsewhere ? await client.within(wanted).caller({ signal }) : first;
  return { client: client.within(caller.workspace), caller };
}

function Members(): JSX.Element {
  const [path, navigate] = useLocation();
  const [[key, setKey], [workspace, setWorkspace]] = [
    useState(storedKey),
    useState(storedWorkspace),
  ];
  // A session's cookie is all tabs' at once, and no script can see it change.
  const [changes, setChanges] = useState(0);
  const asked = useMemo(() => clientFor(key), [key, workspace, changes]);
  const { value, error, isLoading, reload } = useLoad(
    async (signal) => ({ asked, ...(await enter(asked, workspace, signal)) }),
    [asked],
  );
  const leaving = useDoing();

  const onChange = (): void => setChanges((count) => count + 1);
  useEffect(() => watchKey(setKey, onChange), []);
  useEffect(() => value && watchPerson(value.caller, onChange), [value?.caller]);
  async function onSignOut(): Promise<void> {
    if (value?.caller.identity) await asked.signOut();
    signOut();
    setKey(null);
    onChange();
  }
  function onWorkspace(name: string): void {
    storeWorkspace(name);
    setWorkspace(name);
  }
  function switchTo(name: string): void {
    // A council's page, or a follow-up's, belongs to the workspace that is left.
    navigate(path.startsWith("/councils/") ? "/" : path);
    onWorkspace(name);
  }

  const isKnown = value?.asked === asked;
  const isOutside = hasCode(error, "forbidden") && error.problem.sign_in === true;
  if ((hasCode(error, "unauthenticated") || isOutside) && !isLoading) {
    return (
      <Shell>
        <SignIn
          hasProvider={
            hasCode(error, "unauthenticated", "forbidden") && error.problem.sign_in === true
          }
          why={isOutside ? error.message : key === null ? null : "Your key no longer works."}
          onSignedIn={setKey}
        />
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
    <SessionContext.Provider value={{ ...value, onRefused: reload, onWorkspace }}>
      <Shell caller={value.caller} onSignOut={() => leaving.run(onSignOut)} onWorkspace={switchTo}>
        <Problem error={leaving.error} />
        <Switch>
          <Route path="/" component={ListPage} />
          <Route path="/new" component={NewPage} />
          <Route path="/track-record" component={TrackRecordPage} />
          <Route path="/spend" component={SpendPage} />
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

export const App = (): JSX.Element => (
  <Switch>
    <Route path="/verify">
      <Shell>
        <VerifyPage />
      </Shell>
    </Route>
    <Route component={Members} />
  </Switch>
);
