// How far each witness and timestamp authority is behind the log.
import type { Party } from "../../activities/witnesses.ts";
import { duration } from "../../client/shown/words.ts";
import { labelOf } from "../../core/base/text.ts";
import { isRecent } from "../../ledger/sql/migrations.ts";
import type { Settings } from "../../service/settings.ts";
import { withStore } from "../store.ts";
import type { Finding } from "./finding.ts";

const NOT_YET: Finding = {
  state: "note",
  detail: "It has seen no checkpoint yet.",
  mend: "A running service takes it one.",
};

export const checkParty = (settings: Settings, { name }: Party): Promise<Finding> =>
  withStore(settings, async ({ engine, log }): Promise<Finding> => {
    if (!isRecent(engine)) return NOT_YET;
    const [{ ms, failure }, seen] = [await log.lagOf(name, Date.now()), await log.seenBy(name)];
    const detail =
      ms > 0
        ? `It is ${duration(ms / 1000)} behind.`
        : `It has seen the latest checkpoint, of ${seen} entries.`;
    if (failure)
      return { state: "fault", detail, mend: `The last try failed: ${labelOf(failure)}` };
    if (seen === null) return NOT_YET;
    return ms > 5 * settings.log.everyMs
      ? { state: "note", detail, mend: "Check that a worker is running." }
      : { state: "ok", detail };
  }).catch(() => NOT_YET);
