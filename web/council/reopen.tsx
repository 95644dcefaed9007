import type { JSX } from "preact";
import { useLocation } from "wouter-preact";
import { randomKey } from "../../client/transport.ts";
import { EvidencePicker } from "../forms/evidence-picker.tsx";
import { Fields, submitting } from "../forms/field.tsx";
import { releaseFiles } from "../forms/files.ts";
import { asMistakes } from "../forms/mistakes.ts";
import { offering, requireAdded, type Picked } from "../forms/picked.ts";
import { useKept } from "../kept.ts";
import { Fold } from "../parts/fold.tsx";
import { Problem } from "../parts/states.tsx";
import { useDoing } from "../requests.ts";
import { useSession } from "../session.ts";
import { useCommands } from "./commands.ts";

export function Reopen(): JSX.Element {
  const { client } = useSession();
  const [id, [, navigate]] = [useCommands().head.council_id, useLocation()];
  const { run, isBusy, error } = useDoing();
  const { value, update, forget } = useKept(`reopen.${id}`, () => ({
    items: [] as Picked[],
    idempotencyKey: randomKey(),
  }));

  async function reopen(): Promise<void> {
    requireAdded();
    const { items, idempotencyKey } = value;
    // Kept from here on, so that a second press after a reload makes no second council.
    update(() => ({ idempotencyKey }));
    const { evidence, files, sent } = await offering(items);
    const next = await client
      .reopen(id, { evidence }, { files, idempotencyKey })
      .catch(asMistakes(sent));
    forget();
    releaseFiles(items);
    navigate(`/councils/${next.council_id}`);
  }

  return (
    <Fold name="Reopen it" startsOpen={value.items.length > 0}>
      <form class="stack tight" onSubmit={submitting(() => run(reopen))}>
        <p class="soft">
          A new council gets this brief, evidence, panel and budget, and whatever you add. Its
          ruling takes the place of this one.
        </p>
        <Fields class="stack tight" error={error} isSending={isBusy}>
          <EvidencePicker
            items={value.items}
            onChange={(edit) => update(({ items }) => ({ items: edit(items) }))}
          />
        </Fields>
        <Problem error={error} />
        <div class="row">
          <button class="primary" aria-busy={isBusy}>
            Reopen
          </button>
        </div>
      </form>
    </Fold>
  );
}
