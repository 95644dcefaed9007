// A council on a real ledger, driven by hand with no Temporal.
import { join } from "node:path";
import { pino } from "pino";
import { afterAll } from "vitest";
import { advanceCouncil } from "../../activities/advance.ts";
import { openProviders } from "../../activities/models/providers.ts";
import { takeTurn } from "../../activities/take-turn.ts";
import { start } from "../../core/commands/draft.ts";
import { watchKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { readSettings } from "../../service/settings.ts";
import { CAUSE, commitDraft } from "./drafts.ts";
import { scratchFolder } from "./files.ts";
import { startModelServer } from "./model-server.ts";
import { smallRequest } from "./requests.ts";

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
    rulesOf: (name) => settings.workspaceNamed(name).rules,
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
    const draft = await commitDraft(ledger, settings, request, 1);
    const { council_id: id } = draft;
    const council = await start(await ledger.state(id));
    await ledger.transact(id, (transaction) =>
      transaction.commit(draft, { council, cause: CAUSE }, 2),
    );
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
