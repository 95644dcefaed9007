// Claims with their marks, and a ruling's caveats.
import type { JSX } from "preact";
import { caveatsIn } from "../../client/shown/caveats.ts";
import type { Ground, Manifest } from "../../client/types.ts";
import { capitalised } from "../../core/base/text.ts";
import { markInWords } from "../../core/wording/phrases.ts";
import { Once } from "../parts/states.tsx";
import { Said } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Cites } from "./citations.tsx";
import { Blocks } from "./report.tsx";

/** A condition that the evidence does not show has no citation, and no mark. */
export type Claimed = Partial<Omit<Ground, "citation">> & {
  claim: string;
  citation: string | null;
};

export function Claim({ ground }: { ground: Claimed }): JSX.Element {
  const { claim, citation, support, support_note = null, marked_by = null } = ground;
  const why = support && markInWords({ support, support_note, marked_by });
  return (
    <>
      <span class={`support ${support ?? "unshown"}`} title={why}>
        {support ? capitalised(support) : "Not shown"}
      </span>{" "}
      <Said>{claim}</Said> <Cites citations={citation} />
      {support === "unsupported" && why && (
        <small>
          {" "}
          <Said>{why}</Said>
        </small>
      )}
    </>
  );
}

export const Claims = ({
  title,
  grounds = [],
}: {
  title: string;
  grounds?: Claimed[];
}): JSX.Element | null =>
  grounds.length === 0 ? null : (
    <div>
      <h3>{title}</h3>
      <ul class="claims">
        {grounds.map((ground) => (
          <li>
            <Claim ground={ground} />
          </li>
        ))}
      </ul>
    </div>
  );

/** As the report has them, each unsupported ground beside its passage. */
export function Caveats({ head }: { head: Manifest }): JSX.Element {
  const { client } = useSession();
  const loaded = useLoad(
    (signal) => client.reportBlocks(head.council_id, { revision: head.revision, signal }),
    [head.revision],
  );
  return (
    <Once loaded={loaded}>
      {({ blocks }) => (
        <>
          {caveatsIn(blocks).length > 0 && (
            <div class="caveats stack tight">
              <h2 class="eyebrow">Caveats</h2>
              <Blocks head={head} blocks={caveatsIn(blocks)} />
            </div>
          )}
        </>
      )}
    </Once>
  );
}
