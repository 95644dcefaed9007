// Words with the looks that change their meaning, and the one way in which every format writes those.
import { clip, oneLine } from "../core/base/text.ts";
import { HIDDEN, RAISED, STRUCK } from "../core/evidence/legend.ts";
import { inFont } from "./symbols.ts";

export interface Look {
  hidden?: boolean;
  link?: string;
  struck?: boolean;
  raised?: boolean;
  /** Only a symbol font. */
  font?: string;
  isWhite?: boolean;
  /** Something other than the white page may be behind it. */
  hasBackdrop?: boolean;
}

export const isUnseen = (look: Look): boolean =>
  !!look.hidden || (!!look.isWhite && !look.hasBackdrop);

export interface Run extends Look {
  text: string;
}

/** Raised by habit, as in 1st. */
const PLAIN_WHEN_RAISED = /^(st|nd|rd|th|er|re|ème|[®™°ºª*†‡]+)$/;

/** More than this is only set a little high. */
const LONGEST_RAISED = 20;

const NO_ADDRESS = /^\s*(#|javascript:|data:|cid:|$)/i;

const LONGEST_ADDRESS = 300;

function linked(words: string, { link = "" }: Look): string {
  const isShown = words.includes(link.replace(/^(https?:\/\/|mailto:|tel:)|\/$/g, ""));
  return isShown || NO_ADDRESS.test(link)
    ? words
    : `${words} (${clip(link.trim(), LONGEST_ADDRESS)})`;
}

function raised(words: string): string {
  if (PLAIN_WHEN_RAISED.test(words) || words.length > LONGEST_RAISED) return words;
  return RAISED + (/\s/.test(words) ? `(${words})` : words);
}

export const hidden = (words: string): string => words && `${HIDDEN}${words}]`;

/** Outermost first. */
const MARKS: [keyof Look, (words: string, look: Look) => string][] = [
  ["hidden", hidden],
  ["link", linked],
  ["struck", (words) => STRUCK + words + STRUCK],
  ["raised", raised],
];

/** A mark is closed within this many characters, so that no passage begins deep inside one. */
const STRETCH = /\S(?:.{0,238}\S(?!\S)|\S*)/g;

export const marked = (runs: Run[]): string =>
  markedFrom(
    runs.map((run) => (run.isWhite ? { ...run, hidden: isUnseen(run) } : run)),
    0,
  );

/** Neighbours that look alike share a mark, and white space stays outside it. */
function markedFrom(runs: Run[], depth: number): string {
  const [name, mark] = MARKS[depth] ?? [];
  if (!name || !mark) return runs.map(({ text, font }) => inFont(text, font)).join("");
  const groups: Run[][] = [];
  for (const run of runs) {
    const last = groups.at(-1);
    if (last && (!run.text.trim() || (last[0]?.[name] || null) === (run[name] || null)))
      last.push(run);
    else groups.push([run]);
  }
  const written = groups.map((group) => {
    const [look, words] = [group[0], markedFrom(group, depth + 1)];
    if (!look?.[name]) return words;
    return words.replace(name === "link" ? /\S(.*\S)?/s : STRETCH, (some) => mark(some, look));
  });
  return written.join("");
}

export const picture = (description = ""): string =>
  description.trim() && ` [Picture: ${oneLine(description)}] `;

export const comment = (words: string): string => ` [Comment: ${oneLine(words)}] `;
