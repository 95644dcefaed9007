// PowerPoint.
import { leftOut, type Extraction } from "../extraction.ts";
import { countParts, edited, repack, type Parts } from "../zip.ts";
import { readDocument, slideMark } from "./document.ts";
import { attribute, elements } from "./xml.ts";

const withLooks = (xml: string): string =>
  xml.replace(/<a:(?:rPr|defRPr|endParaRPr)\b[^>]*>/g, (tag) =>
    tag
      .replace(/\s[bi]="\w*"/g, "")
      .replace(/\sbaseline="([^"]*)"/, (_, by: string) => ` i="${+(Number.parseInt(by) > 0)}"`),
  );

const withHiddenShapes = (xml: string): string =>
  xml.replace(elements("p:(?:sp|graphicFrame)"), (shape) =>
    /<p:cNvPr\b[^>]*\shidden="(1|true)"/.test(shape)
      ? shape.replace(/<a:r>(?!\s*<a:rPr)/g, "$&<a:rPr/>").replaceAll("<a:rPr", '<a:rPr b="1"')
      : shape,
  );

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
      ? withSlideMark(withHiddenShapes(withLooks(xml)))
      : withLooks(xml),
  );
  return readDocument(repack(rewritten), "pptx", [
    ...leftOut(countParts(parts, /^ppt\/charts\/chart\d+\.xml$/), "chart"),
    ...leftOut(countParts(parts, /^ppt\/diagrams\/data\d+\.xml$/), "diagram"),
    ...(countParts(parts, /^ppt\/comments\/./) > 0 ? ["Not read: the comments on slides."] : []),
  ]);
}
