// The revisions, each with what it changed.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { stateInWords } from "../../client/shown/needs.ts";
import { inWords } from "../../client/shown/words.ts";
import type { Change, Manifest } from "../../client/types.ts";
import { Once } from "../parts/states.tsx";
import { Prose, Said } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";

function valueInWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(valueInWords).join(", ") || "none";
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value)
    .filter(([name, inner]) => inner !== null && name !== "cid")
    .map(([name, inner]) => `${name.replaceAll("_", " ")}: ${valueInWords(inner)}`)
    .join("; ");
}

const fieldInWords = (field: string): string =>
  inWords(
    field
      .replace(/^rounds\.\d+\./, "round ")
      .replace(/^(persona|approval|answer)s\./, "$1 ")
      .replace(/^(evidence)\./, "$1 ")
      .replace(".", ": "),
  );

function Difference({ field, before, after }: Change): JSX.Element {
  return (
    <>
      <dt>{fieldInWords(field)}</dt>
      <dd>
        {before !== null && (
          <del>
            <span class="unseen">From </span>
            <Said>{valueInWords(before)}</Said>
          </del>
        )}{" "}
        {after !== null && (
          <ins>
            <span class="unseen">to </span>
            <Said>{valueInWords(after)}</Said>
          </ins>
        )}
      </dd>
    </>
  );
}

function Changes({ manifest }: { manifest: Manifest }): JSX.Element {
  const { client } = useSession();
  const loaded = useLoad(
    (signal) => client.changes(manifest.council_id, manifest.revision, { signal }),
    [],
  );
  return (
    <Once loaded={loaded}>
      {({ items }) => (
        <dl class="changes">
          {items.map((change) => (
            <Difference {...change} />
          ))}
          <dt>Manifest</dt>
          <dd>
            <code>{manifest.manifest_id}</code>
          </dd>
        </dl>
      )}
    </Once>
  );
}

function Revision({ manifest }: { manifest: Manifest }): JSX.Element {
  const { revision, cause, created_at, status } = manifest;
  const [wasOpened, setOpened] = useState(false);
  return (
    <li class={status}>
      <span class="number">{revision}</span>
      <details onToggle={() => setOpened(true)}>
        <summary>
          <strong>{inWords(cause.type)}</strong>
          <span class="facts">
            <span>{stateInWords(manifest)}</span>
            <Said>{cause.actor}</Said>
            <time dateTime={created_at}>
              {new Date(created_at).toLocaleString(undefined, {
                dateStyle: "medium",
                timeStyle: "medium",
              })}
            </time>
          </span>
        </summary>
        {wasOpened && <Changes manifest={manifest} />}
      </details>
      {cause.note && <Prose>{cause.note}</Prose>}
    </li>
  );
}

export function Chain({ head }: { head: Manifest }): JSX.Element {
  const { client } = useSession();
  // A revision never changes, so only new ones are asked for.
  const known = useRef<Manifest[]>([]);
  const loaded = useLoad(
    async (signal) => {
      const chain = [...known.current];
      for (let more = true; more;) {
        const page = await client.revisions(head.council_id, {
          cursor: String(chain.length),
          signal,
        });
        chain.push(...page.items);
        more = page.next_cursor !== null;
      }
      return (known.current = chain);
    },
    [head.revision],
  );
  return (
    <Once loaded={loaded}>
      {(chain) => (
        <ol class="chain">
          {chain.map((manifest) => (
            <Revision key={manifest.revision} manifest={manifest} />
          ))}
        </ol>
      )}
    </Once>
  );
}
