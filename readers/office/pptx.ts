// PowerPoint.
import { leftOut, type Extraction } from "../extraction.ts";
import { inFont, symbolFontIn } from "../symbols.ts";
import { countParts, edited, repack, type Parts } from "../zip.ts";
import { readDocument, slideMark } from "./document.ts";
import { attribute, elements, withWords } from "./xml.ts";

const withLooks = (xml: string): string =>
  xml.replace(/<a:(?:rPr|defRPr|endParaRPr)\b[^>]*>/g, (tag) =>
    tag
      .replace(/\s[bi]="\w*"/g, "")
      .replace(/\sbaseline="([^"]*)"/, (_, by: string) => ` i="${+(Number.parseInt(by) > 0)}"`),
  );

/** A shape is hidden if its own properties say so, or those of a group that it is in. */
function withHiddenShapes(xml: string): string {
  const open: boolean[] = [];
  return xml.replace(
    /<(\/?)p:(?:sp|grpSp|graphicFrame|pic|cxnSp)>|<p:cNvPr\b[^>]*>|<a:r>(\s*<a:rPr)?/g,
    (tag, closes?: string, properties?: string) => {
      if (tag.startsWith("<a:r>"))
        return !open.includes(true) ? tag : properties ? `${tag} b="1"` : '<a:r><a:rPr b="1"/>';
      if (closes) open.pop();
      else if (closes === "") open.push(false);
      else if (/\shidden="(1|true)"/.test(tag)) open.fill(true, -1);
      return tag;
    },
  );
}

const withSymbols = (xml: string): string =>
  xml.replace(elements("a:r"), (run) => {
    const font = symbolFontIn(/<a:latin typeface="([^"]*)"/.exec(run)?.[1]);
    const symbols = symbolFontIn(/<a:sym typeface="([^"]*)"/.exec(run)?.[1]);
    if (!font && !symbols) return run;
    return withWords(run, (words) =>
      inFont(
        words.replace(/\p{Co}/gu, (one) => inFont(one, symbols)),
        font,
      ),
    );
  });

function withSlideMark(xml: string): string {
  const isHidden = /^(0|false)$/.test(
    attribute(/<p:sld\b[^>]*>/.exec(xml)?.[0] ?? "", "show") ?? "",
  );
  const text = `<p:txBody><a:p><a:r><a:t>${slideMark(isHidden)}</a:t></a:r></a:p></p:txBody>`;
  return xml.replace(/<p:spTree>/, `$&<p:sp>${text}</p:sp>`);
}

export function readPptx(parts: Parts): Extraction {
  const rewritten = edited(parts, /^ppt\/.*\.xml$/, (xml, name) =>
    name.startsWith("ppt/slides/")
      ? withSlideMark(withHiddenShapes(withSymbols(withLooks(xml))))
      : withLooks(xml),
  );
  return readDocument(repack(rewritten), "pptx", [
    ...leftOut(countParts(parts, /^ppt\/charts\/chart\d+\.xml$/), "chart"),
    ...leftOut(countParts(parts, /^ppt\/diagrams\/data\d+\.xml$/), "diagram"),
    ...(countParts(parts, /^ppt\/comments\/./) > 0 ? ["Not read: the comments on slides."] : []),
  ]);
}
