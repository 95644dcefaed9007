// A council's record as it leaves the store: with its proofs from the log, and a statement of anything that is withheld.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { Refusal } from "../core/base/refusal.ts";
import { FORMATS } from "../core/engine/versions.ts";
import { withheldBlock, type LeftOut } from "../core/record/annex.ts";
import { proofBlock, type Proof } from "../core/record/blocks.ts";
import type { Act } from "../core/record/council.ts";
import { signedFields } from "./annex.ts";
import { Batch } from "./blocks.ts";
import { withRoot, type Rooted } from "./bundle.ts";
import { formatNamedIn } from "./formats.ts";
import type { Ledger } from "./ledger.ts";
import { checkpointIn } from "./log/notes.ts";

export interface Exporting {
  /** For this head, and no other. */
  withheld?: LeftOut & Act & { head: string };
  /** Has even a council of an earlier format carry a proof that nobody outside has seen. */
  proof?: boolean;
}

const isAttested = ({ checkpoint, timestamps }: Proof): boolean =>
  timestamps.length + (checkpointIn(checkpoint)?.signatures.length ?? 0) > 1;

export async function recordOf(
  ledger: Ledger,
  id: string,
  { withheld, proof }: Exporting = {},
): Promise<Rooted & { head: string }> {
  const [root, batch] = [await ledger.root(id), new Batch()];
  if (withheld && withheld.head !== root.head)
    throw new Refusal("stale", "The council has moved on meanwhile. Ask again.");
  const statement = withheld && {
    format: "council-withheld/1" as const,
    council_id: id,
    ...withheld,
  };
  const statements = statement
    ? [batch.node(withheldBlock, signedFields(statement, ledger.signer()))]
    : [];
  const proved = [root.receipts, root.annex].flatMap((cids) => cids.slice(-1));
  const all = (await Promise.all(proved.map((cid) => ledger.log.proofsOf(id, cid)))).flat();
  // Its own release's verifier can read the bundle of an earlier format, for as long as that has nothing newer in it.
  const isNewest =
    (await formatNamedIn(ledger.blocks.unchecked, root.head)) === FORMATS.at(-1)?.name;
  const carries = isNewest || proof || statement || root.annex.length > 0 || all.some(isAttested);
  const proofs = carries ? all.map((one) => batch.node(proofBlock, one)) : [];
  // SQLite answers at once, so without a pause for each block a large council would hold up every request.
  return withRoot(
    (cid) => yieldToEventLoop(cid).then(ledger.blocks.unchecked),
    { ...root, withheld: statements, proofs },
    batch,
  );
}
