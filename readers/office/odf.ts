// OpenDocument text and slides.
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, MARGINS, TRACKED, type Extraction } from "../extraction.ts";
import { comment, hidden } from "../runs.ts";
import { inFont, symbolFontIn } from "../symbols.ts";
import { countParts, edited, repack, type Parts } from "../zip.ts";
import { readDocument, slideMark } from "./document.ts";
import { attribute, elements, escaped, withWords, wordsIn } from "./xml.ts";

export const isRaised = (position: string): boolean =>
  position.startsWith("super") || Number.parseFloat(position) > 0;

const withLooks = (xml: string): string =>
  xml.replace(/<style:text-properties\b[^>]*>/g, (tag) =>
    tag
      .replace(/\s(fo|style):font-(weight|style)(-asian|-complex)?="[^"]*"/g, "")
      .replace(/style:text-line-through-type="(single|double)"/, (type) =>
        tag.includes("line-through-style") ? type : 'style:text-line-through-style="solid"',
      )
      .replace('text:display="none"', 'fo:font-weight="bold"')
      .replace(
        /style:text-position="([^"]*)"/,
        (_, position: string) => `fo:font-style="${isRaised(position) ? "italic" : "normal"}"`,
      ),
  );

/** A field that came from Word. */
function valueOf(field: string): string {
  const values = (name: string): string[] =>
    (field.match(elements("field:param")) ?? [])
      .filter((one) => attribute(one, "field:name") === name)
      .map((one) => attribute(one, "field:value") ?? "");
  if (field.includes("FORMCHECKBOX")) return `${tick(values("Checkbox_Checked")[0] === "true")} `;
  return values("Dropdown_ListEntry")[Number(values("Dropdown_Selected")[0] ?? 0)] ?? "";
}

/** The text has only a place for a control, and a form apart from it has its state. */
function withControls(xml: string): string {
  const shown = (control: string): string =>
    /^<form:(checkbox|radio)/.test(control)
      ? `${tick(/form:current-(state="checked|selected="true)/.test(control))} ${attribute(control, "form:label") ?? ""}`
      : (attribute(
          control.match(/<form:option\b[^>]*current-selected="true"[^>]*>/)?.[0] ?? "",
          "form:label",
        ) ??
        attribute(control, "form:current-value") ??
        "");
  const controls = xml.match(elements("form:(?:checkbox|radio|listbox|combobox|text|textarea)"));
  const byId = new Map(controls?.map((one) => [attribute(one, "(?:xml|form):id"), shown(one)]));
  return xml
    .replace(elements("field:fieldmark"), valueOf)
    .replace(
      elements("draw:control"),
      (one) => ` ${byId.get(attribute(one, "draw:control")) ?? ""} `,
    );
}

const withAsides = (xml: string): string =>
  xml
    .replace(elements("office:annotation"), (one) =>
      escaped(comment(wordsIn(one.match(elements("text:p"))?.join("") ?? ""))),
    )
    .replace(elements("text:hidden-text"), (one) =>
      one.includes('text:is-hidden="true"')
        ? hidden(attribute(one, "text:string-value") ?? "")
        : one,
    )
    .replace(elements("text:page-number"), "")
    .replace(/<text:section\b[^>]*text:display="none".*?<\/text:section>/gs, (section) =>
      withWords(section, hidden),
    );

/** A font's second use gets a number after its name. */
export const fontOf = (style: string): string | undefined =>
  symbolFontIn(attribute(style, "style:font-name")?.replace(/(?<! )\d+$/, ""));

function withSymbols(xml: string): string {
  const styles = xml.match(elements("style:style")) ?? [];
  const fonts = new Map(styles.map((style) => [attribute(style, "style:name"), fontOf(style)]));
  return xml.replace(/<text:span\b[^>]*>[^<]+/g, (span) => {
    const font = fonts.get(attribute(span, "text:style-name"));
    return font ? withWords(span, (words) => inFont(words, font)) : span;
  });
}

/** A shape is hidden if it says so, or a group that it is in does. */
function withHiddenShapes(xml: string): string {
  const open: boolean[] = [];
  return xml.replace(
    /<(\/?)draw:(?:g|frame|custom-shape|rect|ellipse)(?=[\s/>])[^>]*>|(?<=>)[^<]+/g,
    (found, closes?: string) => {
      if (closes === undefined)
        return open.includes(true) ? found.replace(/\S(.*\S)?/s, hidden) : found;
      if (closes) open.pop();
      else if (!found.endsWith("/>"))
        open.push(/\s(draw|drawooo):display="(none|printer)"/.test(found));
      return found;
    },
  );
}

function withSlideMarks(xml: string): string {
  const hiddenStyles = (xml.match(elements("style:style")) ?? [])
    .filter((style) => style.includes('presentation:visibility="hidden"'))
    .map((style) => attribute(style, "style:name"));
  return xml.replace(/<draw:page\b(?!-)([^>]*?)(\/?)>/g, (_, attributes: string, isEmpty) => {
    const mark = slideMark(hiddenStyles.includes(attribute(attributes, "draw:style-name")));
    const title = `<draw:frame presentation:class="title"><draw:text-box><text:p>${mark}</text:p></draw:text-box></draw:frame>`;
    return `<draw:page${attributes}>${title}${isEmpty ? "</draw:page>" : ""}`;
  });
}

export function readOdf(parts: Parts, format: "odt" | "odp"): Extraction {
  const rewritten = edited(parts, /^(content|styles)\.xml$/, (xml) =>
    withSlideMarks(withHiddenShapes(withAsides(withControls(withSymbols(withLooks(xml)))))),
  );
  const margins = parts.get("styles.xml")?.toString().match(elements("style:(?:header|footer)"));
  return readDocument(repack(rewritten), format, [
    ...leftOut(countParts(parts, /^[^/]+\/content\.xml$/), "embedded object"),
    ...(margins?.some((one) => /\p{L}{2}/u.test(wordsIn(one))) ? [MARGINS] : []),
    ...(parts.get("content.xml")?.includes("<text:changed-region") ? [TRACKED] : []),
  ]);
}
