import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Link } from "wouter-preact";
import { stateInWords } from "../../client/shown/needs.ts";
import { shortId } from "../../client/shown/words.ts";
import { hasCode } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { rehearsalNotes } from "../../core/wording/phrases.ts";
import { Badge } from "../parts/badge.tsx";
import { Failed, LoadingPage, NotFound, Problem } from "../parts/states.tsx";
import { Prose, Said, shown, useTitle } from "../parts/text.tsx";
import { useDoing, useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { WithCitations } from "./citations.tsx";
import type { Acting } from "./command-form.tsx";
import { Evidence } from "./evidence.tsx";
import { useLive } from "./live.ts";
import { Overview } from "./overview.tsx";
import { Record } from "./record.tsx";
import { Report } from "./report.tsx";

const TABS = { overview: "Overview", report: "Report", evidence: "Evidence", record: "Record" };

const LONGEST_TITLE = 220;

function Controls({ head, onHead }: Acting): JSX.Element | null {
  const { client, may } = useSession();
  const { run, isBusy, error } = useDoing();
  const id = head.council_id;
  if (head.archived || !may("run")) return null;
  if (head.status === "complete") {
    return (
      <Link class="button" href={`/new?follows=${id}`}>
        Follow up
      </Link>
    );
  }
  const how = head.status === "in_progress" ? "pause" : "archive";
  function send(): void {
    if (how === "pause" || confirm("Give this council up for good? Its record stays."))
      run(() => client[how](id).then(onHead));
  }
  return (
    <>
      <button
        key={how}
        type="button"
        class={how === "archive" ? "quiet" : undefined}
        aria-busy={isBusy}
        onClick={send}
      >
        {how === "pause" ? "Pause" : "Archive"}
      </button>
      <Problem error={error} />
    </>
  );
}

function Heading({ head, onHead }: Acting): JSX.Element {
  const { question } = head.brief;
  const status = useRef<HTMLSpanElement>(null);
  const first = useRef(head.revision);
  // The button that was pressed may be gone, and the keyboard's place with it.
  useEffect(() => {
    if (head.revision > first.current && document.activeElement === document.body)
      status.current?.focus({ preventScroll: true });
  }, [stateInWords(head)]);
  return (
    <div class="stack tight">
      <div class="row apart">
        <span ref={status} role="status" tabIndex={-1}>
          <Badge council={head} />
        </span>
        <Controls head={head} onHead={onHead} />
      </div>
      <h1 class="question" dir="auto">
        {shown(clip(question, LONGEST_TITLE))}
      </h1>
      {question.length > LONGEST_TITLE && (
        <details>
          <summary>The whole question</summary>
          <Prose>{question}</Prose>
        </details>
      )}
      <p class="facts">
        {[
          head.protocol,
          head.attempt,
          head.models.pinned.map(({ name }) => name).join(", "),
          head.reference,
          shortId(head.council_id),
        ].map((fact) => fact && <Said>{fact}</Said>)}
      </p>
      {[...rehearsalNotes(head), ...head.notices].map((notice) => (
        <Prose class="note">{notice}</Prose>
      ))}
    </div>
  );
}

function Council({ first, tab }: { first: Manifest; tab: string }): JSX.Element {
  const following = useLive(first);
  const { live, error, onHead } = following;
  const { head } = live;
  useTitle(`${stateInWords(head)}: ${head.brief.question}`);
  return (
    <WithCitations head={head}>
      <div class="stack">
        <Heading head={head} onHead={onHead} />
        {hasCode(error, "unreachable", "unavailable") ? (
          <p class="note bad" role="alert">
            The service does not answer, so this page may be behind. It catches up by itself.
          </p>
        ) : (
          <Problem error={error} />
        )}
        <nav class="tabs" aria-label="This council">
          {Object.entries(TABS).map(([name, title]) => (
            <Link
              href={`/councils/${head.council_id}${name === "overview" ? "" : `/${name}`}`}
              aria-current={name === tab ? "page" : undefined}
            >
              {title}
            </Link>
          ))}
        </nav>
        {/* Kept, so that an answer that is half typed outlasts a look at the evidence. */}
        <div hidden={tab !== "overview"}>
          <Overview {...following} />
        </div>
        {tab === "report" && <Report head={head} />}
        {tab === "evidence" && <Evidence head={head} onHead={onHead} />}
        {tab === "record" && <Record head={head} />}
      </div>
    </WithCitations>
  );
}

export function CouncilPage({
  prefix,
  tab = "overview",
}: {
  prefix: string;
  tab?: string;
}): JSX.Element {
  const { client } = useSession();
  const { value, error, reload } = useLoad(
    async (signal) => client.get(await client.resolve(prefix, { signal }), { signal }),
    [],
  );
  if (!Object.hasOwn(TABS, tab)) return <NotFound what="page" />;
  if (value) return <Council first={value} tab={tab} />;
  if (hasCode(error, "not_found")) return <NotFound what="council" />;
  return error ? (
    <Failed title="The council cannot be shown" error={error} retry={reload} />
  ) : (
    <LoadingPage />
  );
}
