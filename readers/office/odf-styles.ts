// The looks that an OpenDocument file's styles give.
import type { Look } from "../runs.ts";
import { symbolFontIn } from "../symbols.ts";
import { attribute, elements } from "./xml.ts";

export type Looks = Map<string | undefined, Look>;

export const isRaised = (position: string): boolean =>
  position.startsWith("super") || Number.parseFloat(position) > 0;

/** A font's second use gets a number after its name. */
const fontOf = (style: string): string | undefined =>
  symbolFontIn(attribute(style, "style:font-name")?.replace(/(?<! )\d+$/, ""));

/** A colour or a picture, or a condition that may bring one. */
export const BACKDROP =
  /fo:background-color="#(?!f{6})|draw:fill="(?!none)|<style:background-image\s|<style:map\b/i;

export function looksIn(xml: string): Looks {
  const looks: Looks = new Map();
  for (const style of xml.match(elements("style:style")) ?? []) {
    const line = attribute(style, "style:text-line-through-(?:style|type)");
    const position = attribute(style, "style:text-position");
    const colour = attribute(style, "fo:color") ?? attribute(style, "style:use-window-font-color");
    looks.set(attribute(style, "style:name"), {
      ...looks.get(attribute(style, "style:parent-style-name")),
      ...(style.includes("style:font-name=") && { font: fontOf(style) }),
      ...(line && { struck: line !== "none" }),
      ...(position && { raised: isRaised(position) }),
      ...(/\s(table:display="false|text:display="none)"/.test(style) && { hidden: true }),
      ...(colour && { isWhite: /^#f{6}$/i.test(colour) }),
      ...(BACKDROP.test(style) && { hasBackdrop: true }),
    });
  }
  return looks;
}
