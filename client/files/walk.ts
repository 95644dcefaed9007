// The files in a folder, as git would see them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { textOf } from "../../core/base/decode.ts";
import { topOf } from "./checkout.ts";

/** The rules of one ignore file, and the folder that they are relative to. */
interface Rules {
  base: string;
  rules: Ignore;
}

function rulesIn(base: string, name = ".gitignore"): Rules[] {
  try {
    const text = textOf(readFileSync(join(base, name)));
    return [
      {
        base,
        rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text.split(/\r\n?|\n/)),
      },
    ];
  } catch {
    return [];
  }
}

const within = (base: string, path: string): string => relative(base, path).replaceAll(sep, "/");

/** The rules inside a folder. Whatever was said of the folder itself, what it holds is judged afresh. */
function entering(above: Rules[], folder: string): Rules[] {
  for (const { base, rules } of above) {
    const name = within(base, folder);
    if (name && rules.ignores(`${name}/`)) rules.add(`!/${name.replace(/[*?[\\]/g, "\\$&")}/`);
  }
  return [...above, ...rulesIn(folder)];
}

/** From the top of its repository down; or with none, from the working directory. */
function rulesAbove(folder: string): Rules[] {
  const line = [folder];
  for (let at = folder; dirname(at) !== at; at = dirname(at)) line.unshift(dirname(at));
  const top = line.indexOf(topOf(folder) ?? process.cwd());
  if (top < 0) return [];
  return line.slice(top, -1).reduce(entering, rulesIn(line[top] ?? folder, ".git/info/exclude"));
}

function isIgnored(layers: Rules[], path: string, isFolder: boolean): boolean {
  const said = layers.map(({ base, rules }) =>
    rules.test(within(base, path) + (isFolder ? "/" : "")),
  );
  return said.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

export interface Found {
  path: string;
  /** Set if it is passed over. */
  why?: string;
}

function* entriesOf(folder: string, above: Rules[]): Generator<Found> {
  const layers = entering(above, folder);
  let entries;
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return yield { path: folder, why: "cannot be read" };
  }
  for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (/^\.(git|gitignore|gitkeep|hg|svn|DS_Store)$/.test(entry.name)) continue;
    if (isIgnored(layers, path, entry.isDirectory())) yield { path, why: "ignored by git" };
    else if (entry.name === "node_modules") yield { path, why: "installed packages" };
    else if (entry.isDirectory()) yield* entriesOf(path, layers);
    else if (entry.isFile()) yield { path };
    else yield { path, why: entry.isSymbolicLink() ? "a link" : "not a file" };
  }
}

/** In the same order on every machine, so that the same folder gives the same pack. */
export const walk = (folder: string): Generator<Found> => entriesOf(folder, rulesAbove(folder));
