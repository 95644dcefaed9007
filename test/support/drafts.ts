// A draft that is put straight into a ledger. No request can ask for an earlier format.
import { randomUUID } from "node:crypto";
import { modelResolver } from "../../activities/models/catalog.ts";
import { ingest } from "../../api/intake/intake.ts";
import { create, edit } from "../../core/commands/draft.ts";
import { NO_ITEMS, replaceItems } from "../../core/evidence/items.ts";
import { Batch } from "../../ledger/blocks.ts";
import { writePack } from "../../ledger/packs.ts";

export const CAUSE = { type: "edited", actor: "test", note: null };

const METERS_1 = [
  "rounds",
  "elapsed_ms",
  "cost_micros",
  "tool_calls",
  "tokens",
  "model_calls",
  "attempts",
];

/** As the first release would have left it. */
const inFormat1 = (blank) => ({
  ...blank,
  format: "council-manifest/1",
  protocol: { name: "evidence", version: 1 },
  setup: { ...blank.setup, claims_per_check: 0, date: null },
  budget: Object.fromEntries(METERS_1.map((meter) => [meter, blank.budget[meter]])),
});

export async function commitDraft(ledger, settings, { format, ...request }, now) {
  const [id, batch] = [randomUUID(), new Batch()];
  const offers = await ingest(batch, { evidence: request.evidence, uploads: [] }, 60_000);
  const inputs = {
    pack: writePack(batch, replaceItems(NO_ITEMS, offers)),
    followed: request.follows ? await ledger.manifest(request.follows) : null,
    ceiling: {},
    roster: settings.roster,
    resolveModels: modelResolver(settings.models),
  };
  const blank = await create({ question: request.question, effort: request.effort }, inputs, {
    id,
    seed: "seed",
    now,
  });
  const council = await edit(
    { council: format === 1 ? inFormat1(blank) : blank, pack: inputs.pack },
    request,
    inputs,
  );
  return ledger.transact(id, async (transaction) => {
    await transaction.blocks.put(batch);
    return transaction.commit(null, { council, cause: CAUSE }, now);
  });
}
