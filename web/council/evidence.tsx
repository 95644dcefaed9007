import type { JSX } from "preact";
import { fileSize, originOf } from "../../client/shown/words.ts";
import type { Item } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { checkoutInWords } from "../../core/wording/phrases.ts";
import { Empty, Once } from "../parts/states.tsx";
import { Prose } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { AddEvidence } from "./action.tsx";
import { Cite } from "./citations.tsx";
import type { Acting } from "./command-form.tsx";

function Row({ item }: { item: Item }): JSX.Element {
  const { id, label, as_of, git, about, text } = item;
  const origin = originOf(item);
  return (
    <li>
      <Cite citation={id} />
      <div>
        {origin && <Prose class="name">{origin}</Prose>}
        {text && <Prose>{clip(text, 240)}</Prose>}
        <p class="facts">
          <span>{label ?? "unlabelled"}</span>
          <span>{as_of ?? "undated"}</span>
          {about && <span>{fileSize(about.size)}</span>}
          {git && <span>{checkoutInWords(git)}</span>}
        </p>
        {about?.notes.map((note) => (
          <Prose class="warned">{note}</Prose>
        ))}
      </div>
    </li>
  );
}

export function Evidence({ head, onHead }: Acting): JSX.Element {
  const { client, may } = useSession();
  const loaded = useLoad(
    (signal) => client.evidence(head.council_id, { file_text: false, signal }),
    [head.evidence_pack_id],
  );
  return (
    <div class="reading stack">
      <Once loaded={loaded}>
        {({ evidence }) =>
          evidence.length > 0 ? (
            <ul class="items">
              {evidence.map((item) => (
                <Row key={item.id} item={item} />
              ))}
            </ul>
          ) : (
            <Empty title="No evidence">
              <p>The seats can cite only the brief.</p>
            </Empty>
          )
        }
      </Once>
      {head.status !== "complete" && !head.archived && may("run") && (
        <section class="stack tight">
          <h2>Add evidence</h2>
          {head.status !== "draft" && (
            <p class="soft">The seats then start their rounds again, which is paid for anew.</p>
          )}
          <AddEvidence head={head} onHead={onHead} />
        </section>
      )}
    </div>
  );
}
