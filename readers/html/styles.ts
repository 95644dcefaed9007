// How a page's tags and CSS make each element look.
import { compile } from "css-select";
import type { AnyNode, Document, Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import type { AtRule, Container } from "postcss";
import parse from "postcss-safe-parser";
import type { Look } from "../runs.ts";
import { symbolFontIn } from "../symbols.ts";

/** Each property that can change what words mean, and the values that do. */
const PROPERTIES: Record<string, ["hidden" | "struck" | "raised", RegExp] | []> = {
  color: ["hidden", /^transparent/],
  left: ["hidden", /^-\d{4}/],
  "text-indent": ["hidden", /^-\d{4}/],
  top: ["raised", /^-0?\.[3-9]\d*em/],
  "font-family": [],
  background: [],
  "background-color": [],
  "background-image": [],
  position: [],
  display: ["hidden", /^none/],
  visibility: ["hidden", /^(hidden|collapse)/],
  opacity: ["hidden", /^0(\.0+)?$/],
  "mso-hide": ["hidden", /^screen/],
  "text-decoration": ["struck", /line-through/],
  "text-decoration-line": ["struck", /line-through/],
  "vertical-align": ["raised", /^(super|[1-9]\d%|0?\.[3-9]\d*em)/],
  "font-size": ["hidden", /^0(\.0+)?[a-z%]*$/],
};

const BY_TAG: Record<string, [property: string, value: string]> = {
  s: ["text-decoration", "line-through"],
  del: ["text-decoration", "line-through"],
  strike: ["text-decoration", "line-through"],
  sup: ["vertical-align", "super"],
};

type Declarations = [property: string, value: string][];

const parsed = (css: string): Container =>
  parse(css.replace(/<!--|-->/g, ""), { map: false }) as Container;

const declarationsOf = ({ nodes = [] }: Container): Declarations =>
  nodes.flatMap((node): Declarations => {
    const property = node.type === "decl" ? node.prop.toLowerCase() : "";
    return node.type === "decl" && Object.hasOwn(PROPERTIES, property)
      ? [[property, node.value.toLowerCase()]]
      : [];
  });

interface Rule {
  matches: (element: Element) => boolean;
  declarations: Declarations;
  /** Its specificity, and then its place. */
  rank: number;
}

/** Such as ".price", which an element must have for the selector to match. Empty if there is no such thing. */
const keyOf = (selector: string): string =>
  /[.#](?:[\w-]|\\\W)+/
    .exec(
      selector
        .replace(/\(.*\)|\[.*\]/g, "")
        .split(/[\s>+~]/)
        .at(-1) ?? "",
    )?.[0]
    .replaceAll("\\", "") ?? "";

const ON_A_DESKTOP = /^((only )?(screen|all)( and )?)?(\(min-width: ?[\d.]+\w+\))?$/;

/** By their keys, so that an element is tried against few. Not those for print, a narrow screen, or a state such as hovering. */
function rulesOf(document: Document): Map<string, Rule[]> {
  const rules = new Map<string, Rule[]>();
  let count = 0;
  for (const sheet of DomUtils.getElementsByTagName("style", document)) {
    if (sheet.attribs.media === "print") continue;
    parsed(DomUtils.textContent(sheet)).walkRules((rule) => {
      const { name = "", params = "" } = rule.parent as Partial<AtRule>;
      const declarations = declarationsOf(rule);
      if (declarations.length === 0 || rule.parent?.type === "rule") return;
      if (name !== "layer" && !ON_A_DESKTOP.test(params)) return;
      for (const selector of rule.selectors) {
        const specificity =
          selector.split("#").length * 100 + selector.split(/(?<!\\)[.[:]/).length;
        try {
          const [key, matches] = [keyOf(selector), compile<AnyNode, Element>(selector)];
          rules
            .set(key, rules.get(key) ?? [])
            .get(key)
            ?.push({ matches, declarations, rank: specificity * 1e7 + count++ });
        } catch {
          // Such as ::before, which is no element.
        }
      }
    });
  }
  return rules;
}

export interface Style extends Look {
  /** Its own, if its CSS sets one. */
  display?: string;
}

const WHITE = /^(white|#f{3}|#f{6}|rgb\(255, ?255, ?255\))$/i;

const isColoured = (value: string | undefined): boolean =>
  value !== undefined && !WHITE.test(value) && !/^(none|transparent|inherit)$/.test(value);

function colours({ attribs }: Element, values: Map<string, string>, outer: Style): Style {
  const behind = [
    ...["", "-color", "-image"].map((part) => values.get(`background${part}`)),
    attribs.bgcolor,
    attribs.background,
  ];
  const colour = values.get("color") ?? attribs.color;
  return {
    isWhite: colour && colour !== "inherit" ? WHITE.test(colour) : outer.isWhite,
    hasBackdrop:
      outer.hasBackdrop ||
      behind.some(isColoured) ||
      /absolute|fixed/.test(values.get("position") ?? ""),
  };
}

/** As cents are set: smaller, and at the top of the line. */
const isSetHigh = ({ name }: Element, values: Map<string, string>): boolean =>
  /^(text-)?top$/.test(values.get("vertical-align") ?? "") &&
  (name === "small" ||
    (name === "span" &&
      /^(0?\.\d+em|\d\d%|(x+-)?small(er)?)$/.test(values.get("font-size") ?? "")));

/** Gives an element's style from its parent's. */
export function stylesIn(document: Document): (element: Element, outer: Style) => Style {
  const rules = rulesOf(document);
  const hasOtherRules = DomUtils.existsOne(
    ({ name, attribs }) => name === "link" && /stylesheet/i.test(attribs.rel ?? ""),
    document.children,
  );
  return (element, outer) => {
    const { name, attribs, children } = element;
    const classes = attribs.class?.split(/\s+/).map((one) => `.${one}`) ?? [];
    const applied = ["", `#${attribs.id}`, ...classes]
      .flatMap((key) => rules.get(key)?.filter(({ matches }) => matches(element)) ?? [])
      .toSorted((a, b) => a.rank - b.rank);
    const values = new Map([
      ...(Object.hasOwn(BY_TAG, name) ? [BY_TAG[name] as Declarations[number]] : []),
      ...("hidden" in attribs ? [["display", "none"] as Declarations[number]] : []),
      ...applied.flatMap(({ declarations }) => declarations),
      ...(attribs.style ? declarationsOf(parsed(attribs.style)) : []),
    ]);
    // Mail sets a size of 0 around elements that have sizes of their own.
    if (children.some(({ type }) => type === "tag")) values.delete("font-size");
    const fonts = values.get("font-family") ?? attribs.face;
    const style: Style = {
      ...outer,
      display: values.get("display"),
      ...colours(element, values, outer),
      ...(hasOtherRules && { hasBackdrop: true }),
      ...(isSetHigh(element, values) && { raised: true }),
      ...(name === "a" && { link: attribs.href }),
      ...(fonts && { font: symbolFontIn(fonts) }),
    };
    for (const [property, value] of values) {
      const [effect, pattern] = PROPERTIES[property] ?? [];
      if (effect && pattern?.test(value)) style[effect] = true;
    }
    return style;
  };
}
