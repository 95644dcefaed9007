import { modelResolver } from "../activities/models/catalog.ts";
import type { ModelSettings } from "../activities/models/config.ts";
import type { PinnedModel } from "../core/models.ts";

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
