// Phrases that the reports, the terminal and the web app must put alike.
import type { Mark } from "../claims/marks.ts";
import type { Kind } from "../record/annex.ts";
import type { EarlierCouncil, Identity } from "../record/council.ts";
import { REHEARSAL } from "../record/rehearsal.ts";
import { WITHHELD } from "../record/gaps.ts";

export const REHEARSAL_NOTE =
  "Rehearsal: no model was consulted. These words come from a stand-in, and mean nothing.";

const IN_PART =
  "Partly a rehearsal: for some turns, no model was consulted. A stand-in wrote those, and its words mean nothing.";

interface Answered {
  rehearsal: boolean;
  models: { pinned: { model: string }[] };
  rounds: { submissions: { answered_by: string | null; persona_id: string }[] }[];
}

/** The warning, if one is due. */
export function rehearsalNotes({ rehearsal, models, rounds }: Answered): string[] {
  if (!rehearsal) return [];
  const isMixed =
    new Set(models.pinned.map(({ model }) => model === REHEARSAL)).size > 1 ||
    rounds.some((round) =>
      round.submissions.some((one) => one.answered_by !== REHEARSAL && one.persona_id !== WITHHELD),
    );
  return [isMixed ? IN_PART : REHEARSAL_NOTE];
}

export const tooSmallInWords = (limit: string, needed: number): string =>
  `The next call does not fit ${limit}, which must be at least ${needed}.`;

/** What follows a dissenter's name. */
export function standOf({
  option,
  vote,
  recommendation,
}: {
  option: string | null;
  vote?: unknown;
  recommendation?: unknown;
}): string {
  if (vote === "ABSTAIN") return "abstaining";
  const course =
    typeof recommendation === "string" ? `: ${recommendation.trim().replace(/\.$/, "")}` : "";
  return `for ${option ?? `another course${course}`}`;
}

/** Such as "97% is not in E2.5. Checked by code." */
export const markInWords = ({ support_note: note, marked_by: by }: Mark): string =>
  [note?.replace(/(?<![.?!]"?)$/, "."), by && `Checked by ${by}.`].filter(Boolean).join(" ");

export const checkoutInWords = ({ commit, clean }: { commit: string; clean: boolean }): string =>
  `commit ${commit.slice(0, 12)}, ${clean ? "with a clean tree" : "with uncommitted changes"}`;

/** A manifest names this many at most. */
export const MOST_EARLIER = 20;

/** The notice, if one is due. */
export function askedBefore(earlier: EarlierCouncil[] | null): string[] {
  if (!earlier?.length) return [];
  const each = earlier.map(
    ({ council_id, status, option }) =>
      `${council_id.slice(0, 8)} (${status === "complete" ? (option ?? "no listed option") : "no ruling then"})`,
  );
  const count = earlier.length < MOST_EARLIER ? earlier.length : `At least ${MOST_EARLIER}`;
  return [
    `${count} earlier council${earlier.length > 1 ? "s" : ""} had this same question and evidence: ${each.join(", ")}.`,
  ];
}

const RESULTS = {
  right: "It turned out right",
  wrong: "It turned out wrong",
  mixed: "It turned out mixed",
};

export function entryInWords(entry: Kind): string {
  switch (entry.kind) {
    case "outcome":
      return (
        RESULTS[entry.result] +
        (entry.right_option ? `, and ${entry.right_option} would have been right` : "")
      );
    case "review":
      return entry.review_at ? `Review set for ${entry.review_at}` : "Review called off";
    case "note":
      return "Note";
    case "erased":
      return `Erased ${entry.items.join(", ")}`;
    case "superseded":
      return `Superseded by council ${entry.by}`;
  }
}

interface Ruled {
  option: string | null;
  confidence: number;
}

/** How a follow-up's ruling stands to the one before it. */
export function changeInWords(before: Ruled, now: Ruled): string {
  if ([before.option, now.option].includes(WITHHELD))
    return "One of the two rulings is withheld, so they cannot be compared.";
  const [from, to] = [before, now].map(({ option }) =>
    option === null ? "no listed option" : `"${option}"`,
  );
  const [was, is] = [before, now].map(({ confidence }) => `${Math.round(confidence * 100)}%`);
  const confidence = was === is ? `stays at ${is}` : `went from ${was} to ${is}`;
  return `${from === to ? `The choice is still ${to}` : `The choice changed from ${from} to ${to}`}. Confidence ${confidence}.`;
}

export const identityInWords = (identity: Identity | undefined): string =>
  identity ? `, who is ${identity.subject} to ${identity.issuer},` : "";
