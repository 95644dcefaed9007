// The log's checkpoint, for an auditor to keep and a witness to be told of.
import { watchKeys } from "../../ledger/keys.ts";
import { checkpointIn, verifierKeyOf } from "../../ledger/log/notes.ts";
import { readSettings } from "../../service/settings.ts";
import { openLedger, prepareFolder, withKeyFile } from "../../service/storage.ts";
import { tell } from "../terminal/style.ts";

export async function checkpoint(flags: {
  key?: boolean;
  entries?: boolean;
  restart?: boolean;
}): Promise<void> {
  const settings = readSettings(process.env);
  prepareFolder(settings.dataDir);
  const keys = withKeyFile(settings.keyFile, watchKeys);
  const ledger = await openLedger(settings, keys);
  const { log } = ledger;
  try {
    const latest = await (flags.restart ? log.restart() : log.checkpoint());
    if (flags.restart)
      tell(
        "The log goes on under a new name, with every entry that it had. Give each witness this key:",
      );
    if (flags.key ?? flags.restart)
      return console.log(
        verifierKeyOf({ name: checkpointIn(latest.note)?.origin ?? "", did: keys().did }),
      );
    const signed = (await log.witnessed()) ?? latest;
    if (signed.size < latest.size)
      tell(
        `This is the latest that a witness has cosigned. It has ${signed.size} of the ${latest.size} entries.`,
      );
    process.stdout.write((await log.attested(signed)).checkpoint);
    let left = flags.entries ? signed.size : 0;
    for await (const entry of log.entries()) {
      if (left-- <= 0) break;
      console.log(entry);
    }
  } finally {
    await ledger.close();
  }
}
