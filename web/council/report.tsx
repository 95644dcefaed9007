// The whole report, in the protocol's own order.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Manifest, ReportBlock } from "../../client/types.ts";
import { labelOf } from "../../core/base/text.ts";
import { citationsIn } from "../../core/evidence/citations.ts";
import type { Entry } from "../../core/wording/document.ts";
import { isLaidOut } from "../../core/wording/layout.ts";
import { Check } from "../parts/field.tsx";
import { Once } from "../parts/states.tsx";
import { Said, shown } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Cite } from "./citations.tsx";

/** A report puts citations in brackets. Only those that a reply really made are opened. */
function cited(text: string, known: Set<unknown>): (string | JSX.Element)[] {
  return shown(text)
    .split(/(\([\w., -]+\))/)
    .flatMap((part): (string | JSX.Element)[] => {
      const citations = /^\((.*)\)$/.exec(part)?.[1]?.split(", ");
      return citations?.every((one) => known.has(one))
        ? citations.map((one) => <Cite citation={one} />)
        : [part];
    });
}

function Block({ block, known }: { block: ReportBlock; known: Set<unknown> }): JSX.Element | null {
  const entry = ({ label, text }: Entry): JSX.Element => (
    <>
      {label !== null && <strong>{shown(labelOf(label))} </strong>}
      {cited(text, known)}
    </>
  );
  switch (block.type) {
    // The page above has the question, and each warning.
    case "title":
    case "warning":
      return null;
    case "heading":
      return <h2 dir="auto">{shown(block.text)}</h2>;
    case "subheading":
      return <h3 dir="auto">{shown(block.text)}</h3>;
    case "code":
      return <pre>{shown(block.text)}</pre>;
    case "line":
      return <p dir="auto">{entry(block)}</p>;
    case "quote":
      return (
        <figure>
          <figcaption dir="auto">{shown(block.label ?? "")}</figcaption>
          <blockquote class={isLaidOut(block.text) ? "prose laid-out" : "prose"} dir="auto">
            {shown(block.text)}
          </blockquote>
        </figure>
      );
    case "list":
      return (
        <ul>
          {block.entries.map((one) => (
            <li dir="auto">{entry(one)}</li>
          ))}
        </ul>
      );
    case "table":
      return (
        <table>
          <thead>
            <tr>
              {block.head.map((cell) => (
                <th scope="col">{shown(cell)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {block.rows.map((cells) => (
              <tr>
                {cells.map((cell) => (
                  <td>
                    <Said>{cell}</Said>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      );
  }
}

/** `isMixed` says that some are from a superseded round. That cites another pack, so no citation is opened. */
export function Blocks({
  head,
  blocks,
  isMixed,
}: {
  head: Manifest;
  blocks: ReportBlock[];
  isMixed?: boolean;
}): JSX.Element {
  const current = head.rounds.filter(({ superseded }) => !superseded);
  const pending = head.approvals.filter(({ status }) => status === "pending");
  const known = new Set(isMixed ? [] : citationsIn([current, head.ruling, pending]));
  return (
    <>
      {blocks.map((block) => (
        <Block block={block} known={known} />
      ))}
    </>
  );
}

export function Report({ head }: { head: Manifest }): JSX.Element {
  const { client } = useSession();
  const [rounds, setRounds] = useState(false);
  const loaded = useLoad(
    (signal) => client.reportBlocks(head.council_id, { rounds, signal }),
    [head.revision, rounds],
  );
  return (
    <div class="reading stack">
      <Check label="With each seat's turns" checked={rounds} onChange={setRounds} />
      <Once loaded={loaded}>
        {({ blocks }) => (
          <article class="report">
            <Blocks
              head={head}
              blocks={blocks}
              isMixed={rounds && head.rounds.some(({ superseded }) => superseded)}
            />
          </article>
        )}
      </Once>
    </div>
  );
}
