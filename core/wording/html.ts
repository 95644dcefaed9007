// One page that loads nothing and runs nothing, for a screen or for paper.
import { labelOf, printable } from "../base/text.ts";
import { type Block, type Entry } from "./document.ts";
import { isLaidOut } from "./layout.ts";

export const escapeHtml = (text: string): string =>
  printable(text.replace(/\r\n?/g, "\n")).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const STYLE = `
:root { color-scheme: light dark; --faint: color-mix(in srgb, currentColor 22%, transparent); }
body { font: 1rem/1.55 system-ui, sans-serif; max-width: 44rem; margin: 2.5rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; line-height: 1.25; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; padding-bottom: .2rem; border-bottom: 1px solid var(--faint); }
ul { padding-inline-start: 1.25rem; }
li { margin: .3rem 0; }
.warning { border: 2px solid #c2610c; border-radius: .4rem; padding: .6rem .9rem; font-weight: 600; }
figure { margin: 1rem 0; }
figcaption { font-size: .9rem; font-weight: 600; }
blockquote { margin: .25rem 0 0; padding-inline-start: .9rem; border-inline-start: 3px solid var(--faint); white-space: pre-wrap; }
pre { font-size: .85rem; padding: .7rem; border: 1px solid var(--faint); border-radius: .4rem; white-space: pre-wrap; }
blockquote pre { border: 0; margin: 0; padding: 0; }
table { border-collapse: collapse; margin: 1rem 0; overflow-wrap: break-word; }
th, td { text-align: start; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid var(--faint); }
td:first-child { overflow-wrap: anywhere; min-width: 6rem; }
@page { margin: 18mm; }
@media print {
  :root { color-scheme: light; font-size: 10.5pt; }
  body { max-width: none; margin: 0; padding: 0; }
  h1, h2, h3, figcaption { break-after: avoid; }
  li, tr, pre, figure { break-inside: avoid; }
}`;

/** Each element takes its direction from its own text, which may be Arabic or Hebrew. */
const tag = (name: string, html: string): string => `<${name} dir="auto">${html}</${name}>`;

const entry = ({ label, text }: Entry): string =>
  label === null
    ? escapeHtml(text)
    : `<strong>${escapeHtml(labelOf(label))}</strong> ${escapeHtml(text)}`;

const row = (cell: string, cells: string[]): string =>
  `<tr>${cells.map((text) => tag(cell, escapeHtml(text))).join("")}</tr>`;

const HEADINGS = { title: "h1", heading: "h2", subheading: "h3" };

function render(block: Block): string {
  switch (block.type) {
    case "title":
    case "heading":
    case "subheading":
      return tag(HEADINGS[block.type], escapeHtml(block.text));
    case "warning":
      return `<p class="warning">${escapeHtml(block.text)}</p>`;
    case "code":
      return `<pre>${escapeHtml(block.text)}</pre>`;
    case "line":
      return tag(
        "p",
        entry(block) + (block.href ? ` (<a href="${escapeHtml(block.href)}">open it</a>)` : ""),
      );
    case "quote":
      return `<figure>${tag("figcaption", escapeHtml(block.label ?? ""))}${tag("blockquote", isLaidOut(block.text) ? `<pre>${escapeHtml(block.text)}</pre>` : escapeHtml(block.text))}</figure>`;
    case "list":
      return `<ul>\n${block.entries.map((one) => tag("li", entry(one))).join("\n")}\n</ul>`;
    case "table":
      return `<table>\n<thead>${row("th", block.head)}</thead>\n${block.rows.map((cells) => row("td", cells)).join("\n")}\n</table>`;
  }
}

export function toHtml(blocks: Block[]): string {
  const [first] = blocks;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(first?.type === "title" ? first.text : "Report")}</title>
<style>${STYLE}
</style>
</head>
<body>
<main>
${blocks.map(render).join("\n")}
</main>
</body>
</html>
`;
}
