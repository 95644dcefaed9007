// The config file's templates, with the files and the models that they name checked before anything starts.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { modelResolver } from "../activities/models/catalog.ts";
import { SettingsError, type ModelSettings } from "../activities/models/config.ts";
import type { HouseTemplate } from "../api/context.ts";
import type { Template } from "../core/contract/templates.ts";

/** An item's `file` is a path from the config file's folder. */
export function houseTemplates(
  given: Record<string, Template>,
  [configFile, section]: [string, string],
  models: ModelSettings,
): Map<string, HouseTemplate> {
  const all = Object.entries(given).map(([name, template]): [string, HouseTemplate] => {
    const { evidence = [], models: named } = template.request;
    try {
      if (named) modelResolver(models)(named);
      const uploads = evidence.flatMap(({ file }) =>
        file ? { name: file, bytes: readFileSync(resolve(dirname(configFile), file)) } : [],
      );
      return [name, { ...template, uploads }];
    } catch (error) {
      throw new SettingsError(`${configFile}: ${section}.${name}: ${(error as Error).message}`);
    }
  });
  return new Map(all);
}
