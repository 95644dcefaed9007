// A folder of numbered decision records. A file is ours to write again only while it is as we left it.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileFailure } from "../../core/base/failure.ts";
import { digestOf } from "../../core/base/text.ts";

export interface FolderFile {
  name: string;
  text: string;
  /** The council whose record it is, or "index". Null for a file that someone else wrote. */
  of: string | null;
  isEdited: boolean;
}

const MARK =
  /^<!-- Written by `council adr` for ([\w-]+), and refreshed until it is edited\. (\w+) -->$/m;

/** An editor or git may change the ends of lines, which is no edit. */
const sealOf = (text: string): string =>
  digestOf(text.replace(/[ \t]+$/gm, "").trim()).slice(0, 16);

function read(folder: string, name: string): FolderFile {
  const text = new TextDecoder().decode(readFileSync(join(folder, name))).replaceAll("\r\n", "\n");
  // The last, since evidence that is quoted above it may hold another record's.
  const mark = [...text.matchAll(new RegExp(MARK, "gm"))].at(-1);
  if (!mark) return { name, text, of: null, isEdited: false };
  const rest = text.slice(0, mark.index) + text.slice(mark.index + mark[0].length);
  return { name, text, of: mark[1] ?? null, isEdited: sealOf(rest) !== mark[2] };
}

/** Null for a name with none. A year or a date is none. */
export function numberOf(name: string): number | null {
  const digits = /^(?:adr[-_]?)?(?!(?:19|20)\d\d\D)(\d{1,5})[-_. ]/i.exec(name)?.[1];
  return digits === undefined ? null : Number(digits);
}

export class AdrFolder {
  readonly #path: string;
  readonly files: FolderFile[];

  constructor(path: string) {
    this.#path = path;
    try {
      this.files = (existsSync(path) ? readdirSync(path, { withFileTypes: true }) : [])
        .map((entry) =>
          entry.isFile() && /\.(md|markdown|adoc|rst|txt)$/i.test(entry.name)
            ? read(path, entry.name)
            : { name: entry.name, text: "", of: null, isEdited: false },
        )
        .toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    } catch (error) {
      throw fileFailure(`read ${path}`, error);
    }
  }

  /** Some file systems do not tell the cases apart. */
  find(name: string): FolderFile | undefined {
    return this.files.find((file) => file.name.toLowerCase() === name.toLowerCase());
  }

  write(name: string, of: string, body: string): "Wrote" | "Refreshed" | "Edited" | "Current" {
    const held = this.find(name);
    const seal = sealOf(body);
    if (held?.text.includes(` ${seal} -->`)) return "Current";
    if (held && (held.isEdited || held.of === null)) return "Edited";
    const text = `${body}\n<!-- Written by \`council adr\` for ${of}, and refreshed until it is edited. ${seal} -->\n`;
    try {
      mkdirSync(this.#path, { recursive: true });
      writeFileSync(join(this.#path, name), text, { flag: held ? "w" : "wx" });
    } catch (error) {
      throw fileFailure(`write ${join(this.#path, name)}`, error);
    }
    if (held) held.text = text;
    else this.files.push({ name, text, of, isEdited: false });
    return held ? "Refreshed" : "Wrote";
  }
}
