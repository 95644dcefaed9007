// The controller's part in making the panel: the options, and other members after a denial.
import { z } from "zod";
import type { Panel } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import { ask, type Inputs, type Script, type Turn } from "../protocol.ts";
import { deniedPanelText, type DeniedPanel } from "../shared/convening.ts";
import { hardIf } from "../shared/findings.ts";
import { checkOptions, OPTIONS_TASK, optionsField } from "../shared/options.ts";
import { instruction, opening } from "../shared/parts.ts";
import { seatingOf, settingsOf, type Composition } from "./choosing.ts";
import { FEWEST, MOST } from "./roster.ts";

interface Reply {
  options?: string[];
  members?: string[];
}

const BY_CONTROLLER: Composition = {
  chosen_by: "controller",
  profile: null,
  triad: null,
  keyword: null,
  full: false,
};

export function panelOf({ brief, setup }: Inputs, { options, members }: Reply = {}): Panel {
  const { composition, personas, bench } = seatingOf(setup);
  return {
    personas: members?.flatMap((name) => bench.filter(({ id }) => id === name)) ?? personas,
    options: options ?? brief.options,
    details: { ...(members ? BY_CONTROLLER : composition), mode: settingsOf(setup).mode },
  };
}

function panelTurn(inputs: Inputs, denied?: DeniedPanel): Turn<Reply> {
  const { bench } = seatingOf(inputs.setup);
  const wantsOptions = inputs.brief.options.length === 0;
  const roster = labelled(Object.fromEntries(bench.map(({ id, expertise }) => [id, expertise])));
  const tasks = [
    "You are the controller of the council.",
    ...(wantsOptions ? [OPTIONS_TASK] : []),
    ...(denied ? [fence("The members whom you may seat", roster), deniedPanelText(denied)] : []),
  ];
  const members = z
    .array(z.enum(bench.map(({ id }) => id)))
    .min(FEWEST)
    // A budget and a context are sized for the most, so it may not grow without bound.
    .max(Math.min((denied?.panel.personas.length ?? 0) + 2, bench.length, MOST))
    .describe(
      "The members to seat, by name. As many as before, unless the caller wants more or fewer.",
    );
  return {
    prompt: () => ({
      parts: [...opening(inputs), instruction(tasks.join("\n\n"))],
      schema: z.object({
        ...(wantsOptions && { options: optionsField }),
        ...(denied && { members }),
      }),
      mostWords: 120,
      check: ({ options, members: named = [] }) => [
        ...checkOptions(options),
        ...hardIf(new Set(named).size < named.length, "No member may be seated twice."),
      ],
    }),
  };
}

export function* writePanel(inputs: Inputs, denied?: DeniedPanel): Script<Panel> {
  if (!denied && inputs.brief.options.length > 0) return panelOf(inputs);
  const { reply } = yield* ask("panel", panelTurn(inputs, denied), { lasts: "council" });
  return panelOf(inputs, reply);
}
