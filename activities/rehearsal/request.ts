// What the stand-in takes from a request.
import { clipBytes, oneLine } from "../../core/base/text.ts";

const OPTIONS =
  /<material title="(?:Brief|The options[^"]*)">\n(?:(?!<\/material>).)*?^Options:\n- (.*?)\n(?:<\/material>|(?:Success criteria|Constraints|Authority boundary|Required output|The caller was asked):)/gms;

const matches = (prompt: string, pattern: RegExp): string[] =>
  [...prompt.matchAll(pattern)].map((match) => match[1] ?? "");

export const optionsIn = (prompt: string): string[] =>
  matches(prompt, OPTIONS).at(-1)?.split("\n- ") ?? [];

export const questionIn = (prompt: string): string =>
  clipBytes(
    /<material title="Brief">\nQuestion:\s*(.*)/.exec(prompt)?.[1] ?? "What is to be done?",
    400,
  );

export const passageIdsIn = (prompt: string): string[] => matches(prompt, /^\[([\w-]+\.\d+)\] /gm);

/** The text of each passage that is shown for a citation. */
export function textOf(prompt: string, citation: string): string {
  if (citation === "brief")
    return /<material title="brief">\n(.*?)\n<\/material>/s.exec(prompt)?.[1] ?? "";
  const ids = citation.includes(".")
    ? [citation]
    : passageIdsIn(prompt).filter((id) => id.startsWith(`${citation}.`));
  return ids
    .map((id) => {
      const start = prompt.indexOf(`\n[${id}] `);
      return start < 0
        ? ""
        : prompt.slice(start + id.length + 4, prompt.indexOf(` [/${id}]`, start));
    })
    .join("\n\n");
}

export const sentencesOf = (text: string): string[] =>
  text
    .split(/(?<=[.!?]["”)]?)\s+(?=\P{Ll})|(?<=[。！？])|\n\s*\n|\n(?=\s*[-*|#])|\n(?<=^#.*\n)/mu)
    .map(oneLine)
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence));

/** Its own seat, or the controller's. */
export function seatIn(prompt: string): { name: string; lens: string } {
  const [, name = "the controller", lens = "the brief as a whole"] =
    /title="Your seat">\nExpertise: (.*)\nLens: (.*)/.exec(prompt) ?? [];
  return { name, lens };
}

/** The claims that a checker is given, in order. One alone cites all that is shown. */
export function claimsIn(prompt: string): { claim: string; passage: string }[] {
  const [, alone] = /<material title="Claim">\n(.*)/.exec(prompt) ?? [];
  const shown = (): string =>
    [...passageIdsIn(prompt), "brief"].map((id) => textOf(prompt, id)).join("\n\n");
  if (alone !== undefined) return [{ claim: alone, passage: shown() }];
  return [...prompt.matchAll(/<material title="Claim \d+">\n(.*) \((.*)\)$/gm)].map(
    ([, claim = "", citation = ""]) => ({ claim, passage: textOf(prompt, citation) }),
  );
}
