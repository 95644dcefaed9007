// What earlier releases' records need, and nothing else does. Each file here is held to the bytes of
// test/released. docs/changing.md says when to add to this folder.
import { deliberate, evidence } from "../protocols/evidence/index.ts";
import { fourVoice } from "../protocols/four-voice/index.ts";
import { panel } from "../protocols/panel/index.ts";
import type { Protocol } from "../protocols/protocol.ts";
import { vote } from "../protocols/vote/index.ts";
import type { Format } from "../record/format.ts";
import { synthesisTurn, verdictOf, withSeatsNamed } from "./evidence-1-ruling.ts";
import * as forms from "./evidence-1-seats.ts";
import { BLOCKS_1 } from "./format-1-blocks.ts";
import { MATERIAL_1 } from "./format-1-text.ts";

export const EARLIER_FORMATS: Format[] = [
  {
    name: "council-manifest/1",
    blocks: BLOCKS_1,
    material: MATERIAL_1,
    protocols: { evidence: 1, panel: 1, vote: 1, "four-voice": 1, majority: 1 },
    lacks: [
      "checks",
      "whole_reading",
      "optional_look_ups",
      "index_of_folders",
      "removed_ids",
      "item_origins",
      "comments",
      "relations",
      "identities",
    ],
  },
];

const unchecked = (protocol: Protocol): Protocol => ({
  ...protocol,
  version: 1,
  skipsChecks: true,
});

/** Versions that a later one has replaced. A protocol that has not changed has no entry. */
export const EARLIER_PROTOCOLS: Protocol[] = [
  {
    ...unchecked(evidence),
    takesEffort: false,
    deliberate: (inputs) => deliberate(inputs, { ...forms, synthesisTurn, verdictOf }),
    asRead: (council) => withSeatsNamed(evidence.asRead?.(council) ?? council),
  },
  ...[panel, vote, fourVoice].map(unchecked),
];
