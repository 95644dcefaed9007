// The config file's workspaces, checked before anything starts. One that it does not name has the service's own settings.
import { modelResolver } from "../activities/models/catalog.ts";
import { SettingsError, type ModelSettings } from "../activities/models/config.ts";
import type { HouseTemplate, Workspace } from "../api/context.ts";
import { Refusal } from "../core/base/refusal.ts";
import { STOCK_TEMPLATES } from "../core/commands/stock-templates.ts";
import type { Template } from "../core/contract/templates.ts";
import type { WorkspaceConfig } from "../core/contract/workspaces.ts";
import { lowered, type Ceiling } from "../core/record/ceiling.ts";
import { whyBarred } from "../core/record/workspace.ts";
import { ceilingOf } from "./production.ts";
import { houseTemplates } from "./templates.ts";

interface Config {
  templates?: Record<string, Template>;
  workspaces?: Record<string, WorkspaceConfig | null>;
}

export function workspacesOf(
  config: Config,
  file: string,
  models: ModelSettings,
  ceiling: Ceiling,
): (name: string) => Workspace {
  const resolve = modelResolver(models);
  const shared = houseTemplates(
    { ...STOCK_TEMPLATES, ...config.templates },
    [file, "templates"],
    models,
  );

  function templatesOf(
    name: string,
    listed: NonNullable<WorkspaceConfig["templates"]>,
  ): Map<string, HouseTemplate> {
    const section = `workspaces.${name}.templates`;
    const own = Object.entries(listed).flatMap(([one, template]): [string, HouseTemplate][] => {
      if (template) return [...houseTemplates({ [one]: template }, [file, section], models)];
      const found = shared.get(one);
      if (!found)
        throw new SettingsError(`${file}: ${section}.${one}: no shared template has that name`);
      return [[one, found]];
    });
    return new Map(own);
  }

  function workspace(name: string, own: WorkspaceConfig = {}): Workspace {
    const {
      providers = null,
      require_approval = [],
      approvers = 1,
      monthly_limit_usd: limit,
    } = own;
    const defaults = own.models && resolve(own.models);
    return {
      rules: {
        name,
        providers,
        requiresTemplate: own.require_template ?? false,
        require_approval,
        approvers,
        ceiling: { ...ceiling, ...lowered(ceilingOf(own.budget_ceiling), ceiling) },
        monthlyMicros: limit === undefined ? null : Math.round(limit * 1e6),
      },
      templates: own.templates ? templatesOf(name, own.templates) : shared,
      resolveModels: (choice, earlier) => resolve(choice, earlier ?? defaults),
    };
  }

  function checked(name: string, own: WorkspaceConfig): Workspace {
    const wrong = (why: string): SettingsError =>
      new SettingsError(`${file}: workspaces.${name}: ${why}`);
    const unknown = own.providers?.find((one) => !models.providers.has(one));
    if (unknown)
      throw wrong(
        `there is no provider named ${unknown}. There are: ${[...models.providers.keys()].join(", ")}`,
      );
    try {
      const made = workspace(name, own);
      const barred = made
        .resolveModels({})
        .pinned.flatMap((model) => whyBarred(made.rules, model) ?? []);
      if (barred.length > 0)
        throw wrong(`its default model cannot be used: ${barred[0]}. Set its models.default`);
      return made;
    } catch (error) {
      throw error instanceof Refusal ? wrong(error.message) : error;
    }
  }

  const named = new Map(
    Object.entries(config.workspaces ?? {}).map(([name, own]) => [name, checked(name, own ?? {})]),
  );
  return (name) => named.get(name) ?? workspace(name);
}
