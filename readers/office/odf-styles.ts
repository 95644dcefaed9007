// The looks that an OpenDocument file's styles give.
import { symbolFontIn } from "../symbols.ts";
import { inherited, type Looks, type Style } from "./styles.ts";
import { attribute, elements } from "./xml.ts";

export const isRaised = (position: string): boolean =>
  position.startsWith("super") || Number.parseFloat(position) > 0;

/** A font's second use gets a number after its name. */
const fontOf = (style: string): string | undefined =>
  symbolFontIn(attribute(style, "style:font-name")?.replace(/(?<! )\d+$/, ""));

/** A colour or a picture, or a condition that may bring one. */
export const BACKDROP =
  /fo:background-color="#(?!f{6})|draw:fill="(?!none)|<style:background-image\s|<style:map\b/i;

function styleOf(style: string): Style {
  const line = attribute(style, "style:text-line-through-(?:style|type)");
  const position = attribute(style, "style:text-position");
  const colour = attribute(style, "fo:color") ?? attribute(style, "style:use-window-font-color");
  return {
    name: attribute(style, "style:name"),
    parent: attribute(style, "style:parent-style-name"),
    own: {
      ...(style.includes("style:font-name=") && { font: fontOf(style) }),
      ...(line && { struck: line !== "none" }),
      ...(position && { raised: isRaised(position) }),
      ...(/\s(table:display="false|text:display="none)"/.test(style) && { hidden: true }),
      ...(colour && { isWhite: /^#f{6}$/i.test(colour) }),
      ...(BACKDROP.test(style) && { hasBackdrop: true }),
    },
  };
}

export const looksIn = (xml: string): Looks =>
  inherited((xml.match(elements("style:style")) ?? []).map(styleOf));
