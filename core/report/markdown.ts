import { oneLine } from "../text.ts";
import type { Block, Entry } from "./document.ts";

const WORD_JOINER = "\u2060";

/** Control characters would act in a terminal, and direction overrides would reorder what is read. */
export const printable = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

function escape(text: string): string {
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
  if (label === null) return escape(text);
  const stop = /[.:?!]$/.test(label.trim()) ? "" : ".";
  return `**${escape(label)}${stop}** ${escape(text)}`;
}

const row = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function render(block: Block): string {
  switch (block.type) {
    case "title":
      return `## ${escape(block.text)}`;
    case "heading":
      return `### ${escape(block.text)}`;
    case "warning":
      return `> **${escape(block.text)}**`;
    case "code": {
      const longest = Math.max(2, ...(block.text.match(/`+/g) ?? []).map((run) => run.length));
      const fence = "`".repeat(longest + 1);
      return `${fence}\n${printable(block.text)}\n${fence}`;
    }
    case "line":
      return entry(block);
    case "quote":
      return `**${escape(block.label ?? "")}**\n\n> ${escape(block.text)}`;
    case "list":
      return block.entries.map((one) => `- ${entry(one)}`).join("\n");
    case "table":
      return [
        row(block.head.map(escape)),
        row(block.head.map(() => "---")),
        ...block.rows.map((cells) => row(cells.map(escape))),
      ].join("\n");
  }
}

export const toMarkdown = (blocks: Block[]): string => `${blocks.map(render).join("\n\n")}\n`;
