// Colour and width. Whatever comes from a person, a model or a file goes through `plain` first.
import { styleText } from "node:util";
import cliTruncate from "cli-truncate";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { oneLine, printable } from "../../core/base/text.ts";

export type Stream = NodeJS.WriteStream;

export const plain = (text: string): string => printable(oneLine(text));

/** JSON escapes only the first 32 control characters, and a terminal acts on others too. */
export const asJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** It can be redrawn. */
export const isTerminal = ({ isTTY }: { isTTY?: boolean }): boolean =>
  isTTY === true && process.env.TERM !== "dumb";

export type Paint = (
  style: "bold" | "dim" | "red" | "green" | "yellow" | "cyan",
  text: string,
) => string;

export const painter =
  (stream: Stream): Paint =>
  (style, text) =>
    isTerminal(stream) && !process.env.NO_COLOR
      ? styleText(style, text, { validateStream: false })
      : text;

export const widthOf = (stream: Stream): number =>
  isTerminal(stream) ? Math.max(30, stream.columns || 80) : Infinity;

export const fitted = (text: string, width: number): string =>
  width === Infinity ? text : cliTruncate(text, width);

export const padded = (text: string, width: number): string =>
  text + " ".repeat(Math.max(0, width - stringWidth(text)));

export const widest = (texts: string[]): number =>
  Math.max(0, ...texts.map((one) => stringWidth(one)));

/** Long lines are hard to read, however wide the window. */
export function wrapped(text: string, stream: Stream, first = "", rest = first): string {
  if (!isTerminal(stream)) return first + text;
  const width = Math.min(widthOf(stream), 100) - stringWidth(first);
  return first + wrapAnsi(text, width, { hard: true }).replaceAll("\n", `\n${rest}`);
}

/** Columns as wide as their cells. The last is cut to fit. */
export function table(rows: string[][], stream: Stream, indent = ""): string {
  const widths = (rows[0] ?? []).map((_, at) => widest(rows.map((row) => row[at] ?? "")));
  const line = (row: string[]): string =>
    row.map((cell, at) => padded(cell, widths[at] ?? 0)).join("  ");
  return rows.map((row) => fitted(indent + line(row).trimEnd(), widthOf(stream))).join("\n");
}

/** For the person, beside the command's output. */
export function tell(text: string, style?: Parameters<Paint>[0]): void {
  const said = wrapped(plain(text), process.stderr);
  console.error(style ? painter(process.stderr)(style, said) : said);
}
