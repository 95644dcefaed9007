import { createWriteStream, renameSync, rmSync, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { planInWords } from "../../client/shown/withholding.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { withConnection } from "../connection.ts";
import { asJson, plain, tell } from "../terminal/style.ts";
import { bundledIn, withCouncil, type Bundled } from "./by-id.ts";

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

interface Flags {
  output?: string;
  json?: boolean;
  withhold?: string[];
  reason?: string;
  allWritten?: boolean;
  proof?: boolean;
}

async function write(id: string, { head, bytes }: Bundled, { output, json }: Flags): Promise<void> {
  if (output === "-") return pipeline(bytes, process.stdout, { end: false });
  const file = output ?? `${encodeURIComponent(id)}.car`;
  await save(bytes, file);
  console.log(
    json ? asJson({ file, manifest_id: head }) : plain(`Wrote ${file}, whose head is ${head}`),
  );
}

export function exportBundle(prefix: string, flags: Flags): Promise<void> {
  const { output, withhold, reason, allWritten: all_written, proof } = flags;
  if (output === "-" && process.stdout.isTTY)
    throw new Failure("A bundle is binary. Redirect it, or name a file.");
  if (!withhold !== !reason || (all_written && !withhold))
    throw new Failure(
      "To withhold, give both --withhold and --reason, since the bundle says what is left out and why.",
    );
  if (!withhold && !proof)
    return withCouncil(prefix, async ({ id, bundle }) => write(id, await bundle(), flags));
  // These are signed, which takes a service.
  return withConnection("records", (connection) =>
    connection.use(async (client) => {
      const id = await client.resolve(prefix);
      const plan = withhold && (await client.withholding(id, { withhold, all_written }));
      for (const line of plan ? planInWords(plan, !!all_written) : []) tell(line);
      if (plan && !all_written) tell("--all-written does that.");
      await write(
        id,
        bundledIn(await client.bundle(id, { withhold, reason, all_written, proof })),
        flags,
      );
    }),
  );
}
