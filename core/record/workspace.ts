// A workspace's rules, which hold for each of its councils whoever gives the command.
import type { FieldError } from "../base/refusal.ts";
import type { Ceiling } from "./ceiling.ts";
import type { Council, Setup } from "./council.ts";
import type { PinnedModel } from "./models.ts";
import { approversNeeded } from "./people.ts";

export interface WorkspaceRules {
  name: string;
  /** Those that may see its evidence. Null for any. */
  providers: string[] | null;
  requiresTemplate: boolean;
  require_approval: Setup["require_approval"];
  approvers: number;
  /** Its own, or the service's where that is lower. */
  ceiling: Ceiling;
  monthlyMicros: number | null;
}

/** Why a model may not be asked, if it may not. */
export function whyBarred(
  { name, providers, monthlyMicros }: WorkspaceRules,
  model: PinnedModel,
): string | null {
  if (providers && !providers.includes(model.provider))
    return `${model.name} is of the provider ${model.provider}, and the workspace ${name} lets only ${providers.join(", ")} see its evidence`;
  return monthlyMicros !== null && model.price === null
    ? `${model.name} has no known price, so it cannot be held to the monthly limit of the workspace ${name}`
    : null;
}

/** Rules may have changed since a council began. It can then still be paused or archived, and keeps the set-up that it started with. */
export function brokenRules(
  before: Council | null,
  after: Council,
  rules: WorkspaceRules,
): FieldError[] {
  const setsOut = !before || (after.status === "in_progress" && before.status !== "in_progress");
  const isNew = ({ name }: PinnedModel): boolean =>
    !before?.models.pinned.some((one) => one.name === name);
  const models = after.models.pinned.flatMap((model) => {
    const why = (setsOut || isNew(model)) && whyBarred(rules, model);
    return why ? { pointer: "/models", detail: why } : [];
  });
  if (!setsOut || (before && before.status !== "draft")) return models;
  const where = `in the workspace ${rules.name}`;
  const lacks =
    approversNeeded(after) < rules.approvers ||
    rules.require_approval.some((gate) => !after.setup.require_approval.includes(gate));
  return [
    ...models,
    ...(rules.requiresTemplate && !after.setup.template
      ? [
          {
            pointer: "/template",
            detail: `is required ${where}${before ? ". A draft cannot be given one, so create another council" : ""}`,
          },
        ]
      : []),
    ...(lacks
      ? [
          {
            pointer: "/require_approval",
            detail: `is now less than is required ${where}. Edit the draft to bring it up to date, or if that is refused, create another council`,
          },
        ]
      : []),
  ];
}

/** What a workspace has spent in a month, with its calls in flight at their reservations, and how much of it is those. */
export interface MonthSoFar {
  micros: number;
  open: number;
}

/** A call waits if it may fit once the calls in flight have ended, since most cost less than was reserved. */
export function roomFor(
  reserved: number,
  { micros, open }: MonthSoFar,
  limit: number,
): "now" | "later" | "none" {
  if (micros + reserved <= limit) return "now";
  return micros - open + reserved <= limit ? "later" : "none";
}
