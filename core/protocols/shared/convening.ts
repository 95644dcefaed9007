// Seating a panel, on which a person may have the last word.
import type { Panel } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import {
  approval,
  seat,
  type Denial,
  type Inputs,
  type Lifetime,
  type Script,
} from "../protocol.ts";

export const ASKED = "The request calls for an approval.";

export type DeniedPanel = Denial & { panel: Panel };

/** Seats a panel, and has `again` make another for as long as a person turns it down. */
export function* convene(
  inputs: Inputs,
  first: Panel,
  again: ((denied: DeniedPanel) => Script<Panel>) | null,
  lifetime: Lifetime = { lasts: "council" },
): Script<Panel> {
  for (let panel = first, reason = ASKED; ;) {
    yield* seat(panel);
    if (!inputs.setup.require_approval.includes("panel")) return panel;
    const denial = yield* approval({ subject: "panel", proposal: panel, reason }, lifetime);
    if (!denial) return panel;
    if (again) panel = yield* again({ ...denial, panel });
    else reason = "The seats of this protocol never change, so it is the same panel.";
  }
}

export function deniedPanelText({ panel, note, answer }: DeniedPanel): string {
  const denied = labelled({
    Options: panel.options,
    Advisers: panel.personas.map(({ expertise, lens }) => `${expertise}: ${lens}`),
    "Why it was turned down": note,
    "What is wanted": answer,
  });
  return `${fence("A panel that the caller turned down", denied)}\n\nMake the changes that the caller wants.`;
}
