// How a page's tags and CSS make each element look.
import { compile } from "css-select";
import type { AnyNode, Document, Element } from "domhandler";
import { DomUtils } from "htmlparser2";
import postcss, { type AtRule, type Container } from "postcss";
import type { Look } from "../runs.ts";

/** Each property that can change what words mean, and the values that do. */
const PROPERTIES: Record<string, ["hidden" | "struck" | "raised", RegExp]> = {
  display: ["hidden", /^none/],
  visibility: ["hidden", /^(hidden|collapse)/],
  opacity: ["hidden", /^0(\.0+)?$/],
  "mso-hide": ["hidden", /^screen/],
  "text-decoration": ["struck", /line-through/],
  "text-decoration-line": ["struck", /line-through/],
  "vertical-align": ["raised", /^super/],
  "font-size": ["hidden", /^0(\.0+)?[a-z%]*$/],
};

const BY_TAG: Record<string, [property: string, value: string]> = {
  s: ["text-decoration", "line-through"],
  del: ["text-decoration", "line-through"],
  strike: ["text-decoration", "line-through"],
  sup: ["vertical-align", "super"],
};

type Declarations = [property: string, value: string][];

/** CSS that cannot be parsed has no effect in a browser either. */
function parsed(css: string): Container {
  try {
    return postcss.parse(css.replace(/<!--|-->/g, ""), { map: false });
  } catch {
    return postcss.root();
  }
}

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
  specificity: number;
}

/** Not those for print, for a narrow screen, or for a state such as hovering. */
function rulesOf(document: Document): Rule[] {
  const rules: Rule[] = [];
  for (const sheet of DomUtils.getElementsByTagName("style", document)) {
    if (sheet.attribs.media === "print") continue;
    parsed(DomUtils.textContent(sheet)).walkRules((rule) => {
      const { name = "", params = "" } = rule.parent as Partial<AtRule>;
      const declarations = declarationsOf(rule);
      if (declarations.length === 0 || rule.parent?.type === "rule") return;
      if (name && name !== "layer" && !/^(screen|all)$/.test(params)) return;
      for (const selector of rule.selectors) {
        const specificity = selector.split("#").length * 100 + selector.split(/[.[:]/).length;
        try {
          rules.push({ matches: compile<AnyNode, Element>(selector), declarations, specificity });
        } catch {
          // Such as ::before, which is no element.
        }
      }
    });
  }
  return rules.toSorted((a, b) => a.specificity - b.specificity);
}

const changesLook = ([property, value]: Declarations[number]): boolean =>
  PROPERTIES[property]?.[1].test(value) ?? false;

/** Gives an element's look from its parent's. */
export function looksIn(document: Document): (element: Element, outer: Look) => Look {
  const rules = rulesOf(document);
  const changing = rules.filter(({ declarations }) => declarations.some(changesLook));
  return (element, outer) => {
    const { name, attribs, children } = element;
    // The other rules matter only where they may undo one of these.
    const applied = changing.some(({ matches }) => matches(element)) ? rules : [];
    const values = new Map([
      ...(Object.hasOwn(BY_TAG, name) ? [BY_TAG[name] as Declarations[number]] : []),
      ...("hidden" in attribs ? [["display", "none"] as Declarations[number]] : []),
      ...applied.flatMap(({ matches, declarations }) => (matches(element) ? declarations : [])),
      ...(attribs.style ? declarationsOf(parsed(attribs.style)) : []),
    ]);
    // Mail sets a size of 0 around elements that have sizes of their own.
    if (children.some(({ type }) => type === "tag")) values.delete("font-size");
    const look = { ...outer, ...(name === "a" && { link: attribs.href }) };
    for (const declaration of values) {
      const [effect] = PROPERTIES[declaration[0]] ?? [];
      if (effect && changesLook(declaration)) look[effect] = true;
    }
    return look;
  };
}
