// Citations, and the passage that one opens.
import { createContext, type ComponentChildren, type JSX } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { CouncilClient } from "../../client/client.ts";
import { originOf } from "../../client/shown/words.ts";
import type { Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { Once, Problem } from "../parts/states.tsx";
import { Said, shown } from "../parts/text.tsx";
import { save, useDoing, useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Brief } from "./brief.tsx";

const MOST_SHOWN = 50_000;

interface Opened {
  citation: string;
  pack: string | null;
}

const OpenContext = createContext<(opened: Opened) => void>(() => undefined);

/** A superseded round cites the pack that it saw. Null is the head's. */
export const PackContext = createContext<string | null>(null);

export function Cite({ citation }: { citation: string }): JSX.Element {
  const [open, pack] = [useContext(OpenContext), useContext(PackContext)];
  return (
    <button
      type="button"
      class="cite"
      aria-haspopup="dialog"
      onClick={() => open({ citation, pack })}
    >
      {shown(citation)}
    </button>
  );
}

export const Cites = ({ citations }: { citations: unknown }): JSX.Element => (
  <span class="cites">
    {[...new Set([citations].flat())].map(
      (citation) => typeof citation === "string" && <Cite citation={citation} />,
    )}
  </span>
);

async function revisionWith(
  client: CouncilClient,
  head: Manifest,
  pack: string | null,
  signal: AbortSignal,
): Promise<number> {
  if (pack === null || pack === head.evidence_pack_id) return head.revision;
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await client.revisions(head.council_id, { cursor, signal });
    const found = page.items.find((one) => one.evidence_pack_id === pack);
    if (found) return found.revision;
    cursor = page.next_cursor;
  }
  throw new Error("No revision has that evidence.");
}

function Passage({ head, citation, pack }: Opened & { head: Manifest }): JSX.Element {
  const { client } = useSession();
  const { run, isBusy, error } = useDoing();
  const id = head.council_id;
  const loaded = useLoad(async (signal) => {
    const revision = await revisionWith(client, head, pack, signal);
    return { revision, item: await client.cited(id, citation, { revision, signal }) };
  }, []);
  return (
    <Once loaded={loaded}>
      {({ item, revision }) => {
        const [passage] = item.passages ?? [];
        const download = async (): Promise<void> =>
          save(
            item.file?.replace(/.*\//s, "") ?? `${item.id}.txt`,
            await (await client.original(id, item.id, { revision })).blob(),
          );
        return (
          <>
            <p class="facts">
              {[
                originOf(item),
                passage?.locator,
                item.label ?? "unlabelled",
                item.as_of ?? "undated",
              ].map((fact) => fact && <Said>{fact}</Said>)}
            </p>
            <blockquote class="prose" dir="auto" tabIndex={0}>
              {shown(clip(passage?.text ?? item.text ?? "", MOST_SHOWN))}
            </blockquote>
            <Problem error={error} />
            <div class="row">
              <button type="button" aria-busy={isBusy} onClick={() => run(download)}>
                Download the original
              </button>
            </div>
          </>
        );
      }}
    </Once>
  );
}

function PassageDialog({
  onClose,
  ...passage
}: Opened & { head: Manifest; onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  const isBrief = passage.citation === "brief";
  return (
    <dialog
      ref={dialog}
      aria-labelledby="cited"
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && close()}
    >
      <div class="stack tight">
        <div class="row apart">
          <h2 id="cited">{isBrief ? "The brief" : `Evidence ${shown(passage.citation)}`}</h2>
          <button type="button" class="quiet" onClick={close}>
            Close
          </button>
        </div>
        {isBrief ? <Brief head={passage.head} withQuestion /> : <Passage {...passage} />}
      </div>
    </dialog>
  );
}

export function WithCitations({
  head,
  children,
}: {
  head: Manifest;
  children: ComponentChildren;
}): JSX.Element {
  const [opened, setOpened] = useState<Opened | null>(null);
  return (
    <OpenContext.Provider value={setOpened}>
      {children}
      {opened && <PassageDialog {...opened} head={head} onClose={() => setOpened(null)} />}
    </OpenContext.Provider>
  );
}
