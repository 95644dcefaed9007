// The scores, for people.
import { count, duration, money, percent } from "../client/shown/words.ts";
import { capitalised, plural } from "../core/base/text.ts";
import { heading, line, type Block } from "../core/wording/document.ts";
import { REHEARSAL_NOTE } from "../core/wording/phrases.ts";
import type { Scores } from "./score.ts";

type Score = Scores["arms"][number];

/** A table with a row for each arm that has one, or nothing if none has. */
function byArm(
  title: string,
  head: string[],
  arms: Score[],
  rowOf: (arm: Score) => string[] | null,
): Block[] {
  const rows = arms.flatMap((arm) => {
    const row = rowOf(arm);
    return row ? [[capitalised(arm.name), ...row]] : [];
  });
  return rows.length > 0 ? [heading(title), { type: "table", head: ["", ...head], rows }] : [];
}

const points = (share: number): string =>
  (share * 100).toLocaleString("en-US", { maximumFractionDigits: 0, signDisplay: "exceptZero" });

function accuracy({ arms, begun, commonest_answer: commonest }: Scores): Block[] {
  const stops = arms.flatMap(({ name, stops: reasons }) => {
    const said = Object.entries(reasons).map(
      ([why, times]) => `${plural(times, "council")} stopped as ${why}`,
    );
    return said.length > 0 ? [line(`Unanswered by ${name}`, `${said.join(", ")}.`)] : [];
  });
  return [
    ...byArm(
      "Accuracy",
      ["Right", "Wrong", "Unanswered", "Accuracy", "95% interval"],
      arms,
      (arm) => [
        ...[arm.right, arm.wrong, arm.unanswered].map(count),
        percent(arm.accuracy),
        arm.interval.map(percent).join(" to "),
      ],
    ),
    ...stops,
    line(null, `Always giving the commonest answer would score ${percent(commonest / begun)}.`),
  ];
}

function differences({ comparisons, unfinished_councils: unfinished }: Scores): Block[] {
  const rows = comparisons.map(({ arm, against, wins, losses, difference, interval }) => [
    capitalised(arm),
    against,
    ...[wins, losses].map(count),
    points(difference),
    interval.map(points).join(" to "),
  ]);
  const clear = comparisons.flatMap(({ arm, against, interval: [low, high] }) =>
    low > 0 || high < 0
      ? `${capitalised(arm)} did ${low > 0 ? "better" : "worse"} than ${against}.`
      : [],
  );
  const rest = clear.length > 0 ? "other " : "";
  const unclear = `Each ${rest}interval holds zero, so this sample cannot tell which is better.`;
  const verdict =
    unfinished > 0
      ? `No verdict yet: ${plural(unfinished, "council")} can go on, and until then each counts as unanswered.`
      : [...clear, ...(clear.length < rows.length ? [unclear] : [])].join(" ");
  return [
    heading("On the same questions"),
    { type: "table", head: ["", "Against", "Won", "Lost", "Points", "95% interval"], rows },
    line(null, verdict),
  ];
}

const shifts = (title: string, arms: Score[], of: keyof Score["changes"]): Block[] =>
  byArm(
    title,
    ["Right to wrong", "Wrong to right"],
    arms,
    ({ changes: { [of]: shift } }) =>
      shift && [
        `${shift.right_to_wrong} of ${shift.right_before}`,
        `${shift.wrong_to_right} of ${shift.wrong_before}`,
      ],
  );

export function reportOf(scores: Scores): Block[] {
  const { arms, begun, questions, models } = scores;
  const size = `${begun < questions ? `${count(begun)} of ` : ""}${plural(questions, "question")}`;
  const top: Block[] = [
    { type: "title", text: models.length > 0 ? `${size}, on ${models.join(", ")}` : size },
    ...(scores.rehearsal ? [{ type: "warning", text: REHEARSAL_NOTE } as const] : []),
  ];
  if (begun === 0) return top;
  return [
    ...top,
    ...(models.length > 1
      ? byArm("Models", ["Called"], arms, (arm) => [arm.models.join(", ")])
      : []),
    ...accuracy(scores),
    ...differences(scores),
    ...byArm(
      "Calibration, of those answered",
      ["Confidence", "Accuracy", "Calibration error", "Brier score"],
      arms,
      ({ calibration: one }) =>
        one && [
          percent(one.confidence),
          percent(one.accuracy),
          one.error.toFixed(2),
          one.brier.toFixed(2),
        ],
    ),
    ...shifts("Seats, from alone to after critique", arms, "seats"),
    ...shifts("From most seats alone to the ruling", arms, "rulings"),
    ...byArm("Replies", ["Valid at the first try", "Repairs"], arms, ({ replies }) => [
      `${count(replies.valid_at_first_try)} of ${count(replies.turns)}` +
        (replies.turns > 0 ? ` (${percent(replies.valid_at_first_try / replies.turns)})` : ""),
      count(replies.repairs),
    ]),
    ...byArm("Spend for each question", ["Calls", "Tokens", "Cost", "Time"], arms, ({ spend }) => [
      (spend.model_calls / begun).toFixed(1),
      count(Math.round(spend.tokens / begun)),
      spend.cost_usd === null ? "unknown" : money(spend.cost_usd / begun),
      spend.elapsed_seconds < 10 * begun
        ? `${(spend.elapsed_seconds / begun).toFixed(1)} s`
        : duration(spend.elapsed_seconds / begun),
    ]),
    ...arms
      .filter(({ lost_calls: lost }) => lost > 0)
      .map(({ name, lost_calls: lost }) =>
        line(
          null,
          `The spend of ${name} holds ${plural(lost, "lost call")}, each at its worst case.`,
        ),
      ),
  ];
}
