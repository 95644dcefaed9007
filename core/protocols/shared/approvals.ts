// The two places at which a person may have the last word, the same in every protocol.
import type { Part, Submission } from "../../record/call.ts";
import type { Panel, Verdict } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import {
  approval,
  seat,
  type Denial,
  type Inputs,
  type Lifetime,
  type Script,
} from "../protocol.ts";
import { instruction, submissionPart } from "./parts.ts";

const ASKED = "The request calls for an approval.";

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

/** A verdict, and the turn in which it was written. */
export interface Drafted {
  verdict: Verdict;
  source: Pick<Submission, "id">;
}

export type DeniedRuling = Denial & Drafted;

function approvalReason({ setup }: Inputs, { ruling }: Verdict, denied: boolean): string | null {
  if (ruling.exceeds_authority) return "It goes past the authority boundary.";
  // Else a controller could get past a denial by calling the same decision within its authority.
  if (denied) return "It follows a ruling that was denied.";
  return setup.require_approval.includes("ruling") ? ASKED : null;
}

/** Has `write` draft a verdict until one needs no approval, or gets it. */
export function* rule(
  inputs: Inputs,
  write: (denials: DeniedRuling[]) => Script<Drafted>,
): Script<Verdict> {
  for (let denials: DeniedRuling[] = []; ;) {
    const drafted = yield* write(denials);
    const proposal = drafted.verdict;
    const reason = approvalReason(inputs, proposal, denials.length > 0);
    const denial = reason && (yield* approval({ subject: "ruling", proposal, reason }));
    if (!denial) return proposal;
    denials = [...denials, { ...denial, ...drafted }];
  }
}

export const deniedRulingParts = (denials: DeniedRuling[], digest: boolean): Part[] =>
  denials.flatMap(({ verdict: { ruling }, source, note, answer }) => {
    const shown = { Option: ruling.option, Decision: ruling.decision };
    const said = fence("The caller's answer", labelled({ Reason: note, Wanted: answer }));
    return [
      submissionPart("Your earlier ruling", source, shown, digest),
      instruction(
        `${said}\n\nThe caller turned that ruling down. Write one that meets their answer.`,
      ),
    ];
  });
