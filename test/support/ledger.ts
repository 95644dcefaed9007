// A council on a real ledger, driven by hand with no Temporal.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { pino } from "pino";
import { afterAll } from "vitest";
import { advanceCouncil } from "../../activities/advance.ts";
import { modelResolver } from "../../activities/models/catalog.ts";
import { openProviders } from "../../activities/models/providers.ts";
import { takeTurn } from "../../activities/take-turn.ts";
import { ingest } from "../../api/intake/intake.ts";
import { readSettings } from "../../service/settings.ts";
import { create, start } from "../../core/commands/draft.ts";
import { replaceItems } from "../../core/evidence/offers.ts";
import { Batch } from "../../ledger/blocks.ts";
import { watchKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { writePack } from "../../ledger/packs.ts";
import { scratchFolder } from "./files.ts";
import { startModelServer } from "./model-server.ts";
import { smallRequest } from "./requests.ts";

export const CAUSE = { type: "edited", actor: "test", note: null };

export async function useLedger(address) {
  const models = await startModelServer();
  const file = join(scratchFolder(), "ledger.db");
  const keys = watchKeys(`${file}.pem`);
  const ledger = await Ledger.open(address ?? file, keys);
  const settings = readSettings({
    OPENAI_BASE_URL: models.url,
    COUNCIL_MODEL: "a",
    COUNCIL_MODEL_PRICE: "1,2",
  });
  const providers = openProviders(settings.models, settings.local);
  const never = new AbortController().signal;
  const dependencies = {
    ledger,
    providers,
    timings: { ...settings.timings, backOffMs: 1 },
    log: pino({ level: "silent" }),
    stopping: never,
    observer: { call() {} },
    inFlight: new Set(),
  };
  afterAll(async () => {
    models.close();
    await providers.close();
    await ledger.close();
  });

  async function begin(fields = {}, script) {
    const { tag, requests } = models.expect(script);
    const request = smallRequest({ ...fields, question: `Go? ${tag}` });
    const [id, batch] = [randomUUID(), new Batch()];
    const offers = await ingest(batch, { evidence: request.evidence, uploads: [] }, [], 60_000);
    const pack = writePack(batch, replaceItems([], offers));
    const council = await create(
      request,
      {
        pack,
        followed: null,
        ceiling: {},
        roster: settings.roster,
        resolveModels: modelResolver(settings.models),
      },
      { id, seed: "seed" },
    );
    await ledger.transact(id, async (transaction) => {
      await transaction.blocks.put(batch);
      const first = await transaction.commit(null, { council, cause: CAUSE }, 1);
      await transaction.commit(
        first,
        { council: await start({ council, pack, calls: [] }), cause: CAUSE },
        2,
      );
    });
    const advance = () => advanceCouncil(dependencies, id);
    const take = (turn, changed = {}) => takeTurn({ ...dependencies, ...changed }, id, turn, never);
    async function finish() {
      for (let next = await advance(); next.turns.length > 0; next = await advance())
        await Promise.all(next.turns.map((turn) => take(turn)));
      return ledger.state(id);
    }
    return { id, requests, advance, take, finish };
  }

  return { ledger, file, keys, begin };
}
