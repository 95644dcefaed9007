// --expect, which makes a council a gate.
import type { CouncilClient } from "../../client/client.ts";
import { isSame } from "../../client/shown/words.ts";
import { Failure } from "../../core/base/failure.ts";

/** A gate that no ruling could pass is refused before it costs anything. */
export async function requireReachable(
  client: CouncilClient,
  expected: string | undefined,
  { protocol = "evidence", options = [] }: { protocol?: string; options?: unknown },
): Promise<void> {
  if (expected === undefined) return;
  const known = (await client.protocols()).protocols.find(({ name }) => name === protocol);
  // The service has a better word for an unknown protocol.
  if (!known) return;
  const possible = known.outcomes ?? [options].flat().map(String);
  if (possible.some((option) => isSame(option, expected))) return;
  throw new Failure(
    possible.length > 0
      ? `--expect must be one of: ${possible.map((option) => JSON.stringify(option)).join(", ")}.`
      : "--expect needs the options that it is one of. Give each with --option, or use --protocol vote.",
  );
}
