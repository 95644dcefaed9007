// What every round ends in, and what a round's turns are asked for.
import { z } from "zod";
import type { Ground } from "../../claims/marks.ts";
import type { Pack } from "../../evidence/pack.ts";
import type { Fields } from "../../record/fences.ts";
import type { Condition } from "../checks/ruling.ts";
import { citationField, groundsField, groundsInWords } from "../shared/grounds.ts";
import { OTHER } from "../shared/positions.ts";
import { confidence, optionField, prose, proseList, withAtMost } from "../shared/reply-fields.ts";
import { lengths, type Room } from "./room.ts";

/** The part of a turn that differs between versions of the protocol. */
export interface Form {
  task: string;
  schema: z.ZodType;
  mostWords: number;
}

/** What a turn's schema depends on, besides the pack. */
export interface Shape {
  options: string[];
  room: Room;
}

export const groundsFields = (pack: Pack, room: Room) => ({
  grounds: groundsField(pack, room.grounds, "The facts that matter most to your lens."),
});

export const rationaleField = (room: Room) => ({
  rationale: prose(
    `${lengths(room).long}: which option you would choose if the decision were yours alone, on the whole brief and not only by your lens, and why.`,
  ),
});

export const optionFields = (options: string[]) => ({
  option: optionField(options, "Your answer to the brief's question, as your rationale has it."),
  recommendation: prose("One short sentence: what should be done."),
  confidence,
});

/** The reasons come first, so that the choice follows from them. */
export const choiceFields = ({ options, room }: Shape) => ({
  ...rationaleField(room),
  ...optionFields(options),
});

/** A small model leaves a list empty, unless its server enforces the bounds. So a brief turn has fields in place of one. */
export type Conditions = Condition[] | Record<"first" | "second" | "third", Condition | null>;
export type Entries = string[] | string;

export const conditionsIn = (given: Conditions = []): Condition[] =>
  Array.isArray(given)
    ? given
    : [given.first, given.second, given.third].flatMap((one) => one ?? []);

export const entriesIn = (given: Entries): string[] => [given].flat();

export const entriesField = ({ isThorough, entries }: Room, what: string): z.ZodType<Entries> =>
  isThorough ? proseList(1, entries, `Each entry is ${what}`) : prose(`One sentence: ${what}`);

const SHOWN_BY =
  "The id of the passage that shows it to be so in this case, or null if none does. A rule that requires it does not show it.";

const condition = (pack: Pack, claim: string, citation: string): z.ZodType<Condition> =>
  z.object({ claim: prose(claim), citation: citationField(pack).describe(citation).nullable() });

export const conditionList = (pack: Pack): z.ZodRawShape => ({
  conditions: withAtMost(
    z
      .array(condition(pack, "One short statement of fact about this case.", SHOWN_BY))
      .min(1, "must name a condition"),
    4,
    false,
  ).describe(
    "What must be true for that option to be right, whether or not the evidence shows it. Give only those without which you would choose otherwise.",
  ),
});

/** Unless it has first said what is required, a small model gives its grounds again. */
export function conditionFields(pack: Pack): z.ZodRawShape {
  const next = condition(pack, "", "").nullable().describe("The next, or null.");
  return {
    requirements: prose(
      "One sentence that lists everything that must be true for that option to be right.",
    ),
    conditions: z
      .object({
        first: condition(pack, "The requirement, as a short statement about this case.", SHOWN_BY),
        second: next,
        third: next,
      })
      .describe("Each of those requirements in turn, also if the evidence is silent on it."),
  };
}

export interface Position extends z.infer<z.ZodObject<ReturnType<typeof choiceFields>>> {
  grounds: Ground[];
}

export const positionShown = (position: Position): Fields => ({
  Position: position.option,
  // It only repeats an option, but says what another course is.
  Recommendation: position.option === OTHER ? position.recommendation : null,
  Why: position.rationale,
  Grounds: groundsInWords(position),
});

export const conditionsShown = (conditions?: Conditions): string[] =>
  groundsInWords({
    grounds: conditionsIn(conditions).map((one) => ({
      ...one,
      citation: one.citation ?? "not shown by the evidence",
    })),
  });
