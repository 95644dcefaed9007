// A format is how a record is stored, and how its models were shown the brief and the evidence.
import { BLOCKS, type Blocks } from "./blocks.ts";
import type { FormatName } from "./council.ts";
import { MATERIAL, type Material } from "./material.ts";

export type Feature =
  /** Checks of claims, with effort and the approval of a ruling that fails them. */
  | "checks"
  | "whole_reading"
  /** A turn that may either answer or ask for look-ups. */
  | "optional_look_ups"
  | "index_of_folders"
  | "removed_ids"
  /** An item's encoding and checkout. */
  | "item_origins"
  | "comments"
  /** What ties it to other councils, and its date for review. */
  | "relations"
  /** Who a person is beside their name, and approvals that take several. */
  | "identities";

export interface Format {
  name: FormatName;
  blocks: Blocks;
  material: Material;
  /** Once it is superseded: the last version of each protocol that it can hold. */
  protocols?: Record<string, number>;
  /** What it has no place for, so that its councils go without. */
  lacks: Feature[];
}

/** What new councils take. */
export const NEWEST_FORMAT: Format = {
  name: "council-manifest/2",
  blocks: BLOCKS,
  material: MATERIAL,
  lacks: [],
};
