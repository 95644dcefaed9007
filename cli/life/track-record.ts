import { TRACK_COLUMNS, trackCells, trackGroups, trackRemarks } from "../../client/shown/life.ts";
import { percent } from "../../client/shown/words.ts";
import type { TrackGroup, TrackRecord } from "../../client/types.ts";
import { plural } from "../../core/base/text.ts";
import { withConnection } from "../connection.ts";
import { asJson, plain, table, tell, wrapped } from "../terminal/style.ts";

const { stdout } = process;

const WIDTH = 40;

/** From 0 to 100%: the interval as a line, what was stated as a bar, and what turned out as a dot. */
function plotted({ confidence, accuracy, accuracy_interval }: TrackGroup["bands"][number]): string {
  const [stated, right, low = 0, high = 0] = [confidence, accuracy, ...accuracy_interval].map(
    (share) => Math.round(share * WIDTH),
  );
  const mark = (at: number): string =>
    at === right ? "●" : at === stated ? "|" : at >= low && at <= high ? "─" : " ";
  return `0 ${Array.from({ length: WIDTH + 1 }, (_, at) => mark(at)).join("")} 100%`;
}

function recordInWords(record: TrackRecord): string {
  if (!record.overall)
    return "No decision has an outcome yet. Record one: council outcome ID right";
  const groups = trackGroups(record).flatMap(([title, members]) =>
    members.map((group, at) => [
      at === 0 ? title : "",
      plain(group.name ?? "none"),
      ...trackCells(group),
    ]),
  );
  const bands = record.overall.bands.map((band) => [
    percent(band.confidence),
    percent(band.accuracy),
    String(band.decisions),
    plotted(band),
  ]);
  return [
    table([["", "", ...TRACK_COLUMNS], ...groups], stdout),
    table([["Stated |", "Right ●", "Decisions", ""], ...bands], stdout),
    trackRemarks(record)
      .map((remark) => wrapped(remark, stdout))
      .join("\n"),
  ].join("\n\n");
}

export function trackRecord(flags: { json?: boolean; export?: boolean }): Promise<void> {
  return withConnection("records", async (connection) => {
    const record = await connection.use((client) => client.trackRecord());
    if (!flags.export) return console.log(flags.json ? asJson(record) : recordInWords(record));
    const text = await connection.use(async (client) => (await client.cases()).text());
    const lines = text.split("\n").filter(Boolean);
    for (const line of lines) console.log(asJson(JSON.parse(line)));
    if (lines.length < record.decisions)
      tell(
        `Left out: ${plural(record.decisions - lines.length, "decision")} whose right option is not known. \`council outcome --right-option\` names it.`,
        "yellow",
      );
  });
}
