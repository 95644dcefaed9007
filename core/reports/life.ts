// The parts of a report about people's comments, other councils, and what came after the ruling.
import { isoTime } from "../base/text.ts";
import { webUrl } from "../contract/next.ts";
import { standingOf, type Addition } from "../record/annex.ts";
import { answered, rulingInView } from "../record/comments.ts";
import type { Manifest } from "../record/council.ts";
import { line, list, type Block } from "../wording/document.ts";
import { changeInWords, entryInWords } from "../wording/phrases.ts";
import { WITHHELD } from "../record/gaps.ts";

/** What is known of a council beyond its manifests. A bundle has only the annex. */
export interface Life {
  annex?: Addition[];
  followedBy?: string[];
  /** Where the service is. */
  site?: string;
  /** By council id, the decision records that lie beside this one. */
  records?: Map<string, { name: string; file: string }>;
}

export function relations(
  manifest: Manifest,
  { annex = [], followedBy = [], site, records }: Life,
): Block[] {
  const {
    setup: { followed },
    ruling,
  } = manifest;
  const { superseded_by: successor } = standingOf(manifest, annex);
  function naming(label: string, council_id: string): Block {
    const record = records?.get(council_id);
    const href = record?.file ?? (site && webUrl(site, council_id));
    const text = record?.name ?? `Council ${council_id}`;
    return { type: "line", label, text, council_id, ...(href && { href }) };
  }
  const how =
    !followed?.is_superseded || manifest.archived
      ? "Follows"
      : ruling
        ? "Supersedes"
        : "Is to supersede";
  return [
    ...(successor ? [naming("Superseded by", successor)] : []),
    ...(followed ? [naming(how, followed.council_id)] : []),
    ...(followed && ruling
      ? [
          line(
            "What changed",
            `${changeInWords(followed, ruling)} The earlier decision was: ${followed.decision}`,
          ),
        ]
      : []),
    ...followedBy.filter((id) => id !== successor).map((id) => naming("Followed by", id)),
  ];
}

export function commentSection(manifest: Manifest): Block[] {
  const late = rulingInView(manifest)
    ? "It came after the ruling was written."
    : "There is no ruling yet.";
  const blocks = answered(manifest).flatMap(({ id, actor, at, text, answer }): Block[] => [
    {
      type: "quote",
      label: id === WITHHELD ? "A comment" : `${id}, by ${actor} at ${isoTime(at)}`,
      text,
    },
    answer === null ? line("Unanswered", late) : line("Answer", answer),
  ]);
  return blocks.length > 0
    ? [{ type: "heading", text: "Comments", section: "comments" }, ...blocks]
    : [];
}

export function annexSection(manifest: Manifest, { annex = [] }: Life): Block[] {
  const { review_at } = manifest.setup;
  const entries = [
    ...(review_at ? [{ label: "Review asked for", text: review_at }] : []),
    ...annex.map((entry) => ({
      label: entryInWords(entry),
      text: [entry.note, `By ${entry.actor} at ${isoTime(entry.at)}.`].filter(Boolean).join(" "),
    })),
  ];
  return entries.length > 0
    ? [{ type: "heading", text: "After the ruling", section: "annex" }, list(entries)]
    : [];
}
