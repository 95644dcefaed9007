// A report for reading in a terminal. Anywhere else it is Markdown.
import { labelOf, printable } from "../../core/base/text.ts";
import type { Block, Entry } from "../../core/wording/document.ts";
import { fitted, painter, plain, table, widthOf, wrapped, type Stream } from "./style.ts";

export function toTerminal(blocks: Block[], stream: Stream): string {
  const paint = painter(stream);
  const entry = ({ label, text }: Entry): string =>
    label === null ? plain(text) : `${paint("bold", labelOf(plain(label)))} ${plain(text)}`;
  const bar = paint("dim", "│ ");
  const quoted = (text: string): string =>
    text
      .split(/\r\n?|\n/)
      .map((one) => {
        const shown = printable(one).replaceAll("\t", "    ").trimEnd();
        return wrapped(
          shown.trimStart(),
          stream,
          bar + " ".repeat(Math.min(shown.length - shown.trimStart().length, 16)),
        );
      })
      .join("\n");

  function render(block: Block): string {
    switch (block.type) {
      case "title":
        return paint("bold", wrapped(plain(block.text), stream));
      case "heading":
      case "subheading":
        return paint("cyan", paint("bold", wrapped(plain(block.text), stream)));
      case "warning":
        return paint("yellow", wrapped(plain(block.text), stream));
      case "code":
        return printable(block.text).replace(/^/gm, "  ");
      case "line":
        return wrapped(entry(block), stream);
      case "quote":
        return `${paint("dim", wrapped(plain(block.label ?? ""), stream))}\n${quoted(block.text)}`;
      case "list":
        return block.entries.map((one) => wrapped(entry(one), stream, "• ", "  ")).join("\n");
      case "table": {
        // The figures are in the later columns, so a long name gives way.
        const rows = [block.head, ...block.rows].map(([name = "", ...rest]) => [
          fitted(plain(name), Math.floor(widthOf(stream) / 2)),
          ...rest.map(plain),
        ]);
        return table(rows, stream, "  ").replace(/.*/, (head) => paint("dim", head));
      }
    }
  }
  return blocks
    .map((block, at) => (at > 0 && blocks[at - 1]?.type !== "heading" ? "\n" : "") + render(block))
    .join("\n");
}
