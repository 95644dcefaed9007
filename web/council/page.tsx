import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Link, useSearchParams } from "wouter-preact";
import { liveOf } from "../../client/shown/live.ts";
import { stateInWords } from "../../client/shown/needs.ts";
import { shortId } from "../../client/shown/words.ts";
import { hasCode, mayPass } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { rehearsalNotes } from "../../core/wording/phrases.ts";
import { Badge } from "../parts/badge.tsx";
import { Failed, LoadingPage, NotFound, Once, Problem } from "../parts/states.tsx";
import { Prose, Said, shown, timeInWords, useTitle } from "../parts/text.tsx";
import { useIsVisible, useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { WithCitations } from "./citations.tsx";
import { CommandsContext, useNewCommands } from "./commands.ts";
import { PauseOrFollowUp } from "./controls.tsx";
import { Evidence } from "./evidence.tsx";
import { useChain } from "./history.ts";
import { useLive } from "./live.ts";
import { pathTo } from "./names.ts";
import { NotDone } from "./not-done.tsx";
import { Overview } from "./overview.tsx";
import { Record } from "./record.tsx";
import { Related } from "./related.tsx";
import { Report } from "./report.tsx";
import { HAS_GAPS } from "../../core/record/gaps.ts";

const TABS = { overview: "Overview", report: "Report", evidence: "Evidence", record: "Record" };

const LONGEST_TITLE = 220;

function Heading({ head, isPast }: { head: Manifest; isPast: boolean }): JSX.Element {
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
        {!isPast && <PauseOrFollowUp />}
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
          head.template?.name,
          head.protocol,
          head.attempt,
          head.models.pinned.map(({ name }) => name).join(", "),
          head.reference,
          shortId(head.council_id),
        ].map((fact) => fact && <Said>{fact}</Said>)}
      </p>
      <Related head={head} />
      {[...rehearsalNotes(head), ...(head.has_gaps ? [HAS_GAPS] : []), ...head.notices].map(
        (notice) => (
          <Prose class="note">{notice}</Prose>
        ),
      )}
    </div>
  );
}

function Tabs({
  head,
  tab,
  revision,
}: {
  head: Manifest;
  tab: string;
  revision?: number;
}): JSX.Element {
  return (
    <nav class="tabs" aria-label="This council">
      {Object.entries(TABS).map(([name, title]) => (
        <Link
          href={pathTo(head, name, name === "record" ? undefined : revision)}
          aria-current={name === tab ? "page" : undefined}
        >
          {title}
        </Link>
      ))}
    </nav>
  );
}

function Council({ first, tab }: { first: Manifest; tab: string }): JSX.Element {
  const { client } = useSession();
  const { live, error, onHead } = useLive(first);
  const [isComplete, isVisible] = [live.head.status === "complete", useIsVisible()];
  // No event tells of the annex, so it is read again whenever the person comes back.
  const annex = useLoad(
    async (signal) => (isComplete ? client.annex(first.council_id, { signal }) : undefined),
    [isComplete, isVisible],
  );
  const head = { ...live.head, standing: annex.value ?? first.standing };
  const chain = useChain(head);
  const revisions = chain.value ?? [];
  const commands = useNewCommands(head, revisions, onHead);
  const asked = useSearchParams()[0].get("revision");
  const isPast = asked !== null && Number(asked) !== head.revision && tab !== "record";
  const past = isPast ? revisions[Number(asked) - 1] : undefined;
  const viewed = past ?? head;
  useTitle(`${past ? `Revision ${past.revision}` : stateInWords(head)}: ${viewed.brief.question}`);
  if (isPast && !past) return <Once loaded={chain}>{() => <NotFound what="revision" />}</Once>;
  return (
    <CommandsContext.Provider value={commands}>
      <WithCitations head={viewed} chain={revisions}>
        <div class="stack">
          {past && (
            <p class="note">
              This is revision {past.revision} of {head.revision}, as it was on{" "}
              {timeInWords(past.created_at)}.<Link href={pathTo(head, tab)}>Go to the present</Link>
            </p>
          )}
          <Heading head={viewed} isPast={isPast} />
          {mayPass(error) ? (
            <p class="note bad" role="alert">
              The service does not answer, so this page may be behind. It catches up by itself.
            </p>
          ) : (
            <Problem
              error={error ?? (tab === "record" ? null : chain.error)}
              retry={error ? undefined : chain.reload}
            />
          )}
          {!past && <NotDone />}
          <Tabs head={head} tab={tab} revision={past?.revision} />
          {/* Kept, so that its rounds stay open or folded as they were left. */}
          <div hidden={tab !== "overview"}>
            <Overview
              key={past?.revision}
              live={past ? liveOf(past) : live}
              chain={revisions.slice(0, viewed.revision)}
              annex={annex}
              isPast={isPast}
            />
          </div>
          {tab === "report" && <Report head={viewed} isPast={isPast} />}
          {tab === "evidence" && <Evidence head={viewed} chain={revisions} isPast={isPast} />}
          {tab === "record" && <Record head={head} chain={chain} />}
        </div>
      </WithCitations>
    </CommandsContext.Provider>
  );
}

export function CouncilPage({
  prefix,
  tab = "overview",
}: {
  prefix: string;
  tab?: string;
}): JSX.Element {
  const { client, caller, onWorkspace } = useSession();
  const { value, error, reload } = useLoad(
    async (signal) => client.get(await client.resolve(prefix, { signal }), { signal }),
    [],
  );
  // A link may lead to a council in another of the person's workspaces.
  const isElsewhere = value && value.workspace !== caller.workspace;
  useEffect(() => {
    if (isElsewhere) onWorkspace(value.workspace);
  }, [isElsewhere]);
  if (!Object.hasOwn(TABS, tab)) return <NotFound what="page" />;
  if (value && !isElsewhere) return <Council first={value} tab={tab} />;
  if (hasCode(error, "not_found")) return <NotFound what="council" />;
  return error ? (
    <Failed title="The council cannot be shown" error={error} retry={reload} />
  ) : (
    <LoadingPage />
  );
}
