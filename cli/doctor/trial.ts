// A tiny council on one model, by the same engine as any other. Its ledger is in memory, and it needs no Temporal.
import { randomUUID } from "node:crypto";
import { advanceCouncil } from "../../activities/advance.ts";
import type { Dependencies } from "../../activities/dependencies.ts";
import { modelResolver } from "../../activities/models/catalog.ts";
import type { Providers } from "../../activities/models/providers.ts";
import { takeTurn } from "../../activities/take-turn.ts";
import { ingest } from "../../api/intake/intake.ts";
import { plural } from "../../core/base/text.ts";
import { create, start } from "../../core/commands/draft.ts";
import { estimate } from "../../core/engine/estimate.ts";
import { NO_ITEMS, replaceItems } from "../../core/evidence/items.ts";
import { SERVICE, type Journalled, type Manifest, type State } from "../../core/record/council.ts";
import type { PinnedModel } from "../../core/record/models.ts";
import { Batch } from "../../ledger/blocks.ts";
import { throwawayKeys } from "../../ledger/keys.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { writePack } from "../../ledger/packs.ts";
import { logFor } from "../../service/observe/log.ts";
import type { Settings } from "../../service/settings.ts";

const SITES = ["the north depot", "the harbour office", "the south depot", "the print shop"];

/** About 5,000 tokens: over the least that any provider caches, and over Ollama's default context. */
const READINGS = Array.from({ length: 120 }, (_, week) => {
  const [prints, jams] = [900 + ((week * 137) % 400), 2 + ((week * 7) % 9)];
  return `In week ${week + 1}, the leased printer at ${SITES[week % SITES.length]} made ${prints} prints and jammed ${jams} times. The supplier's engineer came the same day, and charged nothing.${week % 6 === 5 ? "\n\n" : " "}`;
}).join("");

/** Eight, and room for repairs and for steps down. */
const MOST_CALLS = 16;

const MOST_SECONDS = 3600;

const inDollars = (micros: number): string =>
  `$${Math.max(0.01, Math.ceil(micros / 1e4) / 100).toFixed(2)}`;

export class TrialCouncil {
  readonly model: PinnedModel;
  readonly #settings: Settings;
  readonly #draft: State;
  readonly #evidence: Batch;

  private constructor(settings: Settings, model: PinnedModel, draft: State, evidence: Batch) {
    this.model = model;
    this.#settings = settings;
    this.#draft = draft;
    this.#evidence = evidence;
  }

  static async draft(settings: Settings, model: PinnedModel): Promise<TrialCouncil> {
    const [id, batch] = [randomUUID(), new Batch()];
    const evidence = [{ label: "fact" as const, text: READINGS }];
    const offers = await ingest(batch, { evidence, uploads: [] }, settings.timings.readingMs);
    const pack = writePack(batch, replaceItems(NO_ITEMS, offers));
    const request = {
      // The id keeps an earlier trial's cache entry out of this one.
      question: `Should we renew the lease of the printers? (Trial ${id.slice(0, 8)})`,
      options: ["Renew it", "End it"],
      panel: { size: 3 },
      effort: "brief" as const,
      use_checker: false,
      models: { default: model.name, fallback: [] },
      budget: { max_model_calls: MOST_CALLS, max_seconds: MOST_SECONDS, max_tool_calls: 0 },
    };
    const inputs = {
      pack,
      followed: null,
      ceiling: {},
      roster: settings.roster,
      resolveModels: modelResolver(settings.models),
    };
    const council = await create(request, inputs, { id, seed: id, now: Date.now() });
    const draft = { council, pack, calls: [] };
    const { cost_micros } = estimate(draft, Date.now()).worst;
    const limit = cost_micros === null ? null : Math.ceil(cost_micros / 1e4) * 1e4;
    return new TrialCouncil(
      settings,
      model,
      { ...draft, council: { ...council, budget: { ...council.budget, cost_micros: limit } } },
      batch,
    );
  }

  costInWords(): string {
    const { calls, likely } = estimate(this.#draft, Date.now());
    const most = this.#draft.council.budget.cost_micros;
    const cost =
      likely.cost_micros === null || most === null
        ? `about ${plural(likely.tokens, "token")}, at a price that is not known`
        : most === 0
          ? "at no cost"
          : `likely under ${inDollars(likely.cost_micros)}, and at most ${inDollars(most)}`;
    return `${this.model.name}: ${plural(calls, "call")}, ${cost}`;
  }

  async run(providers: Providers): Promise<Journalled<Manifest>> {
    const keys = throwawayKeys();
    const ledger = await Ledger.open(":memory:", () => keys);
    const { signal: stopping } = new AbortController();
    const dependencies: Dependencies = {
      ledger,
      // A trial holds no workspace's evidence, and its spend goes in no ledger that is kept.
      rulesOf: (name) => ({
        ...this.#settings.workspaceNamed(name).rules,
        providers: null,
        monthlyMicros: null,
      }),
      providers,
      stopping,
      timings: this.#settings.timings,
      log: logFor(this.#settings),
      observer: { call: () => undefined, webhook: () => undefined },
      inFlight: new Set(),
    };
    const { council } = this.#draft;
    const id = council.council_id;
    const started = await start(this.#draft);
    try {
      await ledger.transact(id, async (transaction) => {
        const cause = { actor: SERVICE, note: null };
        await transaction.blocks.put(this.#evidence);
        const first = await transaction.commit(
          null,
          { council, cause: { ...cause, type: "created" } },
          Date.now(),
        );
        await transaction.commit(
          first,
          { council: started, cause: { ...cause, type: "started" } },
          Date.now(),
        );
      });
      for (;;) {
        const { turns } = await advanceCouncil(dependencies, id);
        if (turns.length === 0) return await ledger.journalled(id);
        await Promise.all(turns.map((turn) => takeTurn(dependencies, id, turn, stopping)));
      }
    } finally {
      await ledger.close();
    }
  }
}
