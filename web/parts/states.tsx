// What stands in a page's place while it loads, when it has nothing, and when it fails.
import type { ComponentChildren, JSX } from "preact";
import { Link } from "wouter-preact";
import { CouncilError } from "../../client/transport.ts";
import type { Loaded } from "../requests.ts";
import { Said, useTitle } from "./text.tsx";

export const Loading = (): JSX.Element => (
  <div class="loading" role="status">
    <span class="unseen">Loading</span>
    <i />
    <i />
    <i />
  </div>
);

export const LoadingPage = (): JSX.Element => (
  <>
    <h1 class="unseen">Council</h1>
    <Loading />
  </>
);

export const Empty = ({
  title,
  children,
}: {
  title: string;
  children: ComponentChildren;
}): JSX.Element => (
  <div class="empty">
    <h2>{title}</h2>
    {children}
  </div>
);

function inWords(error: Error): string[] {
  if (!(error instanceof CouncilError)) return [error.message];
  if (error.code === "unreachable") return ["The service does not answer. Nothing is lost."];
  const fields = error.problem.errors?.map(({ pointer, detail }) => {
    const name = pointer.split("/").findLast((step) => !/^\d*$/.test(step));
    return !name || name === "files" ? detail : `${name.replaceAll("_", " ")}: ${detail}`;
  });
  return fields?.length ? fields : [error.message];
}

export function Problem({
  error,
  retry,
}: {
  error?: Error | null;
  retry?: () => void;
}): JSX.Element | null {
  if (!error) return null;
  return (
    <div class="note bad" role="alert">
      <div>
        {inWords(error).map((line) => (
          <p>
            <Said>{line}</Said>
          </p>
        ))}
      </div>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Failed({
  title,
  ...problem
}: {
  title: string;
  error: Error;
  retry: () => void;
}): JSX.Element {
  useTitle(title);
  return (
    <div class="reading stack">
      <h1>{title}</h1>
      <Problem {...problem} />
    </div>
  );
}

export function NotFound({ what }: { what: string }): JSX.Element {
  useTitle("Not found");
  return (
    <div class="empty">
      <h1>There is no such {what}</h1>
      <p>The address may be mistyped, or from another service.</p>
      <Link class="button" href="/">
        All councils
      </Link>
    </div>
  );
}

export function Once<T>({
  loaded,
  children,
}: {
  loaded: Loaded<T>;
  children: (value: T) => ComponentChildren;
}): JSX.Element {
  const { value, error, reload } = loaded;
  return (
    <>
      <Problem error={error} retry={reload} />
      {value === undefined ? !error && <Loading /> : children(value)}
    </>
  );
}
