// What earlier releases' records need, and nothing else does. Each file here is held to the bytes of
// test/released. docs/changing.md says when to add to this folder.
import type { Protocol } from "../protocols/protocol.ts";
import type { Format } from "../record/format.ts";
import { BLOCKS_1 } from "./format-1-blocks.ts";
import { MATERIAL_1 } from "./format-1-text.ts";

export const EARLIER_FORMATS: Format[] = [
  {
    name: "council-manifest/1",
    blocks: BLOCKS_1,
    material: MATERIAL_1,
    protocols: { evidence: 1, panel: 1, vote: 1, "four-voice": 1, majority: 1 },
  },
];

/** Versions that a later one has replaced. A protocol that has not changed has no entry. */
export const EARLIER_PROTOCOLS: Protocol[] = [];
