// What a follow-up may take from the council before it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { Check } from "../forms/field.tsx";
import { holdFile } from "../forms/files.ts";
import { pickedFrom, whileAdding, type Picked } from "../forms/picked.ts";
import { Problem } from "../parts/states.tsx";
import { Said } from "../parts/text.tsx";
import { useDoing } from "../requests.ts";
import { useSession } from "../session.ts";
import type { Draft } from "./draft.ts";

interface Props {
  followed: Manifest;
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
  onEvidence: (items: Picked[]) => void;
}

export function FollowUp({
  followed,
  draft: { items, supersedes, include_previous_verdict: showsVerdict },
  change,
  onEvidence,
}: Props): JSX.Element {
  const { client } = useSession();
  const { run, isBusy, error } = useDoing();
  const [count, setCount] = useState<number>();
  const id = followed.council_id;
  // An item that was brought is known by its key, also after a reload.
  const keyOf = (item: string): string => `${id} ${item}`;
  const had = items.filter(({ key }) => key.startsWith(keyOf("")));

  async function bringEvidence(): Promise<void> {
    const { evidence } = await client.evidence(id, { file_text: false });
    const brought: Picked[] = [];
    for (const item of evidence.filter((one) => !had.some(({ key }) => key === keyOf(one.id)))) {
      const [{ file, ...rest }, key] = [pickedFrom(item), keyOf(item.id)];
      if (file)
        await holdFile(
          key,
          new File([await (await client.original(id, item.id)).blob()], file.name),
        );
      brought.push({ ...rest, key, id: undefined, file: file && { ...file, isStored: false } });
    }
    onEvidence(brought);
    setCount(evidence.length);
  }

  return (
    <div class="card stack tight">
      <p>
        Follows{" "}
        <Link href={`/councils/${id}`}>
          <Said>{clip(followed.brief.question, 200)}</Said>
        </Link>
      </p>
      {!followed.standing?.superseded_by && (
        <Check
          label="The new ruling takes its place"
          checked={supersedes}
          onChange={(checked) => change({ supersedes: checked })}
        />
      )}
      <div class="row apart">
        <Check
          label="Show its verdict to the new panel"
          checked={showsVerdict}
          onChange={(include_previous_verdict) => change({ include_previous_verdict })}
        />
        {count !== had.length ? (
          <button
            type="button"
            aria-busy={isBusy}
            onClick={() => run(() => whileAdding(bringEvidence()))}
          >
            Bring its evidence
          </button>
        ) : (
          <span class="soft" role="status">
            {count > 0 ? "Its evidence is below." : "It had no evidence."}
          </span>
        )}
      </div>
      <Problem error={error} />
    </div>
  );
}
