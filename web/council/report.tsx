// The whole report, in the protocol's own order.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { needOf, stateInWords } from "../../client/shown/needs.ts";
import type { Manifest, ReportBlock } from "../../client/types.ts";
import { labelOf } from "../../core/base/text.ts";
import { citationsIn } from "../../core/evidence/citations.ts";
import type { Entry } from "../../core/wording/document.ts";
import { isLaidOut } from "../../core/wording/layout.ts";
import { Check } from "../forms/field.tsx";
import { Once } from "../parts/states.tsx";
import { Said, shown } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Cite, PackContext } from "./citations.tsx";
import { whyStopped } from "./stops.ts";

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

export function Block({
  block,
  known,
}: {
  block: ReportBlock;
  known: Set<unknown>;
}): JSX.Element | null {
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
      return (
        <p dir="auto">
          {block.council_id ? (
            <Link href={`/councils/${block.council_id}`}>{entry(block)}</Link>
          ) : (
            entry(block)
          )}
        </p>
      );
    case "quote":
      return (
        <figure>
          <figcaption dir="auto">{shown(block.label ?? "")}</figcaption>
          <blockquote class={isLaidOut(block.text) ? "prose laid-out" : "prose"} dir="auto">
            {shown(block.text)}
          </blockquote>
        </figure>
      );
    case "list": {
      const list = (
        <ul>
          {block.entries.map((one) => (
            <li dir="auto">{entry(one)}</li>
          ))}
        </ul>
      );
      const pack = block.evidence_pack_id;
      return pack ? <PackContext.Provider value={pack}>{list}</PackContext.Provider> : list;
    }
    case "table":
      return (
        <div class="wide" tabIndex={0}>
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
        </div>
      );
  }
}

export function Blocks({ head, blocks }: { head: Manifest; blocks: ReportBlock[] }): JSX.Element {
  const pending = head.approvals.filter(({ status }) => status === "pending");
  const known = new Set(citationsIn([head.rounds, head.ruling, pending]));
  return (
    <>
      {blocks.map((block) => (
        <Block block={block} known={known} />
      ))}
    </>
  );
}

/** A stop is told as on the Overview, which has its way on, and not with the API's requests. */
function forThePage(blocks: ReportBlock[], head: Manifest): ReportBlock[] {
  const need = needOf(head);
  const text = `${stateInWords(head)}. ${(need && whyStopped(head, need)) ?? ""}`;
  const requests = blocks.findIndex(
    (block) => block.type === "heading" && block.section === "requests",
  );
  return (requests < 0 ? blocks : blocks.toSpliced(requests, 2)).map((block) =>
    block.type === "line" && block.section === "stop" ? { ...block, text } : block,
  );
}

export function Report({ head, isPast }: { head: Manifest; isPast: boolean }): JSX.Element {
  const { client } = useSession();
  const [rounds, setRounds] = useState(false);
  const revision = isPast ? head.revision : undefined;
  const loaded = useLoad(
    (signal) => client.reportBlocks(head.council_id, { rounds, revision, signal }),
    [head.revision, rounds],
  );
  return (
    <div class="reading stack">
      <Check label="With each seat's turns" checked={rounds} onChange={setRounds} />
      <Once loaded={loaded}>
        {({ blocks }) => (
          <article class="report">
            <Blocks head={head} blocks={forThePage(blocks, head)} />
          </article>
        )}
      </Once>
    </div>
  );
}
