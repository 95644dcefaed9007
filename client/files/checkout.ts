// The commit that a file was gathered from.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "../../core/evidence/pack.ts";

/** Null if git is not installed, or fails. It takes no lock and starts no file monitor, but `status` may run a filter that git's config names. */
function git(folder: string, ...words: string[]): string | null {
  const { status, stdout } = spawnSync(
    "git",
    ["--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, ...words],
    { encoding: "utf8", maxBuffer: 1e8 },
  );
  return status === 0 ? stdout.trim() : null;
}

/** The top of the repository that a folder is in. */
export function topOf(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? null : topOf(dirname(folder));
}

export class Checkouts {
  readonly #known = new Map<string, Checkout | undefined>();

  /** `mayBeIgnored` is for a file that was named, and not found by a walk. One that git ignores is of no commit. */
  of(path: string, mayBeIgnored: boolean): Checkout | undefined {
    const top = topOf(dirname(path));
    if (!top || (mayBeIgnored && git(top, "check-ignore", "--", path))) return undefined;
    if (!this.#known.has(top)) {
      const commit = git(top, "rev-parse", "--verify", "HEAD");
      const changes = commit && git(top, "status", "--porcelain", "--untracked-files=normal");
      this.#known.set(top, commit && changes !== null ? { commit, clean: !changes } : undefined);
    }
    return this.#known.get(top);
  }
}
