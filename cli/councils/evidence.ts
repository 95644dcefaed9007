import type { CouncilClient } from "../../client/client.ts";
import type { Manifest, OfferedItem } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { withConnection } from "../connection.ts";
import { citedInWords, packInWords } from "../record/items.ts";
import { isBundle } from "../record/target.ts";
import { tell } from "../terminal/style.ts";
import { actOn, printStanding, type NoteFlags } from "./acts.ts";
import type { EvidenceFlags } from "./flags.ts";
import { gapsOf, gather, tellLeftOut } from "./sources.ts";

interface Flags extends EvidenceFlags, NoteFlags {
  remove?: string[];
  replace?: boolean;
  show?: string;
  revision?: number;
}

async function keptItems(
  client: CouncilClient,
  id: string,
  remove: string[],
): Promise<OfferedItem[]> {
  const { evidence: items } = await client.evidence(id, { file_text: false });
  const unknown = remove.filter((one) => !items.some((item) => item.id === one));
  if (unknown.length > 0) throw new Failure(`The council has no item ${unknown.join(", ")}.`);
  return items.filter((item) => !remove.includes(item.id));
}

export async function evidence(prefix: string, paths: string[], flags: Flags): Promise<void> {
  const { remove, replace, show, revision, json, note } = flags;
  const collector = await gather({ ...flags, evidence: [...paths, ...(flags.evidence ?? [])] });
  const gaps = gapsOf(flags);
  const changes = !collector.isEmpty || gaps.length > 0 || remove !== undefined;
  if (collector.isEmpty && (flags.label ?? flags.asOf ?? flags.encoding ?? replace))
    throw new Failure(
      "--label, --as-of, --encoding and --replace go with a file. To relabel one, give it again with --replace.",
    );
  if (replace && remove)
    throw new Failure("--replace cannot go with --remove. Give them one after the other.");
  if (changes && (show ?? revision))
    throw new Failure("--show and --revision only read, so they cannot go with a change.");
  if (changes && isBundle(prefix))
    throw new Failure("A bundle cannot be changed. Give the council's id.");
  if (isBundle(prefix)) return (await import("../record/reading.ts")).evidence(prefix, flags);

  async function change(client: CouncilClient, head: Manifest, key: string): Promise<Manifest> {
    const id = head.council_id;
    const kept = remove && (await keptItems(client, id, remove));
    const changed = await collector.send(key, ({ evidence: added, files }, idempotencyKey) => {
      const request = { evidence: [...(kept ?? []), ...gaps, ...added], note };
      return kept
        ? client.replaceEvidence(id, request, { files, idempotencyKey, ifMatch: head.manifest_id })
        : client.addEvidence(id, { ...request, replace }, { files, idempotencyKey });
    });
    tellLeftOut(collector);
    for (const notice of changed.notices) tell(notice, "yellow");
    if (changed.evidence_pack_id === head.evidence_pack_id)
      tell("The council has that evidence already.");
    return changed;
  }

  await withConnection("records", async (connection) => {
    const head = await actOn(
      connection,
      prefix,
      changes ? change : (_, one) => Promise.resolve(one),
    );
    const id = head.council_id;
    if (show) {
      const item = await connection.use((client) => client.cited(id, show, { revision }));
      return console.log(citedInWords(item, flags));
    }
    const pack = await connection.use((client) =>
      client.evidence(id, { revision, file_text: false }),
    );
    if (!changes) return console.log(packInWords(pack, flags));
    if (!json) console.log(`${packInWords(pack, flags)}\n`);
    printStanding(head, flags);
  });
}
