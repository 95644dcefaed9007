// Step 1: the request, boiled down. The voices see this and the pack, and not the request itself.
import { z } from "zod";
import { keywords, stringsIn } from "../../base/text.ts";
import type { Brief, Panel } from "../../record/council.ts";
import { fence, labelled } from "../../record/fences.ts";
import { ask, halt, type Inputs, type ReplyFinding, type Script, type Turn } from "../protocol.ts";
import { deniedPanelText, type DeniedPanel } from "../shared/convening.ts";
import { hardIf, oneQuestion, softIf } from "../shared/findings.ts";
import { checkOptions, OPTIONS_TASK, optionsField } from "../shared/options.ts";
import { decisionPart, groundRules, instruction, packParts } from "../shared/parts.ts";
import { prose, proseList, sharedSchema } from "../shared/reply-fields.ts";
import { framedPanel, type Framing } from "./voices.ts";

const TASK = `You are the controller. Boil the brief down for advisers who will not see it: the choice, its constraints
and its test of success. Use the caller's own words. Add nothing, take no facts from the evidence, and lean no way.`;

const MAY_ASK = `A council is for a choice between courses that reasonable people could dispute. If the brief holds
such a choice, frame it. If it does not, ask the caller one question that would turn it into one.`;

const UNFIT = {
  too_vague: "is too vague",
  plain_fact: "asks for a plain fact",
  correctness_check: "asks for a check of correctness",
  code_review: "asks for a code review",
  work_plan: "asks for a work plan",
  system_design: "asks for a whole system's design",
  obvious_task: "is an obvious task",
};

const clarificationSchema = z.object({
  why: z
    .enum(Object.keys(UNFIT) as (keyof typeof UNFIT)[])
    .describe(`One of ${Object.keys(UNFIT).join(", ")}.`),
  question: prose("One question for the caller."),
});

interface Reply {
  next_step?: "frame" | "ask";
  framing: (Framing & { options?: string[] }) | null;
  clarification?: z.infer<typeof clarificationSchema> | null;
}

/** What the caller has said since the request. */
export interface Context {
  clarified?: Framing["clarification"];
  denied?: DeniedPanel;
}

const schemaFor = sharedSchema(
  (_, { wantsOptions, mayAsk }: { wantsOptions: boolean; mayAsk: boolean }): z.ZodType => {
    const framing = z.object({
      choice: prose(
        "The situation as the question states it, with none of its facts left out, and then the choice to be made.",
      ),
      constraints: proseList(0, 5, "The limits that the caller states. Empty if it states none."),
      success_criteria: proseList(
        0,
        3,
        "What the caller says success is. Empty if it does not say.",
      ),
      ...(wantsOptions && { options: optionsField }),
    });
    if (!mayAsk) return z.object({ framing });
    return z.object({
      next_step: z
        .enum(["frame", "ask"])
        .describe(
          '"frame" if the brief holds a real choice. "ask" if it is too vague, or wants a plain fact, a check of ' +
            "correctness, a code review, a work plan, a whole system's design or an obvious task.",
        ),
      framing: framing.nullable().describe("Null only if you ask."),
      clarification: clarificationSchema.nullable().describe("Null if you frame."),
    });
  },
);

function additions(brief: Brief, { clarified, denied }: Context, framing: Framing): ReplyFinding[] {
  const supplied = keywords(
    stringsIn([brief, clarified?.answer, denied?.note, denied?.answer]).join(" "),
  );
  // By their first letters, so that another form of a word is not taken for a new one.
  const stems = new Set([...supplied].map((word) => word.slice(0, 5)));
  const isNew = (word: string): boolean =>
    /\d/.test(word) ? !supplied.has(word) : !stems.has(word.slice(0, 5));
  const adds = (text: string, mostNew: number): boolean => {
    const words = [...keywords(text)];
    const added = words.filter(isNew);
    return added.some((word) => /\d/.test(word)) || added.length > words.length * mostNew;
  };
  const tooMuch = (field: string): string =>
    `${field} adds what the caller did not supply. Keep to the brief's own words, or leave it out.`;
  return [
    ...softIf(adds(framing.choice, 0.75), tooMuch("choice")),
    ...softIf(
      framing.constraints.some((one) => adds(one, 0.5)),
      tooMuch("constraints"),
    ),
    ...softIf(
      framing.success_criteria.some((one) => adds(one, 0.5)),
      tooMuch("success_criteria"),
    ),
  ];
}

function check(
  { brief }: Inputs,
  context: Context,
  { next_step, framing, clarification }: Reply,
): ReplyFinding[] {
  if (next_step === "ask") {
    return [
      ...hardIf(!clarification, 'clarification must not be null when next_step is "ask".'),
      ...oneQuestion("clarification", clarification?.question),
    ];
  }
  if (!framing) return hardIf(true, 'framing must not be null when next_step is "frame".');
  return [...checkOptions(framing.options), ...additions(brief, context, framing)];
}

/** It is not shown an earlier council's verdict, which could reach the Skeptic through it. */
function framingTurn(inputs: Inputs, context: Context): Turn<Reply> {
  const { brief, reworded } = inputs;
  const { clarified, denied } = context;
  const wantsOptions = brief.options.length === 0;
  const mayAsk = !clarified && !denied && !reworded;
  const said =
    clarified &&
    labelled({ "You asked": clarified.question, "The caller answered": clarified.answer });
  const tasks = [
    ...(said ? [fence("An addition to the brief", said)] : []),
    TASK,
    ...(wantsOptions ? [OPTIONS_TASK] : []),
    ...(mayAsk ? [MAY_ASK] : []),
    ...(denied ? [deniedPanelText(denied)] : []),
  ];
  return {
    prompt: () => ({
      parts: [groundRules(inputs), ...packParts(inputs), decisionPart(inputs)],
      own: [instruction(tasks.join("\n\n"))],
      schema: schemaFor(inputs.pack, { wantsOptions, mayAsk }),
      mostWords: 300,
      check: (reply) => check(inputs, context, reply),
    }),
  };
}

/** What the caller listed goes on word for word, so that no constraint is lost in the boiling down. */
function withListed(listed: string[], found: string[]): string[] {
  const known = keywords(listed.join(" "));
  return [...listed, ...found.filter((one) => [...keywords(one)].some((word) => !known.has(word)))];
}

/** Frames the question, after asking the caller one question at most. */
export function* frame(inputs: Inputs, context: Context = {}): Script<[Panel, Context]> {
  const { brief } = inputs;
  const { reply } = yield* ask("framing", framingTurn(inputs, context), { lasts: "question" });
  if (reply.next_step === "ask" && reply.clarification) {
    const { why, question } = reply.clarification;
    const message = `The request ${UNFIT[why]}, so the council cannot take it as it stands. ${question}`;
    const { answer } = yield* halt({ kind: "clarification", message }, { lasts: "question" });
    return yield* frame(inputs, { ...context, clarified: { question, answer } });
  }
  if (!reply.framing) throw new Error("A framing that passed its checks is empty");
  const { choice, constraints, success_criteria, options = brief.options } = reply.framing;
  const framing = {
    choice,
    constraints: withListed(brief.constraints, constraints),
    success_criteria: withListed(brief.success_criteria, success_criteria),
    ...(context.clarified && { clarification: context.clarified }),
  };
  return [framedPanel(options, framing), context];
}
