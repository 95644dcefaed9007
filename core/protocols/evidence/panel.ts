// Step 1: the personas, and the options if the caller gave none.
import { z } from "zod";
import { noRepeats, seatId, text } from "../../base/fields.ts";
import { copiedShare, countWords, gist } from "../../base/text.ts";
import type { Panel, Persona, Setup } from "../../record/council.ts";
import type { Inputs, ReplyFinding, Turn } from "../protocol.ts";
import { deniedPanelText, type DeniedPanel } from "../shared/convening.ts";
import { hardIf, softIf } from "../shared/findings.ts";
import { checkOptions, OPTIONS_TASK, optionsField } from "../shared/options.ts";
import { instruction, opening } from "../shared/parts.ts";
import { prose, sharedSchema } from "../shared/reply-fields.ts";
import { settingsSchema } from "../shared/settings.ts";

const [FEWEST, USUAL, MOST] = [3, 5, 7];
const SIZES = `a panel has from ${FEWEST} to ${MOST} personas`;

const givenPersona = z.strictObject({
  id: seatId.optional(),
  expertise: text(500),
  lens: text(500),
  mandate: text(2000),
  blind_spot: text(2000),
});

export const panelSchema = settingsSchema("evidence", {
  size: z.int().min(FEWEST, SIZES).max(MOST, SIZES).optional(),
  personas: z
    .array(givenPersona)
    .min(FEWEST, SIZES)
    .max(MOST, SIZES)
    .superRefine(noRepeats((persona) => gist(persona.lens), "lens"))
    .superRefine(noRepeats((persona) => persona.id, "id"))
    .optional(),
}).refine(({ size, personas }) => !size || !personas || size === personas.length, {
  path: ["size"],
  message: "must be the number of personas given",
});

type Settings = z.infer<typeof panelSchema>;

const settingsOf = (panel: Setup["panel"]): Settings & { size: number } => {
  const { size, personas } = panel as Settings;
  return { personas, size: personas?.length ?? size ?? USUAL };
};

export function smallerPanels(setup: Setup): { size: number; setup: Setup }[] {
  const { size: asked, personas } = settingsOf(setup.panel);
  const sizes = Array.from({ length: asked - FEWEST }, (_, fewer) => asked - 1 - fewer);
  return sizes.map((size) => ({
    size,
    setup: { ...setup, panel: { size, personas: personas?.slice(0, size) } },
  }));
}

interface Reply {
  options?: string[];
  personas?: Omit<Persona, "id">[];
}

function withIds(personas: z.infer<typeof givenPersona>[]): Persona[] {
  const taken = new Set(personas.map(({ id }) => id));
  return personas.map(({ id, ...persona }, index) => {
    let number = index + 1;
    while (!id && taken.has(`S${number}`)) number += MOST;
    return { id: id ?? `S${number}`, ...persona };
  });
}

/** What the caller gave, with the controller's reply laid over it. */
export function panelOf({ brief, setup }: Inputs, reply: Reply = {}, earlier?: Panel): Panel {
  const personas = reply.personas ?? earlier?.personas ?? settingsOf(setup.panel).personas ?? [];
  return { personas: withIds(personas), options: reply.options ?? brief.options };
}

const personasTask = (size: number): string =>
  `Design a panel of ${size} advisers for this question. Each must judge it by a different test,
so that they could honestly reach different answers. Give at least one a reason to want action,
and at least one a reason to want caution. Each earns the seat by what they know and must check:
describe no one by age, gender, origin or personality. Give no one an answer to the question.`;

const personasField = (size: number) =>
  z
    .array(
      z.object({
        expertise: prose("The adviser's profession, in a few words."),
        lens: prose("The one concern by which they judge the options, in a few words."),
        mandate: prose("One sentence: what they must check in this particular case."),
        blind_spot: prose(
          "A few words: what this profession, unlike the others, tends to overlook.",
        ),
      }),
    )
    .length(size)
    .describe("The advisers, no two with the same lens.");

const schemaFor = sharedSchema(
  (_, { wantsOptions, advisers }: { wantsOptions: boolean; advisers: number }) =>
    z.object({
      ...(wantsOptions && { options: optionsField }),
      ...(advisers > 0 && { personas: personasField(advisers) }),
    }),
);

const DEMOGRAPHIC =
  /\b(millennial|gen[ -]?[xyz]|boomer|\d+[- ]years?[- ]old|housewife|soccer mom|average (joe|person|citizen))\b/i;

function personaFindings(persona: Omit<Persona, "id">, index: number, all: Omit<Persona, "id">[]) {
  const name = `Adviser ${index + 1}`;
  const alike = (other: { lens: string }): boolean =>
    Math.min(copiedShare(persona.lens, other.lens), copiedShare(other.lens, persona.lens)) > 0.85;
  const twin = all.slice(0, index).findIndex(alike);
  return [
    ...hardIf(
      twin >= 0,
      `${name} has the same lens as adviser ${twin + 1}. Give it another concern.`,
    ),
    ...softIf(
      DEMOGRAPHIC.test(`${persona.expertise} ${persona.lens}`),
      `${name} is a demographic type, not an expertise.`,
    ),
    ...softIf(
      countWords(persona.mandate) < 3 && persona.mandate.length < 12,
      `${name} has no mandate that earns a seat.`,
    ),
  ];
}

const check = ({ options, personas = [] }: Reply): ReplyFinding[] => [
  ...checkOptions(options),
  ...personas.flatMap(personaFindings),
];

/** Null when the caller has left the controller nothing to write. */
export function panelTurn(inputs: Inputs, denied?: DeniedPanel): Turn<Reply> | null {
  const { size, personas } = settingsOf(inputs.setup.panel);
  const wantsOptions = inputs.brief.options.length === 0;
  const wantsPersonas = !personas || denied !== undefined;
  if (!wantsOptions && !wantsPersonas) return null;

  const tasks = [
    "You are the controller of the council.",
    ...(wantsOptions ? [OPTIONS_TASK] : []),
    ...(wantsPersonas ? [personasTask(size)] : []),
    ...(denied ? [deniedPanelText(denied)] : []),
  ];
  return {
    prompt: () => ({
      parts: [...opening(inputs), instruction(tasks.join("\n\n"))],
      schema: schemaFor(inputs.pack, { wantsOptions, advisers: wantsPersonas ? size : 0 }),
      mostWords: 100 + (wantsPersonas ? size * 70 : 0),
      check,
    }),
  };
}
