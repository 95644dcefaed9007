// What the checks add to a ruling.
import { inSeries, oneLine, stringsIn } from "../../base/text.ts";
import { groundsIn, type Mark, type MarkedGround } from "../../claims/marks.ts";
import { sharedWords } from "../../claims/overlap.ts";
import type { Ruling, Verdict } from "../../record/council.ts";
import type { Checked } from "../protocol.ts";

/** Something that must be true for a choice to be right. It has no citation if the evidence does not show it. */
export type Condition = { claim: string; citation: string | null } & Partial<Mark>;

/** The burden is on a condition, so a checker's doubt is enough. One that no checker judged stands on its citation. */
export const isShown = ({ citation, support, marked_by }: Condition): boolean =>
  citation !== null && (support === "supported" || !marked_by);

export interface StrayFigure {
  figure: string;
  /** The ruling's field that has it. */
  field: string;
}

/** Where a ruling says how things are, and where it plans. A plan may set itself a time. */
// prettier-ignore
const STATEMENTS = [
  "decision", "rationale", "weighing", "uncertainty", "assumptions", "criteria", "against_majority", "required_output",
  "problem", "key_insights", "agreement", "disagreement", "minority_report", "open_questions", "votes", "override",
  "consensus", "premise_check", "strongest_dissent", "changed_mind", "shared_view",
];
const PLANS = ["next_actions", "revisit_if"];
const TIME =
  /[\p{L}\d]+[ -](?:working |business )?(?:minute|hour|day|week|month|quarter|year)s?\b/giu;

/** A council's own small numbers: its seats, their names, and their confidence. */
const OWN =
  /(?<![\d.,])(?:\d|1[0-3])(?![\d%]|[.,]\d| ?per ?cent)|\b(?:two|three|four|five|six|seven)\b(?![ -](?:hundred|thousand|million|per ?cent))|\bconfiden\w+\W+(?:\w+ ){0,2}[\d.]+%?/gi;

function strayFigures(ruling: Ruling, checks: Checked): StrayFigure[] {
  const sound = groundsIn<MarkedGround>(ruling).filter(({ support }) => support !== "unsupported");
  const strayIn = checks.strayFigures(sound);
  const all = [...STATEMENTS, ...PLANS].flatMap((field) => {
    const text = stringsIn(ruling[field]).toSorted().join("\n");
    const checkedText = PLANS.includes(field) ? text.replace(TIME, " ") : text;
    const own = new Set(
      checkedText.match(OWN)?.flatMap((words) => words.match(/[\d.]*\d%?$|^\p{L}+$/u) ?? []),
    );
    return text
      ? strayIn(checkedText).flatMap((figure) => (own.has(figure) ? [] : { figure, field }))
      : [];
  });
  return all.filter(({ figure }, at) => all.findIndex((one) => one.figure === figure) === at);
}

const OPENERS =
  "the a an there it we our all no each every this these they you one two three most some both";

/** With a small first letter, unless it may open with a name. `prose` tells which words are none. */
function asClause(claim: string, prose: string): string {
  const known = new Set(`${OPENERS} ${prose}`.match(/\p{L}+/gu));
  return oneLine(claim)
    .replace(/[.。]$/, "")
    .replace(/^\p{Lu}\p{Ll}*(?!\p{L})/u, (word) =>
      known.has(word.toLowerCase()) ? word.toLowerCase() : word,
    );
}

/** A decision that turns on something that is not shown says so first. */
function withConditions(ruling: Ruling): Ruling {
  const open = ((ruling.conditions ?? []) as Condition[]).filter((one) => !isShown(one));
  if (open.length === 0) return ruling;
  const claims = [...new Set(open.map(({ claim }) => claim))];
  return {
    ...ruling,
    decision: `Only if ${inSeries(claims.map((claim) => asClause(claim, stringsIn(ruling).join(" "))))}: ${ruling.decision}`,
    assumptions: [...new Set([...claims, ...ruling.assumptions])],
  };
}

/** A second ruling for the same option cannot be rid of a condition that failed by leaving it out. */
function withDropped(ruling: Ruling, first: Ruling | undefined): Ruling {
  if (!first?.conditions || first.option !== ruling.option) return ruling;
  const kept = ruling.conditions as Condition[];
  const dropped = (first.conditions as Condition[])
    .filter(
      ({ claim, support }) =>
        support === "unsupported" && !kept.some((one) => sharedWords(claim, one.claim) >= 0.6),
    )
    .map(({ claim }) => ({ claim, citation: null }));
  return { ...ruling, conditions: [...kept, ...dropped] };
}

/** `first` is the ruling that this one was written to replace, if any. */
export function withChecks(verdict: Verdict, checks: Checked, first?: Ruling): Verdict {
  const { ruling, dissent } = checks.marked(verdict);
  const stray_figures = strayFigures(ruling, checks);
  return { ruling: { ...withConditions(withDropped(ruling, first)), stray_figures }, dissent };
}
