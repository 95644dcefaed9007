// A format is how a record is stored, and how its models were shown the brief and the evidence.
import { BLOCKS, type Blocks } from "./blocks.ts";
import type { FormatName } from "./council.ts";
import { MATERIAL, type Material } from "./material.ts";

export interface Format {
  name: FormatName;
  blocks: Blocks;
  material: Material;
  /** Once it is superseded: the last version of each protocol that it can hold. */
  protocols?: Record<string, number>;
}

/** What new councils take. */
export const NEWEST_FORMAT: Format = {
  name: "council-manifest/2",
  blocks: BLOCKS,
  material: MATERIAL,
};
