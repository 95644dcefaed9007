// Step 1: the personas, and the options if the caller gave none.
import { z } from "zod";
import type { Panel, Persona, Setup } from "../../council.ts";
import { noRepeats, text } from "../../fields.ts";
import type { Denial, Finding, Sitting, Turn } from "../../protocol.ts";
import { copiedShare, countWords, gist } from "../../text.ts";
import { fence, instruction, labelled, opening } from "../material.ts";
import { OTHER } from "../positions.ts";
import { prose, proseList } from "../reply-fields.ts";

const [FEWEST, USUAL, MOST] = [3, 5, 7];
const SIZES = `a panel has from ${FEWEST} to ${MOST} personas`;

const givenPersona = z.strictObject({
  id: z
    .string()
    .regex(/^[A-Za-z][\w-]{0,39}$/, "must be an ASCII word of up to 40 characters")
    .refine((id) => id !== "controller", 'must not be "controller"')
    .optional(),
  expertise: text(500),
  lens: text(500),
  mandate: text(2000),
  blind_spot: text(2000),
});

export const panelSchema = z
  .strictObject({
    size: z.int().min(FEWEST, SIZES).max(MOST, SIZES).optional(),
    personas: z
      .array(givenPersona)
      .min(FEWEST, SIZES)
      .max(MOST, SIZES)
      .superRefine(noRepeats((persona) => gist(persona.lens), "lens"))
      .superRefine(noRepeats((persona) => persona.id, "id"))
      .optional(),
  })
  .refine(({ size, personas }) => !size || !personas || size === personas.length, {
    path: ["size"],
    message: "must be the number of personas given",
  });

type Settings = z.infer<typeof panelSchema>;

const settingsOf = (panel: Setup["panel"]): Settings & { size: number } => {
  const { size, personas } = panel as Settings;
  return { personas, size: personas?.length ?? size ?? USUAL };
};

export function smallerPanels(panel: Setup["panel"]): { size: number; panel: Setup["panel"] }[] {
  const { size: asked, personas } = settingsOf(panel);
  const sizes = Array.from({ length: asked - FEWEST }, (_, fewer) => asked - 1 - fewer);
  return sizes.map((size) => ({ size, panel: { size, personas: personas?.slice(0, size) } }));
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
export function panelOf({ brief, setup }: Sitting, reply: Reply = {}, earlier?: Panel): Panel {
  const personas = reply.personas ?? earlier?.personas ?? settingsOf(setup.panel).personas ?? [];
  return { personas: withIds(personas), options: reply.options ?? brief.options };
}

const OPTIONS_TASK = `List the distinct courses of action that answer the question, each in a few neutral words.
Favour none of them. Include leaving things as they are, if that is a real choice.`;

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

const DEMOGRAPHIC =
  /\b(millennial|gen[ -]?[xyz]|boomer|\d+[- ]years?[- ]old|housewife|soccer mom|average (joe|person|citizen))\b/i;

function personaFindings(persona: Omit<Persona, "id">, index: number, all: Omit<Persona, "id">[]) {
  const findings: Finding[] = [];
  const name = `Adviser ${index + 1}`;
  const alike = (other: { lens: string }): boolean =>
    Math.min(copiedShare(persona.lens, other.lens), copiedShare(other.lens, persona.lens)) > 0.85;
  const twin = all.slice(0, index).findIndex(alike);
  if (twin >= 0) {
    const message = `${name} has the same lens as adviser ${twin + 1}. Give it another concern.`;
    findings.push({ weight: "hard", message });
  }
  if (DEMOGRAPHIC.test(`${persona.expertise} ${persona.lens}`)) {
    findings.push({ weight: "soft", message: `${name} is a demographic type, not an expertise.` });
  }
  if (countWords(persona.mandate) < 3 && persona.mandate.length < 12) {
    findings.push({ weight: "soft", message: `${name} has no mandate that earns a seat.` });
  }
  return findings;
}

function check({ options = [], personas = [] }: Reply): Finding[] {
  const distinct = new Set([...options, OTHER].map(gist)).size === options.length + 1;
  const message = `The options must differ from each other, and none may be "${OTHER}".`;
  return [
    ...(distinct ? [] : [{ weight: "hard", message } as const]),
    ...personas.flatMap(personaFindings),
  ];
}

function denialText({ denial, panel }: { denial: Denial; panel: Panel }): string {
  const denied = labelled({
    Options: panel.options,
    Advisers: panel.personas.map(({ expertise, lens }) => `${expertise}: ${lens}`),
    "Why it was turned down": denial.note,
    "What is wanted": denial.answer,
  });
  return `${fence("A panel that the caller turned down", denied)}\n\nMake the changes that the caller wants.`;
}

/** Null when the caller has left the controller nothing to write. */
export function panelTurn(
  sitting: Sitting,
  denied?: { denial: Denial; panel: Panel },
): Turn<Reply> | null {
  const { size, personas } = settingsOf(sitting.setup.panel);
  const wantsOptions = sitting.brief.options.length === 0;
  const wantsPersonas = !personas || denied !== undefined;
  if (!wantsOptions && !wantsPersonas) return null;

  const tasks = [
    "You are the controller of the council.",
    ...(wantsOptions ? [OPTIONS_TASK] : []),
    ...(wantsPersonas ? [personasTask(size)] : []),
    ...(denied ? [denialText(denied)] : []),
  ];
  return {
    prompt: () => ({
      parts: [...opening(sitting), instruction(tasks.join("\n\n"))],
      schema: z.object({
        ...(wantsOptions && { options: proseList(2, 5, "The courses of action.") }),
        ...(wantsPersonas && { personas: personasField(size) }),
      }),
      mostWords: 100 + (wantsPersonas ? size * 70 : 0),
      check,
    }),
  };
}
