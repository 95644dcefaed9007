import { capitalised } from "../../base/text.ts";
import type { Block } from "../../wording/document.ts";
import { optionInWords, type Camp } from "./positions.ts";

/** How many seats held each option, with a column for each time that they were counted. */
export function tallyTable(options: string[], columns: [name: string, camps: Camp[]][]): Block {
  const rows = [...options, null].flatMap((option) => {
    const counts = columns.map(
      ([, camps]) =>
        camps.filter((camp) => camp.option === option).flatMap((camp) => camp.seats).length,
    );
    const shown = option !== null || counts.some((count) => count > 0);
    return shown ? [[option ?? capitalised(optionInWords(option)), ...counts.map(String)]] : [];
  });
  return { type: "table", head: ["Seats for", ...columns.map(([name]) => name)], rows };
}
