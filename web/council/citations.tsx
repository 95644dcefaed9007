// Citations, and the passage that one opens.
import { createContext, type ComponentChildren, type JSX } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { useLocation, useSearch } from "wouter-preact";
import { count, originOf } from "../../client/shown/words.ts";
import type { Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { Once, Problem } from "../parts/states.tsx";
import { Said, shown } from "../parts/text.tsx";
import { save, useDoing, useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Brief } from "./brief.tsx";

const FIRST_SHOWN = 50_000;

interface Opened {
  citation: string;
  pack: string;
}

const OpenContext = createContext<(opened: Opened) => void>(() => undefined);

/** A superseded round cites the pack that it saw. */
export const PackContext = createContext("");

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

function Text({ text }: { text: string }): JSX.Element {
  const [most, setMost] = useState(FIRST_SHOWN);
  const isCut = text.length > most;
  return (
    <>
      <blockquote class="prose" dir="auto" tabIndex={0}>
        {shown(clip(text, most))}
      </blockquote>
      {text.length > FIRST_SHOWN && (
        <p class="row apart">
          <span class="soft" role="status">
            {isCut ? `The first ${count(most)} of` : "All"} {count(text.length)} characters are
            shown.
          </span>
          {isCut && (
            <button type="button" onClick={() => setMost(most * 4)}>
              Show more
            </button>
          )}
        </p>
      )}
    </>
  );
}

interface Cited {
  head: Manifest;
  citation: string;
  /** One that has the pack which is cited. */
  revision: number;
}

function Passage({ head: { council_id: id }, citation, revision }: Cited): JSX.Element {
  const { client } = useSession();
  const { run, isBusy, error } = useDoing();
  const loaded = useLoad((signal) => client.cited(id, citation, { revision, signal }), []);
  return (
    <Once loaded={loaded}>
      {(item) => {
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
            <Text text={passage?.text ?? item.text ?? ""} />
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
  isEarlier,
  onClose,
  ...passage
}: Cited & { isEarlier: boolean; onClose: () => void }): JSX.Element {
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
        {isEarlier && !isBrief && (
          <p class="soft">As it was in the pack of revision {passage.revision}.</p>
        )}
        {isBrief ? <Brief head={passage.head} withQuestion /> : <Passage {...passage} />}
      </div>
    </dialog>
  );
}

interface Props {
  head: Manifest;
  chain: Manifest[];
  children: ComponentChildren;
}

export function WithCitations({ head, chain, children }: Props): JSX.Element {
  const [opened, setOpened] = useState<Opened | null>(null);
  useEffect(() => setOpened(null), [useLocation()[0], useSearch()]);
  const under = [head, ...chain].find((one) => one.evidence_pack_id === opened?.pack);
  return (
    <OpenContext.Provider value={setOpened}>
      <PackContext.Provider value={head.evidence_pack_id}>{children}</PackContext.Provider>
      {opened && under && (
        <PassageDialog
          head={head}
          citation={opened.citation}
          revision={under.revision}
          isEarlier={under !== head}
          onClose={() => setOpened(null)}
        />
      )}
    </OpenContext.Provider>
  );
}
