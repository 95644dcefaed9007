// Whether a caller may make a change, judged by what the change does.
import { Refusal } from "../../core/base/refusal.ts";
import { approversActs, loosens, requireWithinRules } from "../../core/commands/authority.ts";
import type { Caller } from "../../core/contract/roles.ts";
import type { Pack } from "../../core/evidence/pack.ts";
import type { Council, Manifest } from "../../core/record/council.ts";
import { personOf } from "../../core/record/people.ts";
import { readChain } from "../../ledger/manifests.ts";
import type { Reader } from "../../ledger/reader.ts";
import type { Context } from "../context.ts";
import { keyOfMember, requireRole } from "./guard.ts";

/** It made or started the council, or changed what the panel is asked. */
const isAuthoring = ({ cause, reworded_in }: Manifest, parent: Manifest | undefined): boolean =>
  ["created", "edited", "started", "evidence_changed"].includes(cause.type) ||
  reworded_in !== parent?.reworded_in;

async function isOwn(ledger: Reader, id: string, caller: Caller): Promise<boolean> {
  const { manifest_id, gaps } = await ledger.head(id);
  const chain = await readChain(ledger.blocks.without(gaps), manifest_id);
  return chain.some(
    (one, at) => personOf(one.cause) === keyOfMember(caller) && isAuthoring(one, chain[at - 1]),
  );
}

/** Whether the rule against approving one's own council applies to the caller. */
const isForbidden = ({ authenticator }: Context, { roles }: Caller): boolean =>
  authenticator.settings.forbidSelfApproval && roles.includes("approve");

export async function mayApprove(context: Context, caller: Caller, id: string): Promise<boolean> {
  const { ledger } = context;
  if (!caller.roles.includes("approve")) return false;
  const hasEndorsed = (await ledger.head(id)).approvals.some(
    ({ status, endorsed }) =>
      status === "pending" && endorsed?.some((act) => personOf(act) === keyOfMember(caller)),
  );
  return !hasEndorsed && !(isForbidden(context, caller) && (await isOwn(ledger, id, caller)));
}

export type Authorise = (before: Council | null, after: Council, pack: Pack) => void;

/** A null id is for a council that the caller is about to create. */
export async function authorityOver(
  context: Context,
  caller: Caller,
  id: string | null,
): Promise<Authorise> {
  const { ledger, rules } = context;
  const forbids = isForbidden(context, caller);
  const isBarred = forbids && (id === null || (await isOwn(ledger, id, caller)));
  return (before, after, pack) => {
    const [act] = approversActs(before, after);
    if (act) requireRole(caller, ["approve"], act);
    if (act && (isBarred || (forbids && after.reworded_in !== before?.reworded_in))) {
      throw new Refusal(
        "forbidden",
        `The council is ${caller.name}'s own, and this service forbids approving one's own. Another approver must ${act}.`,
      );
    }
    requireWithinRules(before, after, pack, rules);
  };
}

export function requireFitHeir(caller: Caller, council: Council, earlier: Council | null): void {
  if (loosens(council, earlier))
    requireRole(
      caller,
      ["approve"],
      "supersede a decision without its template or its approvals, which reopening it keeps",
    );
}
