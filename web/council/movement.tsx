// A picture of the debate: a lane for each position, a column for each round, and a line for each seat.
import type { JSX } from "preact";
import { seatName, type Live } from "../../client/shown/live.ts";
import { columnsOf, type Column } from "../../client/shown/positions.ts";
import { percent } from "../../client/shown/words.ts";
import type { Manifest } from "../../client/types.ts";
import { Said, shown } from "../parts/text.tsx";
import { colourOf, seatLabel } from "./names.ts";

/** In rem, so that it grows with the text. Across, all is in hundredths of the width. */
const [MARGIN, ROW, GAP] = [0.4, 1.9, 0.4];

/** A lane goes by a letter, since a narrow one has no room for its option. */
const letterOf = (lane: number): string => String.fromCharCode(65 + lane);

/** The share of its column that a mark takes. */
const MARK = 0.62;

/** Its id if that is short, and else its place. */
const shortOf = ({ personas }: Manifest, seat: string): string =>
  seat.length <= 3 ? seat : String(personas.findIndex(({ id }) => id === seat) + 1);

interface Lane {
  option: string;
  top: number;
  height: number;
}

interface Mark {
  seat: string;
  option: string;
  confidence: number;
  column: number;
  y: number;
}

function layOut(
  head: Manifest,
  columns: Column[],
): { lanes: Lane[]; marks: Mark[]; height: number } {
  const taken = columns.flatMap(({ held }) => [...held.values()].map(({ option }) => option));
  const options = [...new Set([...head.brief.options, "PRO", "ABSTAIN", "CON", ...taken])].filter(
    (one) => taken.includes(one),
  );
  const [lanes, marks]: [Lane[], Mark[]] = [[], []];
  let top = 0;
  for (const option of options) {
    const stacks = columns.map(({ held }) =>
      [...held].filter(([, position]) => position.option === option),
    );
    stacks.forEach((stack, column) =>
      marks.push(
        ...stack.map(([seat, position], row) => ({
          seat,
          ...position,
          column,
          y: top + MARGIN + (row + 0.5) * ROW,
        })),
      ),
    );
    const height = Math.max(...stacks.map(({ length }) => length)) * ROW + 2 * MARGIN;
    lanes.push({ option, top, height });
    top += height + GAP;
  }
  return { lanes, marks, height: top - GAP };
}

function Picture({ head, columns }: { head: Manifest; columns: Column[] }): JSX.Element {
  const { lanes, marks, height } = layOut(head, columns);
  const width = 100 / columns.length;
  const leftOf = ({ column }: Mark): number => (column + (1 - MARK) / 2) * width;
  const lines = marks.flatMap((from) => {
    const to = marks.find(({ seat, column }) => seat === from.seat && column === from.column + 1);
    if (!to) return [];
    const [start, end] = [leftOf(from) + MARK * width, leftOf(to)];
    const middle = (start + end) / 2;
    return (
      <path
        class={to.option === from.option ? "stayed" : `moved ${colourOf(head, to.option)}`}
        d={`M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}`}
      />
    );
  });
  return (
    <div class="movement" aria-hidden="true">
      <div class="rounds">
        {columns.map(({ name }) => (
          <span>{name}</span>
        ))}
      </div>
      <div class="lanes" style={{ height: `${height}rem` }}>
        {lanes.map(({ option, top, height: own }, at) => (
          <div
            class={`lane ${colourOf(head, option)}`}
            style={{ top: `${top}rem`, height: `${own}rem` }}
          >
            <span class="label">
              <b>{letterOf(at)}</b> <Said>{option}</Said>
            </span>
          </div>
        ))}
        <div class="plot">
          <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none">
            {lines}
          </svg>
          {marks.map((mark) => (
            <div
              class={`mark ${colourOf(head, mark.option)}`}
              style={{
                top: `${mark.y}rem`,
                left: `${leftOf(mark)}%`,
                width: `${MARK * width}%`,
                "--share": percent(mark.confidence),
              }}
              title={shown(seatLabel(head, mark.seat))}
            >
              <b>{shortOf(head, mark.seat)}</b>
              <span class="name">
                <Said>{seatName(head, mark.seat)}</Said>
              </span>
              <span class="share">{percent(mark.confidence)}</span>
            </div>
          ))}
        </div>
      </div>
      <ol class="key options">
        {lanes.map(({ option }, at) => (
          <li class={colourOf(head, option)}>
            <b>{letterOf(at)}</b> <Said>{option}</Said>
          </li>
        ))}
      </ol>
      <ol class="key">
        {head.personas.map(({ id }) => (
          <li>
            <b>{shortOf(head, id)}</b> <Said>{seatName(head, id)}</Said>
          </li>
        ))}
      </ol>
    </div>
  );
}

const Table = ({ head, columns }: { head: Manifest; columns: Column[] }): JSX.Element => (
  <div class="unseen">
    <table>
      <thead>
        <tr>
          {["Seat", ...columns.map(({ name }) => name)].map((name) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {head.personas.map(({ id }) => (
          <tr>
            <th scope="row">{shown(seatLabel(head, id))}</th>
            {columns.map(({ held }) => {
              const position = held.get(id);
              return (
                <td>
                  {position ? `${shown(position.option)}, ${percent(position.confidence)}` : "None"}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

export function Movement({ live }: { live: Live }): JSX.Element | null {
  const columns = columnsOf(live);
  if (columns.length === 0) return null;
  return (
    <section class="card stack tight" aria-labelledby="movement">
      <div class="row apart">
        <h2 id="movement">Positions</h2>
        <small>Confidence is self-reported</small>
      </div>
      <Picture head={live.head} columns={columns} />
      <Table head={live.head} columns={columns} />
    </section>
  );
}
