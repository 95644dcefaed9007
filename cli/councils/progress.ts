// Each seat's progress, and the spend, on standard error: redrawn in a terminal, and a line at a time elsewhere.
import { createLogUpdate } from "log-update";
import {
  CHECKING,
  controllerInWords,
  isChecking,
  controllerTurn,
  positionIn,
  stagesOf,
  stateOf,
  type Live,
  type Seat,
  type Stage,
} from "../../client/shown/live.ts";
import { isHeld } from "../../client/shown/needs.ts";
import { metersOf, percent } from "../../client/shown/words.ts";
import { fitted, padded, painter, plain, widest, widthOf, wrapped } from "../terminal/style.ts";
import { waysPastAWait } from "./hints.ts";

const { stderr } = process;
const paint = painter(stderr);

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const TICK_MS = 100;

const DOING = {
  waiting: "waiting",
  working: "thinking",
  looking_up: "looking up",
  retrying: "trying again",
  failed: "failed",
};

type PositionForm = (confidence: string, option: string) => string;
const IN_COLUMNS: PositionForm = (confidence, option) => `${confidence.padStart(4)}  ${option}`;
const IN_A_LINE: PositionForm = (confidence, option) => `${option} (${confidence})`;

function seatInWords({ state, remark, submission }: Seat, form = IN_COLUMNS): string {
  if (state !== "answered") return plain(remark ? `${DOING[state]}: ${remark}` : DOING[state]);
  const position = submission && positionIn(submission);
  return position ? form(percent(position.confidence), plain(position.option)) : "answered";
}

/** Money and calls always, and any other limit that is coming near. */
const spendInWords = ({ head, spend }: Live): string =>
  metersOf(head, spend)
    .filter(({ limit, share }, at) => at < 2 || (limit !== "max_rounds" && (share ?? 0) >= 0.25))
    .map(({ name, text }) => `${name} ${text}`)
    .join(" · ");

const isOver = ({ seats }: Stage): boolean => seats.every(({ state }) => state === "answered");

function markOf(state: Seat["state"], moving: boolean): string {
  if (state === "answered") return paint("green", "✓");
  if (state === "failed") return paint("red", "✗");
  if (state === "waiting" || !moving) return paint("dim", "·");
  return paint("cyan", SPINNER[Math.floor(Date.now() / TICK_MS) % SPINNER.length] ?? "");
}

function stageLines({ name, seats }: Stage, moving: boolean): string[] {
  const names = seats.map((seat) => fitted(plain(seat.name), Math.floor(widthOf(stderr) * 0.45)));
  return [
    paint("bold", name),
    ...seats.map((seat, at) => {
      const said = seat.state === "answered" ? seatInWords(seat) : paint("dim", seatInWords(seat));
      return `  ${markOf(seat.state, moving)} ${padded(names[at] ?? "", widest(names))}  ${said}`;
    }),
  ];
}

type Draw = (live: Live, isLast: boolean) => void;

/** A finished round scrolls away with the rest of the terminal. Only what follows it is redrawn. */
function redrawing(): Draw {
  const screen = createLogUpdate(stderr, { showCursor: true });
  const kept = new Set<string>();
  const fit = (lines: string[]): string =>
    lines.map((line) => fitted(line, widthOf(stderr) - 1)).join("\n");
  return (live, isLast) => {
    const keyOf = ({ number }: Stage): string => `${live.head.epoch} ${number}`;
    const stages = stagesOf(live).filter((stage) => !kept.has(keyOf(stage)));
    for (const stage of stages.filter(isOver)) {
      screen.persist(fit(stageLines(stage, false)));
      kept.add(keyOf(stage));
    }
    const turn = isLast ? undefined : controllerTurn(live);
    const { stall, waiting } = live.head;
    const frame = fit([
      ...stages.filter((stage) => !isOver(stage)).flatMap((stage) => stageLines(stage, !isLast)),
      ...(turn
        ? [`${markOf(stateOf(turn, live.head), true)} ${plain(controllerInWords(turn, live.head))}`]
        : []),
      ...(!isLast && isChecking(live) ? [`${markOf("working", true)} ${CHECKING}`] : []),
      ...(stall ? wrapped(paint("yellow", plain(stall.message)), stderr).split("\n") : []),
      ...(waiting && !isLast
        ? wrapped(
            paint(isHeld(live.head) ? "yellow" : "dim", plain(waiting.message)),
            stderr,
          ).split("\n")
        : []),
      ...(isLast ? [] : waysPastAWait(live.head).map((way) => `  ${paint("cyan", way)}`)),
      paint("dim", spendInWords(live)),
    ]);
    if (isLast) screen.persist(frame);
    else screen(frame);
  };
}

function lineByLine(): Draw {
  const told = new Set<string>();
  return (live, isLast) => {
    const turn = controllerTurn(live);
    const lines = [
      ...stagesOf(live).flatMap(({ name, number, seats }) =>
        seats
          .filter(({ state }) => ["answered", "retrying", "failed"].includes(state))
          .map((seat) => [
            `${number} ${seat.id}`,
            `${name}, ${plain(seat.name)}: ${seatInWords(seat, IN_A_LINE)}`,
          ]),
      ),
      ...(turn ? [[turn.turn, plain(controllerInWords(turn, live.head))]] : []),
      ...(live.head.stall ? [["stall", plain(live.head.stall.message)]] : []),
    ].flatMap(([key, line = ""]) =>
      told.size < told.add(`${live.head.epoch} ${key} ${line}`).size ? line : [],
    );
    const { waiting } = live.head;
    // A place in a queue is told once, and not at each new estimate.
    if (waiting && told.size < told.add(isHeld(live.head) ? waiting.message : waiting.reason).size)
      lines.push(plain(waiting.message), ...waysPastAWait(live.head).map((way) => `  ${way}`));
    const spend = spendInWords(live);
    if ((lines.length > 0 || isLast) && told.size < told.add(spend).size) lines.push(`  ${spend}`);
    for (const line of lines) console.error(line);
  };
}

export interface Progress {
  /** Shows what `now` gives, until the function that it returns is called. */
  show: (now: () => Live) => () => void;
}

export function progressFor(style: "redrawn" | "lines" | "none"): Progress {
  const draw = style === "none" ? () => undefined : style === "lines" ? lineByLine() : redrawing();
  return {
    show(now) {
      const timer = setInterval(() => draw(now(), false), TICK_MS);
      return () => {
        clearInterval(timer);
        draw(now(), true);
      };
    },
  };
}
