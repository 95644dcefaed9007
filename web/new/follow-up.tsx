// What a follow-up may take from the council before it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { picked, type Picked } from "../parts/evidence-picker.tsx";
import { Check } from "../parts/field.tsx";
import { Problem } from "../parts/states.tsx";
import { Said } from "../parts/text.tsx";
import { useDoing } from "../requests.ts";
import { useSession } from "../session.ts";

interface Props {
  followed: Manifest;
  showsVerdict: boolean;
  onShowsVerdict: (shows: boolean) => void;
  onEvidence: (items: Picked[]) => void;
}

export function FollowUp({
  followed,
  showsVerdict,
  onShowsVerdict,
  onEvidence,
}: Props): JSX.Element {
  const { client } = useSession();
  const { run, isBusy, error } = useDoing();
  const [brought, setBrought] = useState<number>();
  const id = followed.council_id;

  async function bringEvidence(): Promise<void> {
    const { evidence } = await client.evidence(id, { file_text: false });
    const items: Picked[] = [];
    for (const { id: item, file, text = "", label, as_of, source } of evidence) {
      const content = file
        ? { file: new File([await (await client.original(id, item)).blob()], file) }
        : { text };
      items.push(picked({ ...content, source, label: label ?? "", asOf: as_of ?? "" }));
    }
    onEvidence(items);
    setBrought(items.length);
  }

  return (
    <div class="card stack tight">
      <p>
        Follows{" "}
        <Link href={`/councils/${id}`}>
          <Said>{clip(followed.brief.question, 200)}</Said>
        </Link>
      </p>
      <div class="row apart">
        <Check
          label="Show its verdict to the new panel"
          checked={showsVerdict}
          onChange={onShowsVerdict}
        />
        {brought === undefined ? (
          <button type="button" aria-busy={isBusy} onClick={() => run(bringEvidence)}>
            Bring its evidence
          </button>
        ) : (
          <span class="soft" role="status">
            {brought > 0 ? "Its evidence is below." : "It had no evidence."}
          </span>
        )}
      </div>
      <Problem error={error} />
    </div>
  );
}
