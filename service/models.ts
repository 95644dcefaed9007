import { weightsName } from "../activities/local/weights.ts";
import { modelResolver } from "../activities/models/catalog.ts";
import { LOCAL, type ModelSettings } from "../activities/models/config.ts";
import { pinned, type PinnedModel } from "../core/record/models.ts";
import type { Settings } from "./settings.ts";

/** Each model that the settings name, once. */
export function configuredModels(models: ModelSettings): PinnedModel[] {
  const resolve = modelResolver(models);
  const listed = [...models.providers.values()].flatMap(({ name, models: own }) =>
    [...own.keys()].map((model) => `${name}:${model}`),
  );
  const all = [...resolve({}).pinned, ...resolve({ fallback: listed }).pinned];
  return all.filter(
    (one) => one === all.find((o) => o.provider === one.provider && o.model === one.model),
  );
}

export function modelInUse({ models, local }: Settings): string {
  const { name, provider, rehearsal } = pinned(modelResolver(models)({}), models.defaults.default);
  if (rehearsal) return "rehearsal (a stand-in: no model is consulted)";
  if (provider === LOCAL)
    return `local (${weightsName(local.weights)} on llama.cpp, made ready on first use)`;
  return `${name} at ${new URL(models.providers.get(provider)?.baseUrl ?? "").origin}`;
}
