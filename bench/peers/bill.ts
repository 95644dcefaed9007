// What each protocol costs at each provider, beside one call and llm-council, by the providers' own rules.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lookUp } from "../../activities/models/price-list.ts";
import type { CreateRequest } from "../../client/types.ts";
import { fullReply } from "../billing/replies.ts";
import { billFor, startProviders, type Rates } from "../billing/server.ts";
import { printTable } from "../figures.ts";
import { startPeer } from "./contenders.ts";
import { installPeers } from "./install.ts";
import type { Rig } from "./rig.ts";

const MODELS = [
  ["openai", "gpt-6-luna"],
  ["openai", "gpt-5.4-mini"],
  ["anthropic", "claude-haiku-4-5"],
  ["openrouter", "anthropic/claude-haiku-4.5"],
  ["deepseek", "deepseek-v4-flash"],
] as const;

const WAYS: Record<string, Partial<CreateRequest>> = {
  evidence: { effort: "thorough" },
  "evidence, brief": { effort: "brief" },
  panel: { protocol: "panel" },
  "four-voice": { protocol: "four-voice" },
  vote: { protocol: "vote" },
  "One call": { protocol: "majority", panel: { size: 1 }, options: ["Yes", "No"] },
};

function ratesOf(providerId: string, model: string): Rates {
  const [tier] = lookUp(model, { providerId }).price ?? [];
  if (!tier) throw new Error(`The price list has no ${model}`);
  const { input, cached_input, cache_write, output } = tier;
  return {
    input: input / 1e6,
    cached_input: cached_input / 1e6,
    cache_write: cache_write / 1e6,
    output: output / 1e6,
  };
}

export async function bill(rig: Rig): Promise<void> {
  const { urlOf, billed, cache, close } = await startProviders(fullReply);
  const providers = {
    ...Object.fromEntries(MODELS.map(([name]) => [name, { base_url: urlOf(name) }])),
    // The stand-in needs a schema, which DeepSeek's own profile does not send. The server bills none.
    deepseek: {
      base_url: urlOf("deepseek"),
      profile: "generic",
      cache: "prefix",
      price: ratesOf("deepseek", "deepseek-v4-flash"),
      context_window: 1e6,
    },
  };
  const dataDir = mkdtempSync(join(rig.folder, "bill-"));
  writeFileSync(join(dataDir, "config.json"), JSON.stringify({ providers }));
  const service = await rig.service(dataDir);

  let cases = 0;
  const rows = new Map<string, string[]>();
  for (const [name, model] of MODELS) {
    function note(way: string): void {
      const { dollars, share } = billFor(billed.splice(0), ratesOf(name, model));
      rows.set(way, [...(rows.get(way) ?? [way]), `$${dollars.toFixed(4)} (${share.toFixed(2)})`]);
    }
    for (const [way, request] of Object.entries(WAYS)) {
      const models = { default: `${name}:${model}` };
      const { status } = await service.convene(`case-${++cases}`, {
        ...request,
        models,
        use_checker: true,
      });
      if (status !== "complete") throw new Error(`${way} on ${model} is ${status}`);
      if (cache.unread.size > 0)
        throw new Error(`${way} on ${model} paid for a write that nothing read`);
      note(way);
    }
    const setup = {
      installed: installPeers("llm-council"),
      folder: dataDir,
      modelUrl: urlOf(name),
      stages: [],
      model,
    };
    const peer = rig.keep(await startPeer({ ...setup, peer: "llm-council" }));
    if ((await peer.run({ id: `case-${++cases}` })) !== "full")
      throw new Error("llm-council did not finish");
    cache.unread.clear();
    note("llm-council");
  }
  close();
  printTable(
    ["Dollars (input, against no cache)", ...MODELS.map((one) => one.join(":"))],
    [...rows.values()],
  );
}
