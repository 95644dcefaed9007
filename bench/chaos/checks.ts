// What must hold after the run, judged by the ledger and by what the model's side saw.
import type { ManifestView } from "../../core/contract/responses.ts";
import { passed } from "../../core/record/budget.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Kept } from "../../ledger/log/audit.ts";
import { recordOf } from "../../ledger/export.ts";
import { verifyStore } from "../../ledger/verify/store.ts";
import { verify } from "../../ledger/verify/verify.ts";
import { peopleFaults, type Acts } from "./people.ts";

/** One life of one worker. */
export interface Life {
  killedAt: number | null;
}

export interface Received {
  /** The number in its council's question. */
  council: number;
  digest: string;
  from: Life;
  answeredAt: number;
  tokens: number;
  micros: number;
}

export interface Run {
  /** By the number in each one's question. */
  heads: ManifestView[];
  received: Received[];
  /** When the database was away. */
  outages: [from: number, to: number][];
  /** The manifest of each webhook that came with a good signature. */
  hooked: Set<string>;
  keys: string[];
  /** By the same numbers. */
  acts: Acts[];
  /** A checkpoint from the middle of the run. */
  kept: Kept;
}

/** How long a busy worker may take to store a reply. */
const STORING_MS = 5000;

/** Its worker was killed before it had had the time, with the database there, to store the reply. */
function wasInFlight(
  { from: { killedAt }, answeredAt }: Received,
  outages: Run["outages"],
): boolean {
  let storedBy = answeredAt + STORING_MS;
  for (const [from, to] of outages)
    if (from < storedBy && to > answeredAt) storedBy = to + STORING_MS;
  return killedAt !== null && killedAt < storedBy;
}

export const repeatedIn = (received: Received[]): Received[] =>
  received.filter(
    ({ digest }, at) => received.findLastIndex((other) => other.digest === digest) > at,
  );

async function faultsOf(
  ledger: Ledger,
  head: ManifestView,
  requests: Received[],
  run: Run,
): Promise<string[]> {
  const chain = await ledger.revisions(head.council_id, { from: 1, limit: 10_000 });
  const calls = await ledger.journal.calls(head);
  const [repeated, lost] = [
    repeatedIn(requests),
    calls.filter(({ outcome }) => outcome === "lost"),
  ];
  const rests = chain.filter(
    ({ status, cause }) =>
      status !== "draft" &&
      status !== "in_progress" &&
      cause.type !== "replies_landed" &&
      cause.type !== "commented",
  );
  // An erasure takes calls out of the journal.
  const isErased = chain.at(-1)?.gaps !== undefined;
  const { verdict } = await verify(await recordOf(ledger, head.council_id), { keys: run.keys });
  const checks = {
    "its stored head is not the one that its caller was given":
      chain.at(-1)?.manifest_id !== head.manifest_id,
    "its chain forks": chain.some(
      (one, at) => one.parent_manifest_id !== (chain[at - 1]?.manifest_id ?? null),
    ),
    "it passed a limit": chain.some(({ spend, budget }) => passed(budget, spend).length > 0),
    "it was not charged for all that it sent":
      requests.length > (head.spend.model_calls ?? 0) ||
      requests.reduce((sum, { tokens }) => sum + tokens, 0) > (head.spend.tokens ?? 0),
    "it repeated a request that was not in flight at a kill": repeated.some(
      (one) => !wasInFlight(one, run.outages),
    ),
    "it repeated more requests than it records as lost": !isErased && repeated.length > lost.length,
    "it is not sound, or with an erasure intact": verdict !== (isErased ? "intact" : "sound"),
    "a rest of it had no webhook": rests.some(({ manifest_id }) => !run.hooked.has(manifest_id)),
  };
  return Object.entries(checks).flatMap(([fault, fails]) =>
    fails ? `Council ${head.council_id}: ${fault}.` : [],
  );
}

export async function faultsIn(ledger: Ledger, run: Run): Promise<string[]> {
  const { councils, findings } = await verifyStore(ledger, { keys: run.keys }, run.kept);
  const faults = findings.map(
    ({ council_id, finding, detail }) => `Council ${council_id}: ${finding}: ${detail}`,
  );
  if (councils !== run.heads.length)
    faults.push(`The store has ${councils} councils, for ${run.heads.length} requests.`);
  if (!run.received.every(({ council }) => run.heads[council]))
    faults.push("A request was of no known council.");
  for (const [number, head] of run.heads.entries())
    faults.push(
      ...(await faultsOf(
        ledger.within(head.workspace),
        head,
        run.received.filter(({ council }) => council === number),
        run,
      )),
      ...(await peopleFaults(
        ledger.within(head.workspace),
        head,
        number,
        run.acts[number] as Acts,
      )),
    );
  return faults;
}
