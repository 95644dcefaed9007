import { labelOf, oneLine, printable } from "../base/text.ts";
import { type Block, type Entry } from "./document.ts";
import { isLaidOut } from "./layout.ts";

const WORD_JOINER = "\u2060";

export function escapeMarkdown(text: string): string {
  return (
    printable(oneLine(text))
      .replace(/[\\`*[\]<>|~&$#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
      .replace(/^[-+=]/, "\\$&")
      .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2")
      // A forge turns these into mentions, references and links after Markdown is parsed.
      .replace(/@|#(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, `$&${WORD_JOINER}`)
  );
}

function entry({ label, text }: Entry): string {
  if (label === null) return escapeMarkdown(text);
  return `**${escapeMarkdown(labelOf(label))}** ${escapeMarkdown(text)}`;
}

const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${printable(text.replace(/\r\n?/g, "\n"))}\n${fence}`;
}

/** A line as long as this was only wrapped. */
const FULL_LINE = 55;

/** A short line stays a line, and each paragraph a paragraph. */
function quotation(text: string): string {
  const paragraphs = text
    .trim()
    .split(/\n\s*\n/)
    .map((paragraph) => paragraph.split("\n"));
  const quoted = (line: string, at: number, lines: string[]): string =>
    `> ${escapeMarkdown(line)}${at < lines.length - 1 && line.length < FULL_LINE ? "\\" : ""}`;
  return paragraphs.map((lines) => lines.map(quoted).join("\n")).join("\n>\n");
}

const LEVELS = { title: 0, heading: 1, subheading: 2 };

function render(block: Block, top: number): string {
  switch (block.type) {
    case "title":
    case "heading":
    case "subheading":
      return `${"#".repeat(top + LEVELS[block.type])} ${escapeMarkdown(block.text)}`;
    case "warning":
      return `> **${escapeMarkdown(block.text)}**`;
    case "code":
      return fenced(block.text);
    case "line":
      return block.href ? `${entry(block)} ([open it](<${encodeURI(block.href)}>))` : entry(block);
    case "quote":
      return `**${escapeMarkdown(block.label ?? "")}**\n\n${(isLaidOut(block.text) ? fenced : quotation)(block.text)}`;
    case "list":
      return block.entries.map((one) => `- ${entry(one)}`).join("\n");
    case "table":
      return [
        row(block.head.map(escapeMarkdown)),
        row(block.head.map(() => "---")),
        ...block.rows.map((cells) => row(cells.map(escapeMarkdown))),
      ].join("\n");
  }
}

/** `top` is the level of the title. The default suits a comment on a pull request. */
export const toMarkdown = (blocks: Block[], top = 2): string =>
  `${blocks.map((block) => render(block, top)).join("\n\n")}\n`;
