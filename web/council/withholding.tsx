// Leaving an item out of a bundle, or erasing it. Either is offered only once what would go has been shown.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { othersInWords, planInWords } from "../../client/shown/withholding.ts";
import type { Manifest, Withholding as Plan } from "../../client/types.ts";
import { Check, Field, submitting } from "../forms/field.tsx";
import { Fold } from "../parts/fold.tsx";
import { Problem } from "../parts/states.tsx";
import { Prose } from "../parts/text.tsx";
import { save, useDoing } from "../requests.ts";
import { useSession } from "../session.ts";

export function Withholding({ head, name }: { head: Manifest; name: string }): JSX.Element {
  const [{ client, may }, { run, isBusy, error }] = [useSession(), useDoing()];
  const [asked, setAsked] = useState({ items: "", reason: "", all_written: false });
  const [[shown, setShown], [isSure, setSure]] = [
    useState<{ of: typeof asked; plan: Plan }>(),
    useState(false),
  ];
  const [{ council_id: id }, { reason, all_written }] = [head, asked];
  const withhold = asked.items
    .toUpperCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const [item = "", ...more] = withhold;
  const mayErase =
    may("approve") && (head.status === "complete" || head.archived) && more.length === 0;
  const plan = shown?.of === asked && shown.plan;

  async function show(): Promise<void> {
    setSure(false);
    setShown({
      of: asked,
      plan: await client.withholding(id, { withhold, all_written, others: mayErase }),
    });
  }
  const download = async (): Promise<void> =>
    save(name, await (await client.bundle(id, { withhold, reason, all_written })).blob());
  async function erase(): Promise<void> {
    await client.erase(id, { item, reason, all_written });
    // Nothing of it may stay in the page either.
    location.reload();
  }

  return (
    <Fold name="Withhold or erase an item">
      <form class="stack tight" onSubmit={submitting(() => run(show))}>
        <Field
          required
          label="Items"
          placeholder="E2"
          value={asked.items}
          onInput={(items) => setAsked({ ...asked, items })}
        />
        <Field
          required
          label="Why, for the record"
          value={reason}
          onInput={(typed) => setAsked({ ...asked, reason: typed })}
        />
        <Check
          label="Also all that models wrote after seeing it"
          checked={all_written}
          onChange={(is) => setAsked({ ...asked, all_written: is })}
        />
        <Problem error={error} />
        {!plan && <button aria-busy={isBusy}>Show what would go</button>}
        {plan && (
          <>
            {planInWords(plan, all_written).map((line) => (
              <Prose>{line}</Prose>
            ))}
            <button type="button" aria-busy={isBusy} onClick={() => run(download)}>
              Download a bundle without it
            </button>
          </>
        )}
        {plan && mayErase && (
          <>
            {othersInWords(plan).map((line) => (
              <Prose>{line}</Prose>
            ))}
            <Check
              label="Erase it from the store. This cannot be undone"
              checked={isSure}
              onChange={setSure}
            />
            {isSure && (
              <button type="button" aria-busy={isBusy} onClick={() => run(erase)}>
                Erase for good
              </button>
            )}
          </>
        )}
      </form>
    </Fold>
  );
}
