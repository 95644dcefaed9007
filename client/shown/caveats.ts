import type { ReportBlock } from "../types.ts";

/** The blocks of a report that stand under its heading of caveats. */
export function caveatsIn(blocks: ReportBlock[]): ReportBlock[] {
  const start = blocks.findIndex(
    (block) => block.type === "heading" && block.section === "caveats",
  );
  const end = blocks.findIndex((block, at) => block.type === "heading" && at > start);
  return start < 0 ? [] : blocks.slice(start + 1, end);
}
