import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Link, useSearchParams } from "wouter-preact";
import { revisitIf } from "../client/shown/life.ts";
import { onlyArchived, STOPPED, upTo, type Listing } from "../client/shown/listing.ts";
import { rulingTitle, shortId } from "../client/shown/words.ts";
import { sleep } from "../client/transport.ts";
import type { Listed, Status } from "../client/types.ts";
import { clip } from "../core/base/text.ts";
import { Badge } from "./parts/badge.tsx";
import { Check } from "./forms/field.tsx";
import { Empty, Once } from "./parts/states.tsx";
import { Prose, Said, shown, useTitle, When } from "./parts/text.tsx";
import { useIsVisible, useLoad } from "./requests.ts";
import { useSession } from "./session.ts";

const PAGE = 25;
const REFRESH_MS = 5000;

const WAITING: Status[] = [...STOPPED, "draft"];
const OTHERS: Status[] = ["in_progress", "complete"];

/** Where the list was left. It is kept in the history's entry, for Back. */
interface Place {
  most: { stopped: number; others: number };
  top: number;
  /** The link that was followed. */
  href: string;
}

function Row({ council }: { council: Listed }): JSX.Element {
  const { council_id: id, brief, ruling, reference, standing } = council;
  return (
    <li>
      <div>
        <Link href={`/councils/${id}`} dir="auto">
          {shown(clip(brief.question, 240))}
        </Link>
        {ruling && <Prose class="soft">{clip(ruling.decision, 200)}</Prose>}
        {standing?.due &&
          revisitIf(council).map((sign) => (
            <Prose class="warned">{`Revisit if: ${clip(sign, 200)}`}</Prose>
          ))}
        <p class="facts">
          {ruling && (
            <strong>
              <Said>{clip(rulingTitle(ruling), 80)}</Said>
            </strong>
          )}
          {standing?.outcome && <span>Turned out {standing.outcome}</span>}
          {council.rehearsal && <span class="warned">Rehearsal, no model</span>}
          <span>{council.protocol}</span>
          <span>{reference ? <Said>{reference}</Said> : shortId(id)}</span>
          <When time={council.created_at} />
        </p>
      </div>
      <Badge council={council} />
    </li>
  );
}

function Group({
  title,
  listing,
  onMore,
}: {
  title: string;
  listing: Listing;
  onMore: () => void;
}): JSX.Element | null {
  const rows = useRef<HTMLUListElement>(null);
  const firstNew = useRef<number>();
  // The button may be gone, and the keyboard's place with it.
  useEffect(() => {
    rows.current?.querySelectorAll("a")[firstNew.current ?? -1]?.focus();
    firstNew.current = undefined;
  }, [listing.items.length]);
  function showMore(): void {
    firstNew.current = listing.items.length;
    onMore();
  }
  if (listing.items.length === 0) return null;
  return (
    <section class="stack tight">
      <h2 class="eyebrow">{title}</h2>
      <ul class="councils" ref={rows}>
        {listing.items.map((council) => (
          <Row key={council.council_id} council={council} />
        ))}
      </ul>
      {listing.has_more && (
        <button type="button" onClick={showMore}>
          Show more
        </button>
      )}
    </section>
  );
}

interface Asked {
  q: string;
  archived: boolean;
  areArchived: boolean;
}

function Nothing({ q, archived, areArchived }: Asked): JSX.Element {
  if (areArchived) {
    return (
      <Empty title="Only archived councils match">
        <Link class="button" href={`/?${new URLSearchParams({ q, archived: "true" }).toString()}`}>
          Show them
        </Link>
      </Empty>
    );
  }
  if (q.trim()) {
    return (
      <Empty title="No council matches">
        <p>
          The search looks for each word, or a phrase in quotes, in briefs, rulings, dissent,
          outcomes and ids.
        </p>
      </Empty>
    );
  }
  return archived ? (
    <Empty title="Nothing is archived">
      <p>A council that nobody will finish can be archived from its page.</p>
    </Empty>
  ) : (
    <Empty title="No councils yet">
      <p>
        Put a hard question and its evidence to a panel. You get a ruling, its dissent, and a record
        that anyone can check.
      </p>
    </Empty>
  );
}

export function ListPage(): JSX.Element {
  const { client, may } = useSession();
  const [params, setParams] = useSearchParams();
  const [q, archived] = [params.get("q") ?? "", params.has("archived")];
  const [left] = useState(history.state as Place | null);
  const [most, setMost] = useState(left?.most ?? { stopped: PAGE, others: PAGE });
  useTitle("Councils");

  const loaded = useLoad(
    async (signal) => {
      // Typing goes on.
      if (q) await sleep(200, signal);
      const query = { q: q.trim() || undefined, archived };
      const [stopped, others] = await Promise.all([
        upTo(
          most.stopped,
          client,
          archived
            ? []
            : [
                { ...query, status: WAITING },
                { ...query, due: true },
              ],
          signal,
        ),
        upTo(most.others, client, [{ ...query, status: archived ? undefined : OTHERS }], signal),
      ]);
      const areArchived = await onlyArchived([stopped, others], client, query, signal);
      const isAbove = ({ council_id }: Listed): boolean =>
        stopped.items.some((one) => one.council_id === council_id);
      const rest = { ...others, items: others.items.filter((one) => !isAbove(one)) };
      return { stopped, others: rest, q, archived, areArchived };
    },
    [q, archived, most],
  );
  const isVisible = useIsVisible();
  useEffect(() => {
    const timer =
      isVisible && !loaded.isLoading ? setTimeout(loaded.reload, REFRESH_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isVisible, loaded.isLoading]);

  useEffect(() => {
    if (!left || !loaded.value) return;
    [...document.links].findLast((link) => link.getAttribute("href") === left.href)?.focus();
    scrollTo(0, left.top);
  }, [loaded.value === undefined]);
  function keepPlace({ target }: MouseEvent): void {
    const href = (target as Element).closest("a")?.getAttribute("href");
    if (href) history.replaceState({ most, top: scrollY, href } satisfies Place, "");
  }

  const filter = (words: string, isArchived: boolean): void =>
    setParams(
      { ...(words && { q: words }), ...(isArchived && { archived: "true" }) },
      { replace: true },
    );
  const more = (group: keyof typeof most) => (): void =>
    setMost({ ...most, [group]: most[group] + PAGE });

  return (
    <div class="stack" onClickCapture={keepPlace}>
      <div class="row apart">
        <h1>Councils</h1>
        {may("run") && (
          <Link class="button primary" href="/new">
            New council
          </Link>
        )}
      </div>
      <div class="row search" role="search">
        <input
          type="search"
          aria-label="Search councils"
          placeholder="Search"
          maxLength={500}
          value={q}
          onInput={({ currentTarget }) => filter(currentTarget.value, archived)}
        />
        <Check label="Archived" checked={archived} onChange={(checked) => filter(q, checked)} />
      </div>
      <Once loaded={loaded}>
        {({ stopped, others, ...asked }) => (
          <>
            <Group title="Waiting for a person" listing={stopped} onMore={more("stopped")} />
            <Group
              title={asked.archived ? "Archived" : "Recent"}
              listing={others}
              onMore={more("others")}
            />
            {stopped.items.length + others.items.length === 0 && <Nothing {...asked} />}
            {stopped.items.length + others.items.length > 0 && (
              <p class="row">
                <Link href="/track-record">How decisions turned out</Link>
                <Link href="/spend">What they cost</Link>
              </p>
            )}
          </>
        )}
      </Once>
    </div>
  );
}
