import { createWriteStream, renameSync, rmSync, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { asJson, plain } from "../terminal/style.ts";
import { withCouncil } from "./by-id.ts";

/** Written aside first, so that a download that breaks off leaves no file, and spoils no earlier one. */
async function save(bytes: AsyncIterable<Uint8Array>, file: string): Promise<void> {
  // A device or a pipe is written to, and never replaced.
  const direct = statSync(file, { throwIfNoEntry: false })?.isFile() === false;
  const aside = direct ? file : `${file}.${process.pid}.partial`;
  try {
    await pipeline(bytes, createWriteStream(aside, { flush: !direct }));
    if (!direct) renameSync(aside, file);
  } catch (error) {
    if (!direct) rmSync(aside, { force: true });
    if (!(error instanceof TypeError)) throw fileFailure(`write ${file}`, error);
    throw new Failure(
      "The service broke off the bundle. Run `council verify --store` on its machine.",
    );
  }
}

export function exportBundle(
  prefix: string,
  { output, json }: { output?: string; json?: boolean },
): Promise<void> {
  if (output === "-" && process.stdout.isTTY)
    throw new Failure("A bundle is binary. Redirect it, or name a file.");
  return withCouncil(prefix, async ({ id, bundle }) => {
    const { head, bytes } = await bundle();
    if (output === "-") return pipeline(bytes, process.stdout, { end: false });
    const file = output ?? `${encodeURIComponent(id)}.car`;
    await save(bytes, file);
    console.log(
      json ? asJson({ file, manifest_id: head }) : plain(`Wrote ${file}, whose head is ${head}`),
    );
  });
}
