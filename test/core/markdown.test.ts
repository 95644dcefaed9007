import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { toMarkdown } from "../../core/wording/markdown.ts";

const parser = new MarkdownIt({ html: true, linkify: true });

const reportWith = (text) =>
  toMarkdown([
    { type: "title", text },
    { type: "line", label: null, text },
    { type: "line", label: text, text },
    { type: "list", entries: [{ label: null, text }] },
    { type: "quote", label: text, text: text.replaceAll("\n", " ") },
    { type: "table", head: [text], rows: [[text]] },
    { type: "code", text },
  ]);

const tagsOf = (text) => parser.render(reportWith(text)).match(/<[^>]+>/g);

test("no text changes a report's structure, as a Markdown parser reads it", () => {
  const markup = fc.constantFrom(
    ..."*_`#>|-+=~[]()!\\&<\n ".split(""),
    "**",
    "```",
    "\n\n",
    "    ",
    "---",
    "1. ",
    "2)",
    "<img src=x>",
    "[a](b)",
    "![a](b)",
    "[a]: b",
    "&lt;",
    "word",
  );
  const texts = fc
    .array(markup, { minLength: 1, maxLength: 8 })
    .map((all) => all.join(""))
    .filter((text) => text.trim() !== "");
  fc.assert(
    fc.property(texts, (text) => {
      expect(tagsOf(text)).toEqual(tagsOf("plain"));
      // A quotation keeps its lines, and they stay inside it.
      const quoted = toMarkdown([
        { type: "quote", label: "E1", text },
        { type: "heading", text: "Next" },
      ]);
      expect(
        parser
          .render(quoted)
          .match(/<[^>]+>/g)
          .join(""),
      ).toMatch(
        /^<p><strong><\/strong><\/p>(<blockquote>(<p>(<br>)*<\/p>)+<\/blockquote>|<pre><code><\/code><\/pre>)<h3><\/h3>$/,
      );
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test("text pings no one, links nowhere and drives no terminal", () => {
  const report = toMarkdown([
    {
      type: "line",
      label: null,
      text: "@team fix #12 at https://x.test www.x.test \u001b[2J\u202e",
    },
  ]);
  for (const live of ["@team", "#12", "://", "www.", "\u001b", "\u202e"])
    expect(report).not.toContain(live);
});
