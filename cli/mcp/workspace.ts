// The one folder whose files an agent may send. Its own limits on reading files do not reach this process.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { parse, resolve } from "node:path";
import type { Host } from "../../api/mcp/host.ts";
import { FileCollector, isInside } from "../../client/files/collector.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";

function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    throw fileFailure(`read ${path}`, error);
  }
}

/** A client may start its servers in the root, the home folder or the system's, and all of a person's files are then under it. */
export function requireWorkspace(folder: string): string {
  const [real, system] = [realPathOf(folder), process.env.SystemRoot];
  const homes = [resolve(homedir()), ...(existsSync(homedir()) ? [realPathOf(homedir())] : [])];
  if (
    real === parse(real).root ||
    homes.some((home) => isInside(real, home)) ||
    (system && isInside(system, real))
  )
    throw new Failure(
      `${real} is no project's folder, so no file is read from it. Start the server as: council mcp --root FOLDER`,
    );
  return real;
}

export const readFiles: Host["readFiles"] = (sources) => {
  for (const { path } of sources) {
    const root = requireWorkspace(".");
    if (!isInside(root, realPathOf(path)))
      throw new Failure(`${path} is outside ${root}. Pass its text as evidence.`);
  }
  const collector = new FileCollector(sources);
  if (sources.length > 0 && collector.isEmpty)
    throw new Failure(["None of the files can be sent.", ...collector.takeOmissions()].join("\n"));
  return collector;
};
