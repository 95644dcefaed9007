// In a symbol font, the letter m may be μ, and þ a ticked box.
import { codePoint } from "dingbat-to-unicode";
import { tick } from "../core/evidence/legend.ts";

const [TICKED, EMPTY] = [/[☑☒⌧⮽🗵🗷🗹]/u, /[□◻❏-❒🞎-🞐]/u];

/** The first of a list of fonts, if it is one of these. */
export const symbolFontIn = (names = ""): string | undefined =>
  /^["']?(Symbol|Webdings|Wingdings( [23])?)["']?\s*(,|;|$)/i.exec(names.trim())?.[1];

/** Programs keep such a character at its own number, or at that plus F000. */
export function inFont(text: string, font: string | undefined): string {
  if (!font) return text;
  return text.replace(/[!-\xff\uf021-\uf0ff]/g, (letter) => {
    const drawn = codePoint(font, letter.charCodeAt(0) & 0xff)?.string ?? letter;
    return TICKED.test(drawn) || EMPTY.test(drawn) ? tick(TICKED.test(drawn)) : drawn;
  });
}

/** Where the font is not known: the boxes and ticks of Wingdings, which no other font is likely to mean. */
export const withTicks = (text: string): string =>
  text.replace(/[\uf06f\uf0a8\uf0fb-\uf0fe]/g, (symbol) => inFont(symbol, "Wingdings"));
