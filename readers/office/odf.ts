// OpenDocument text and slides.
import { tick } from "../../core/evidence/legend.ts";
import { leftOut, MARGINS, TRACKED, type Extraction } from "../extraction.ts";
import { comment, hidden, isUnseen, type Look } from "../runs.ts";
import { inFont } from "../symbols.ts";
import { countParts, edited, repack, xmlOf, type Parts } from "../zip.ts";
import { readDocument, slideMark } from "./document.ts";
import { BACKDROP, isRaised, looksIn } from "./odf-styles.ts";
import type { Looks } from "./styles.ts";
import { attribute, elements, escaped, withWords, wordsIn } from "./xml.ts";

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

/** anydoc drops the looks that a heading has from its style, so one that is hidden or struck out is made a paragraph. */
const withMarkedHeadings = (xml: string, looks: Looks): string =>
  xml.replace(elements("text:h"), (heading) => {
    const look = looks.get(attribute(heading.slice(0, heading.indexOf(">")), "text:style-name"));
    return look?.hidden || look?.struck
      ? heading.replace(/(<\/?text:)h(?=[\s/>])/g, "$1p")
      : heading;
  });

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

const withSymbols = (xml: string, looks: Looks): string =>
  xml.replace(/<text:span\b[^>]*>[^<]+/g, (span) => {
    const font = looks.get(attribute(span, "text:style-name"))?.font;
    return font ? withWords(span, (words) => inFont(words, font)) : span;
  });

/** Words in a shape or a group that is hidden, and white words on the bare page. A shape or a table may have a colour behind it. */
function withUnseen(xml: string, looks: Looks, page: Look): string {
  const open = [page];
  return xml.replace(
    /<(\/?)(draw:[\w-]+|table:table|text:(?:p|h|span|section))(?=[\s/>])[^>]*>|(?<=>)[^<]+/g,
    (found, closes?: string, name: string = "") => {
      const outer = open.at(-1) ?? page;
      if (closes === undefined)
        return isUnseen(outer) ? found.replace(/\S(.*\S)?/s, hidden) : found;
      if (closes) open.pop();
      else if (!found.endsWith("/>")) {
        const own = looks.get(attribute(found, "text:style-name"));
        open.push({
          hidden: outer.hidden || /\s(draw|drawooo):display="(none|printer)"/.test(found),
          isWhite: own?.isWhite ?? outer.isWhite,
          hasBackdrop: outer.hasBackdrop || own?.hasBackdrop || !name.startsWith("text:"),
        });
      }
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
  const [styles, content] = [xmlOf(parts, "styles.xml"), xmlOf(parts, "content.xml")];
  const looks = looksIn(styles + content);
  const hasBackdrop =
    content.includes('style:run-through="background"') ||
    BACKDROP.test(styles.match(elements("style:page-layout"))?.join() ?? "");
  const rewritten = edited(parts, /^(content|styles)\.xml$/, (xml) => {
    const words = withAsides(withControls(withSymbols(withLooks(xml), looks)));
    return withSlideMarks(withUnseen(withMarkedHeadings(words, looks), looks, { hasBackdrop }));
  });
  const margins = styles.match(elements("style:(?:header|footer)"));
  return readDocument(repack(rewritten), format, [
    ...leftOut(countParts(parts, /^[^/]+\/content\.xml$/), "embedded object"),
    ...(margins?.some((one) => /\p{L}{2}/u.test(wordsIn(one))) ? [MARGINS] : []),
    ...(content.includes("<text:changed-region") ? [TRACKED] : []),
  ]);
}
