// A whole council, as an auditor has it.
import type { WireSchema } from "../engine/turn/wire.ts";
import type { Pack } from "../evidence/pack.ts";
import type { Call, Part } from "../record/call.ts";
import type { Manifest } from "../record/council.ts";
import type { Gaps } from "../record/gaps.ts";

export interface RecordedCall extends Call {
  /** The revision that links it. */
  linked_in: number;
  parts: Part[];
  schema: WireSchema;
}

export interface History {
  /** Revision 1 first, with none left out. */
  revisions: Manifest[];
  /** Each turn's in the order of its tries, as in the journal. */
  calls: RecordedCall[];
  packs: Map<string, Pack>;
  gaps?: Gaps;
}

export function packOf(
  { packs }: History,
  { evidence_pack_id: id }: { evidence_pack_id: string },
): Pack {
  return packs.get(id) ?? { id, items: [] };
}

export const callName = (call: Call): string =>
  `Try ${call.try} of ${call.turn} (${call.seat}, epoch ${call.epoch})`;
