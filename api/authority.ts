// Whether a caller may make a change, judged by what the change does.
import { approversActs, type KeyHolder } from "../core/access.ts";
import { requireUnderCeiling } from "../core/ceiling.ts";
import type { Council } from "../core/council.ts";
import { Refusal } from "../core/refusal.ts";
import type { Reader } from "../ledger/reader.ts";
import { requireRole } from "./access.ts";
import type { Context } from "./context.ts";

const PAGE = 20;

/** A council is the own of all who created it, changed it as a draft, or started it. */
async function isOwn(ledger: Reader, id: string, name: string): Promise<boolean> {
  for (let from = 1; ; from += PAGE) {
    const revisions = await ledger.revisions(id, { from, limit: PAGE });
    for (const { cause, status } of revisions) {
      if (cause.actor === name) return true;
      if (status !== "draft") return false;
    }
    if (revisions.length < PAGE) return false;
  }
}

export type Authorise = (before: Council | null, after: Council) => void;

/** A null id is for a council that the caller is about to create. */
export async function authorityOver(
  { ledger, door, ceiling }: Context,
  caller: KeyHolder,
  id: string | null,
): Promise<Authorise> {
  const isBarred =
    door.settings.forbidSelfApproval &&
    caller.roles.includes("approve") &&
    (id === null || (await isOwn(ledger, id, caller.name)));
  return (before, after) => {
    const [act] = approversActs(before, after);
    if (act) requireRole(caller, ["approve"], act);
    if (act && isBarred) {
      throw new Refusal(
        "forbidden",
        `The council is ${caller.name}'s own, and this service forbids approving one's own. Another approver must ${act}.`,
      );
    }
    requireUnderCeiling(before, after, ceiling);
  };
}
