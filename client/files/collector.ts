// From paths to evidence that can be sent, with an account of what was left out.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve, sep } from "node:path";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { MOST_FILE_BYTES, MOST_ITEMS, MOST_PACK_BYTES } from "../../core/evidence/offers.ts";
import { hasSecretName, secretIn } from "../../core/evidence/secrets.ts";
import { hasCode, sendableName } from "../transport.ts";
import type { OfferedItem, Upload } from "../types.ts";
import { Checkouts } from "./checkout.ts";
import { walk } from "./walk.ts";

export interface Source extends Omit<OfferedItem, "file" | "text"> {
  path: string;
  /** What was read from standard input, in which case the path is only its name. */
  bytes?: Buffer;
}

interface Taken {
  item: OfferedItem;
  upload: Upload;
  /** It was only in a folder, so the council can go on without it. */
  isOptional: boolean;
}

export interface Sendable {
  evidence: OfferedItem[];
  files: Upload[];
}

const MOST_NAMED = 8;

export const isInside = (folder: string, path: string): boolean =>
  !/^\.\.([/\\]|$)/.test(relative(folder, path)) && !isAbsolute(relative(folder, path));

/** The record need not say where a person keeps their files. */
const nameOf = (path: string): string =>
  (isInside(".", path) ? relative(".", path) : basename(resolve(path))) || ".";

/** Spares an upload. The service has the last word on what it can read. */
function isBinary(bytes: Buffer): boolean {
  const start = bytes.toString("latin1", 0, 1024);
  return !/%PDF-|^(PK|\xd0\xcf|\xff\xfe|\xfe\xff)/.test(start) && start.includes("\0\0\0");
}

interface Options {
  allowSecrets?: boolean;
  /** Set for a gate, which must not pass without a file that it was told to judge. */
  expect?: string;
}

export class FileCollector {
  readonly #allowSecrets: boolean;
  readonly #isGate: boolean;
  readonly #checkouts = new Checkouts();
  readonly #seen = new Set<string>();
  readonly #leftOut = new Map<string, string[]>();
  #taken: Taken[] = [];
  #size = 0;

  constructor(sources: Source[], { allowSecrets = false, expect }: Options = {}) {
    this.#isGate = expect !== undefined;
    this.#allowSecrets = allowSecrets;
    const isFolder = ({ path, bytes }: Source): boolean => {
      try {
        return !bytes && statSync(path).isDirectory();
      } catch (error) {
        throw fileFailure(`read ${path}`, error);
      }
    };
    // Files first, so that one's own label holds when its folder is named too.
    const folders = sources.filter(isFolder);
    for (const source of sources.filter((one) => !folders.includes(one)))
      this.#take(source, source.bytes ? source.path : nameOf(source.path), false);
    for (const folder of folders) this.#takeFolder(folder);
  }

  #leave(name: string, why: string): void {
    const names = this.#leftOut.get(why) ?? [];
    this.#leftOut.set(why, names);
    names.push(name);
  }

  #takeFolder({ path: given, id: _id, ...labels }: Source): void {
    const folder = realpathSync(given);
    for (const { path, why } of walk(folder)) {
      const name = join(nameOf(given), relative(folder, path));
      if (!why) this.#take({ ...labels, path }, name, true);
      else if (!this.#seen.has(path)) this.#leave(name, why);
    }
  }

  #take({ path, bytes: given, ...labels }: Source, name: string, isOptional: boolean): void {
    const unfit = (why: string): void => {
      if (!isOptional) throw new Failure(`${name} is ${why}.`);
      this.#leave(name, why);
    };
    const withhold = (why: string): void => {
      if (this.#isGate && !isOptional)
        throw new Failure(
          `${name} ${why}, and a gate cannot pass without it. See --allow-secrets.`,
        );
      this.#leave(name, why);
    };
    let [bytes, real] = [given, path];
    try {
      // A pipe, as from <(git diff), has no real path.
      if (!bytes && statSync(path).isFile()) real = realpathSync(path);
      if (this.#seen.size === this.#seen.add(real).size) return;
      if (!this.#allowSecrets && [path, real].some(hasSecretName))
        return withhold("may hold secrets");
      if ((bytes?.length ?? statSync(path).size) > MOST_FILE_BYTES)
        return unfit("over the limit of 25 MB");
      bytes ??= readFileSync(path);
    } catch (error) {
      if (!isOptional) throw fileFailure(`read ${path}`, error);
      return this.#leave(name, "cannot be read");
    }
    if (bytes.length === 0) return unfit("empty");
    if (isOptional && isBinary(bytes)) return this.#leave(name, "not a document");
    const secret = !this.#allowSecrets && secretIn(bytes.toString("latin1"));
    if (secret) return withhold(`seems to hold ${secret}`);

    if (this.#taken.length === MOST_ITEMS || (this.#size += bytes.length) > MOST_PACK_BYTES)
      throw new Failure(`With ${name}, the evidence is over the limit of 1,000 files or 100 MB.`);
    const file = sendableName(name.replaceAll(sep, "/").slice(-500));
    const upload = { name: file, content: new Blob([bytes as Uint8Array<ArrayBuffer>]) };
    const git = isAbsolute(real) ? this.#checkouts.of(real, !isOptional) : undefined;
    this.#taken.push({ item: { ...(git && { git }), ...labels, file }, upload, isOptional });
  }

  get isEmpty(): boolean {
    return this.#taken.length === 0;
  }

  /** A line for each reason, of those since it was last asked. */
  takeOmissions(): string[] {
    const lines = [...this.#leftOut].map(([why, names]) => {
      const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
      return `Left out (${why}): ${names.slice(0, MOST_NAMED).join(", ")}${more}`;
    });
    this.#leftOut.clear();
    return lines;
  }

  /**
   * Sends it all, and then again without each file from a folder that the service cannot read.
   * Each try has a key of its own, so that a repeat of the whole finds the one that was taken.
   */
  async send<T>(key: string, send: (what: Sendable, key: string) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      const taken = this.#taken;
      try {
        const what = {
          evidence: taken.map(({ item }) => item),
          files: taken.map(({ upload }) => upload),
        };
        return await send(what, tries === 1 ? key : `${key}/${tries}`);
      } catch (error) {
        const unreadable = hasCode(error, "invalid") ? (error.problem.unreadable ?? []) : [];
        const refused = unreadable.flatMap(({ file, reason }) => {
          const one = taken[file];
          return one?.isOptional ? { one, why: reason.split(". ", 1).join() } : [];
        });
        if (refused.length === 0) throw error;
        for (const { one, why } of refused) this.#leave(one.upload.name, why);
        this.#taken = taken.filter((other) => !refused.some(({ one }) => one === other));
        if (this.isEmpty)
          throw new Failure(["None of the files can be read.", ...this.takeOmissions()].join("\n"));
      }
    }
  }
}
