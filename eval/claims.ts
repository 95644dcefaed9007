// Scores for the checks of claims. These are the fields that --json prints.
import { percent } from "../client/shown/words.ts";
import { capitalised, plural } from "../core/base/text.ts";
import type { Mark } from "../core/claims/marks.ts";
import { isMostlyIn } from "../core/claims/overlap.ts";
import type { ClaimRuling } from "../core/protocols/one-claim.ts";
import { line, type Block } from "../core/wording/document.ts";
import { REHEARSAL_NOTE } from "../core/wording/phrases.ts";
import type { Plan } from "./plan.ts";
import { spendOf } from "./score.ts";
import type { Trial } from "./trial.ts";

type Support = Mark["support"];

const WAYS: Record<string, (ruling: ClaimRuling, trial: Trial) => Support> = {
  "word overlap": (_, { case: { request } }) =>
    isMostlyIn(request.question, request.evidence[0]?.text ?? "") ? "supported" : "unsupported",
  "code alone": ({ by_code }) => by_code?.support ?? "unchecked",
  "the checker alone": ({ by_checker }) => by_checker.support,
  "code and the checker": ({ by_code, by_checker }) => (by_code ?? by_checker).support,
};

function scoreOf(name: string, marks: { label: string; support: Support }[]) {
  const counts = (label: Support): Record<Support, number> & { all: number } => {
    const own = marks.filter((one) => one.label === label);
    const marked = (support: Support): number =>
      own.filter((one) => one.support === support).length;
    return {
      all: own.length,
      supported: marked("supported"),
      unsupported: marked("unsupported"),
      unchecked: marked("unchecked"),
    };
  };
  const [good, bad] = [counts("supported"), counts("unsupported")];
  const balanced = (1 - good.unsupported / good.all + bad.unsupported / bad.all) / 2;
  return {
    name,
    of_supported: good,
    of_unsupported: bad,
    balanced_accuracy: Number.isNaN(balanced) ? null : balanced,
  };
}

/** Over the claims whose check has ended. One that is unchecked counts as not accused. */
export function claimScoresOf({ questions }: Plan) {
  const trials = questions.flat();
  const judged = trials.flatMap((trial) =>
    trial.head?.ruling ? { trial, ruling: trial.head.ruling as ClaimRuling } : [],
  );
  return {
    claims: trials.length,
    judged: judged.length,
    models: [...new Set(judged.flatMap(({ ruling }) => ruling.by_checker.marked_by ?? []))],
    rehearsal: judged.some(({ trial }) => trial.head?.rehearsal),
    ways: Object.entries(WAYS).map(([name, supportOf]) =>
      scoreOf(
        name,
        judged.map(({ trial, ruling }) => ({
          label: trial.case.answer,
          support: supportOf(ruling, trial),
        })),
      ),
    ),
    spend: spendOf(trials),
    marks: judged.map(({ trial, ruling: { by_code, by_checker } }) => ({
      id: trial.case.id,
      council_id: trial.head?.council_id,
      label: trial.case.answer,
      by_code,
      by_checker,
    })),
  };
}

export function claimReportOf({
  claims,
  judged,
  models,
  rehearsal,
  ways,
}: ReturnType<typeof claimScoresOf>): Block[] {
  const of = (part: number, all: number): string => `${part} of ${all}`;
  const rows = ways.map(
    ({ name, of_supported: good, of_unsupported: bad, balanced_accuracy: accuracy }) => [
      capitalised(name),
      of(good.unsupported, good.all),
      of(bad.unsupported, bad.all),
      of(bad.supported, bad.all),
      String(good.unchecked + bad.unchecked),
      accuracy === null ? "" : percent(accuracy),
    ],
  );
  return [
    {
      type: "title",
      text: `The checks of ${judged < claims ? `${judged} of ` : ""}${plural(claims, "claim")}`,
    },
    ...(rehearsal ? [{ type: "warning", text: REHEARSAL_NOTE } as const] : []),
    line("Checker", models.join(", ") || "None has answered."),
    {
      type: "table",
      head: ["", "True accused", "False caught", "False passed", "Unchecked", "Balanced accuracy"],
      rows,
    },
    line(
      null,
      "A false claim is passed if it is marked supported. For accuracy, an unchecked claim counts as not accused.",
    ),
  ];
}
