import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { TRACK_COLUMNS, trackCells, trackGroups, trackRemarks } from "../client/shown/life.ts";
import { percent } from "../client/shown/words.ts";
import type { TrackGroup, TrackRecord } from "../client/types.ts";
import { plural } from "../core/base/text.ts";
import { Choice } from "./forms/field.tsx";
import { Empty, Once, Problem } from "./parts/states.tsx";
import { Table } from "./parts/table.tsx";
import { useTitle } from "./parts/text.tsx";
import { save, useDoing, useLoad } from "./requests.ts";
import { useSession } from "./session.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = (share: number): number => 62 + share * 270;
const y = (share: number): number => 284 - share * 270;

const bandInWords = ({ confidence, accuracy, decisions }: TrackGroup["bands"][number]): string =>
  `Stated ${percent(confidence)}, right ${percent(accuracy)}, of ${plural(decisions, "decision")}`;

const Calibration = ({ bands }: TrackGroup): JSX.Element => (
  <figure class="calibration">
    <svg viewBox="0 0 352 330" role="img" aria-label={bands.map(bandInWords).join(". ")}>
      {TICKS.map((tick) => (
        <>
          <path class="grid" d={`M${x(0)} ${y(tick)}H${x(1)}M${x(tick)} ${y(0)}V${y(1)}`} />
          <text x={x(0) - 6} y={y(tick) + 4} text-anchor="end">
            {percent(tick)}
          </text>
          <text x={x(tick)} y={y(0) + 18} text-anchor="middle">
            {percent(tick)}
          </text>
        </>
      ))}
      <text x={x(0.5)} y={324} text-anchor="middle">
        Stated confidence
      </text>
      <text transform={`translate(12 ${y(0.5)}) rotate(-90)`} text-anchor="middle">
        Turned out right
      </text>
      <path class="ideal" d={`M${x(0)} ${y(0)}L${x(1)} ${y(1)}`} />
      {bands.map((band) => (
        <g>
          <title>{bandInWords(band)}</title>
          <path d={`M${x(band.confidence)} ${band.accuracy_interval.map(y).join("V")}`} />
          <circle
            cx={x(band.confidence)}
            cy={y(band.accuracy)}
            r={Math.min(11, 3 + Math.sqrt(band.decisions))}
          />
        </g>
      ))}
    </svg>
    <figcaption class="soft">
      A dot below the dashed line is for rulings that were too sure of themselves.
    </figcaption>
  </figure>
);

function Figures({ record }: { record: TrackRecord }): JSX.Element {
  const { client } = useSession();
  const { run, isBusy, error } = useDoing();
  const [chosen, setChosen] = useState("0");
  const groups = trackGroups(record).flatMap(([title, members]) =>
    members.map((group) => ({
      group,
      name: title === "All" ? "All decisions" : `${title}: ${group.name ?? "none"}`,
    })),
  );
  const plotted = groups[Number(chosen)]?.group;
  const download = async (): Promise<void> =>
    save("cases.jsonl", await (await client.cases()).blob());
  return (
    <>
      {trackRemarks(record).map((remark, at, all) => (
        <p class={at < all.length - 1 ? "note" : "soft"}>{remark}</p>
      ))}
      <Table
        head={["Of", ...TRACK_COLUMNS]}
        rows={groups.map(({ group, name }) => [name, ...trackCells(group)])}
      />
      <Choice
        label="Plot"
        value={chosen}
        choices={groups.map(({ name }, at) => [String(at), name])}
        onChange={setChosen}
      />
      {plotted && <Calibration {...plotted} />}
      <div class="row">
        <button type="button" aria-busy={isBusy} onClick={() => run(download)}>
          Download as cases
        </button>
        <small>Those whose right option is known, for council eval</small>
      </div>
      <Problem error={error} />
    </>
  );
}

export function TrackRecordPage(): JSX.Element {
  const { client } = useSession();
  const loaded = useLoad((signal) => client.trackRecord({ signal }), []);
  useTitle("Track record");
  return (
    <div class="reading stack">
      <h1>Track record</h1>
      <Once loaded={loaded}>
        {(record) =>
          record.overall ? (
            <Figures record={record} />
          ) : (
            <Empty title="No decision has an outcome yet">
              <p>Record how one turned out on its page, under After the ruling.</p>
            </Empty>
          )
        }
      </Once>
    </div>
  );
}
