// Recovering, purging, backing up and restoring.
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { Workflows } from "../../api/workflows.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { plural } from "../../core/base/text.ts";
import { declareLost } from "../../ledger/due.ts";
import { purgeCouncil, purgeOrphans } from "../../ledger/purge.ts";
import { copyStore } from "../../ledger/sql/copy.ts";
import { shownAddress, type Engine } from "../../ledger/sql/engine.ts";
import { MIGRATIONS } from "../../ledger/sql/migrations.ts";
import { openStore, run, versionOf } from "../../ledger/sql/store.ts";
import { logFor } from "../../service/observe/log.ts";
import { readSettings, type Settings } from "../../service/settings.ts";
import { cannotOpen } from "../../service/storage.ts";
import { lazyClient, runningEmbedded } from "../../service/temporal.ts";
import { withStore } from "../store.ts";
import { confirm } from "../terminal/confirm.ts";

interface Options {
  json?: boolean;
}

const say = ({ json }: Options, result: object, words: string): void =>
  console.log(json ? JSON.stringify(result) : words);

/** Gives false if there is no server to reach, since the embedded one runs only with the service. */
async function withWorkflows(
  settings: Settings,
  use: (workflows: Workflows) => Promise<unknown>,
): Promise<boolean> {
  const address = settings.temporal.address ?? (await runningEmbedded(settings.dataDir));
  if (!address) return false;
  const client = lazyClient(address, settings.temporal);
  try {
    await use(new Workflows(client, settings.temporal.taskQueue, logFor(settings)));
    return true;
  } catch {
    throw new Failure(
      `Temporal at ${address} does not answer, or has no namespace "${settings.temporal.namespace}". \`council doctor\` says which.`,
    );
  } finally {
    await client.connection.close();
  }
}

export async function recover(options: Options): Promise<void> {
  const settings = readSettings(process.env);
  const ids = await withStore(settings, ({ engine }) => declareLost(engine, Date.now()));
  const restarted = await withWorkflows(settings, async (workflows) => {
    await workflows.requireUp();
    await pLimit(10).map(ids, (id) => workflows.restart(id));
  });
  const councils = plural(ids.length, "unfinished council");
  say(
    options,
    { councils: ids.length, restarted },
    restarted
      ? `Restarted ${councils} from the ledger.`
      : `The service is not running. Its next start takes up ${councils}.`,
  );
}

export async function purge(
  id: string | undefined,
  options: Options & { yes?: boolean; orphans?: boolean },
): Promise<void> {
  const settings = readSettings(process.env);
  if (!id === !options.orphans) throw new Failure("Give a council's id, or --orphans.");
  if (!id) {
    const blocks = await withStore(settings, ({ engine }) => purgeOrphans(engine));
    return say(options, { blocks }, `Deleted ${plural(blocks, "block")} that no council uses.`);
  }
  if (!options.yes)
    await confirm("A purge", "Delete this council, with its evidence and its record, for good?");
  const blocks = await withStore(settings, ({ engine }) => purgeCouncil(engine, id));
  say(
    options,
    { council_id: id, blocks },
    `Purged ${id}, and the ${plural(blocks, "block")} that only it used.`,
  );
  if (!(await withWorkflows(settings, (workflows) => workflows.end(id)).catch(() => false)))
    console.error(
      "Temporal was not reached. If the council had a workflow, that stays there, idle. It holds only ids.",
    );
}

/** The copy has its source's version, so that the release which made the store can restore it. */
async function withCopyOf<T>(
  source: Engine,
  file: string,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = await openStore(file, {
    migrations: MIGRATIONS.slice(0, await versionOf(source)),
  });
  return use(engine).finally(() => engine.db.destroy());
}

function removeStore(file: string): void {
  for (const ending of ["", "-wal", "-shm"]) rmSync(file + ending, { force: true });
}

export async function backup(file: string, options: Options): Promise<void> {
  const settings = readSettings(process.env);
  if (existsSync(file)) throw new Failure(`${file} is already there. Name a new file.`);
  // Written aside, so that a backup which broke off never passes for a whole one.
  const aside = `${file}.partial-${randomUUID()}`;
  try {
    writeFileSync(aside, "", { mode: 0o600 });
    const councils = await withStore(settings, ({ engine }) =>
      withCopyOf(engine, aside, async (copy) => {
        const count = await copyStore(engine, copy);
        await run(copy.db, copy.scrub);
        return count;
      }),
    );
    renameSync(aside, file);
    say(
      options,
      { file, councils },
      `Copied ${plural(councils, "council")} to ${file}. Keep ${settings.keyFile} too, apart from it.`,
    );
  } catch (error) {
    throw fileFailure(`write ${file}`, error);
  } finally {
    removeStore(aside);
  }
}

export async function restore(file: string, options: Options): Promise<void> {
  const settings = readSettings(process.env);
  // Opening a store may migrate it, and a backup must stay as it is.
  const aside = join(tmpdir(), `council-restore-${randomUUID()}.db`);
  try {
    copyFileSync(file, aside);
    if (existsSync(`${file}-wal`)) copyFileSync(`${file}-wal`, `${aside}-wal`);
    const source = await openStore(aside, { create: false, upgrade: true }).catch(
      (error: unknown) => Promise.reject(new Failure(cannotOpen(file, error))),
    );
    const councils = await withStore(
      settings,
      async ({ engine }) => {
        const count = await copyStore(source, engine);
        await declareLost(engine, Date.now());
        return count;
      },
      { mayCreate: true },
    ).finally(() => source.db.destroy());
    say(
      options,
      { councils },
      `Restored ${plural(councils, "council")} to ${shownAddress(settings.database)}. Revoke again any API key that was revoked after the backup, and check the councils with: council verify --store`,
    );
  } catch (error) {
    throw fileFailure(`restore ${file}`, error);
  } finally {
    removeStore(aside);
  }
}
