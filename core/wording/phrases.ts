// Phrases that the reports, the terminal and the web app must put alike.
import type { Mark } from "../claims/marks.ts";
import { REHEARSAL } from "../record/rehearsal.ts";

export const REHEARSAL_NOTE =
  "Rehearsal: no model was consulted. These words come from a stand-in, and mean nothing.";

const IN_PART =
  "Partly a rehearsal: for some turns, no model was consulted. A stand-in wrote those, and its words mean nothing.";

interface Answered {
  rehearsal: boolean;
  models: { pinned: { model: string }[] };
  rounds: { submissions: { answered_by: string | null }[] }[];
}

/** The warning, if one is due. */
export function rehearsalNotes({ rehearsal, models, rounds }: Answered): string[] {
  if (!rehearsal) return [];
  const isMixed =
    new Set(models.pinned.map(({ model }) => model === REHEARSAL)).size > 1 ||
    rounds.some((round) => round.submissions.some((one) => one.answered_by !== REHEARSAL));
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
