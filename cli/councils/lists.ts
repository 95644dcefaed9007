// The flags that set a list of the request, or add to it.
import type { CreateRequest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { tell } from "../terminal/style.ts";

const LISTS = [
  ["options", "option", "addOption"],
  ["success_criteria", "criterion", "addCriterion"],
  ["constraints", "constraint", "addConstraint"],
  ["require_approval", "requireApproval", "addApproval"],
] as const;

export type ListFlags = Partial<Record<(typeof LISTS)[number][1 | 2], string[]>>;

/** Where a list comes from if no flag sets it: a file, a template or an earlier council. */
export interface Beneath {
  name: string;
  request: CreateRequest;
  /** The service keeps these, whatever is sent. */
  locked?: string[];
}

const asTyped = (flag: string): string => `--${flag.replace(/[A-Z]/g, "-$&").toLowerCase()}`;

/** The first of `beneath` that has a list is the one that counts. It says what a flag drops from that. */
export function listsOf(flags: ListFlags, beneath: Beneath[]): CreateRequest {
  const lists = LISTS.flatMap(([field, sets, adds]) => {
    const [set, added] = [flags[sets], flags[adds]];
    if (!set && !added) return [];
    const source = beneath.find(({ request }) => request[field] !== undefined);
    const held = [source?.request[field] ?? []].flat();
    const list = [...new Set([...(set ?? held), ...(added ?? [])])];
    const kept = beneath.flatMap(({ request, locked }) =>
      locked?.includes(field) ? (request[field] ?? []) : [],
    );
    const dropped = held.filter((one) => !list.includes(one) && !kept.includes(one));
    if (source && dropped.length > 0)
      tell(
        `${asTyped(sets)} replaces the ${field} of ${source.name}, which drops ${dropped.map((one) => clip(JSON.stringify(one), 200)).join(", ")}. To keep them, use ${asTyped(adds)}.`,
        "yellow",
      );
    return [[field, list]];
  });
  return Object.fromEntries(lists) as CreateRequest;
}
