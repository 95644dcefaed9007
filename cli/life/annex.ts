// What a person adds to a complete council.
import type { AnnexRequest } from "../../client/types.ts";
import type { Result } from "../../core/record/annex.ts";
import { entryInWords } from "../../core/wording/phrases.ts";
import { withConnection } from "../connection.ts";
import type { NoteFlags } from "../councils/acts.ts";
import { asJson, plain } from "../terminal/style.ts";

async function add(prefix: string, request: AnnexRequest, { json }: NoteFlags): Promise<void> {
  const annex = await withConnection("records", (connection) =>
    connection.use(async (client, idempotencyKey) =>
      client.addToAnnex(await client.resolve(prefix), request, { idempotencyKey }),
    ),
  );
  const lines = annex.items.map((entry) =>
    plain(`${entry.at.slice(0, 10)} ${entry.actor}: ${entryInWords(entry)}. ${entry.note ?? ""}`),
  );
  console.log(json ? asJson(annex) : lines.join("\n"));
}

export const outcome = (
  prefix: string,
  result: Result,
  flags: NoteFlags & { rightOption?: string },
): Promise<void> =>
  add(
    prefix,
    { kind: "outcome", result, right_option: flags.rightOption, note: flags.note },
    flags,
  );

export function review(
  prefix: string,
  when: string,
  flags: NoteFlags & { callbackUrl?: string },
): Promise<void> {
  const review_at = when === "never" ? null : when;
  return add(
    prefix,
    { kind: "review", review_at, callback_url: flags.callbackUrl, note: flags.note },
    flags,
  );
}

export const note = (prefix: string, text: string, flags: NoteFlags): Promise<void> =>
  add(prefix, { kind: "note", note: text }, flags);
