// The revisions, each with what it changed.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { stateInWords } from "../../client/shown/needs.ts";
import type { Manifest } from "../../client/types.ts";
import { Once } from "../parts/states.tsx";
import { Prose, Said, timeInWords } from "../parts/text.tsx";
import { Brief } from "./brief.tsx";
import { Changes } from "./changes.tsx";
import { PackContext } from "./citations.tsx";
import { Items, usePack } from "./evidence.tsx";
import { CAUSES } from "./history.ts";
import { pathTo } from "./names.ts";

function Beginning({ first }: { first: Manifest }): JSX.Element {
  const pack = usePack(first);
  return (
    <PackContext.Provider value={first.evidence_pack_id}>
      <Brief head={first} withQuestion />
      <Once loaded={pack}>{Items}</Once>
    </PackContext.Provider>
  );
}

function Revision({ manifest, parent }: { manifest: Manifest; parent?: Manifest }): JSX.Element {
  const { revision, cause, created_at, status, manifest_id } = manifest;
  const [wasOpened, setOpened] = useState(false);
  return (
    <li class={status}>
      <span class="number">{revision}</span>
      <details onToggle={() => setOpened(true)}>
        <summary>
          <strong>{CAUSES[cause.type]}</strong>
          <span class="facts">
            <span>{stateInWords(manifest)}</span>
            <Said>{cause.actor}</Said>
            <time dateTime={created_at}>{timeInWords(created_at)}</time>
          </span>
        </summary>
        {wasOpened && (
          <div class="card stack tight">
            {parent ? <Changes revisions={[parent, manifest]} /> : <Beginning first={manifest} />}
            <p class="facts">
              <Link href={pathTo(manifest, "overview", revision)}>Read revision {revision}</Link>
              <code>{manifest_id}</code>
            </p>
          </div>
        )}
      </details>
      {cause.note && <Prose>{cause.note}</Prose>}
    </li>
  );
}

export const Chain = (chain: Manifest[]): JSX.Element => (
  <ol class="chain">
    {chain.map((manifest, at) => (
      <Revision key={manifest.revision} manifest={manifest} parent={chain[at - 1]} />
    ))}
  </ol>
);
