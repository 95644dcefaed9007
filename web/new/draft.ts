// The form's fields as they are typed, and the request that they make.
import type { CreateRequest, Manifest } from "../../client/types.ts";
import type { Picked } from "../parts/evidence-picker.tsx";
import { budgetOf, type TypedLimits } from "../parts/limits.tsx";
import { inStorage } from "../session.ts";

export type Approvable = NonNullable<CreateRequest["require_approval"]>[number];

const BLANK = {
  question: "",
  /** One to a line, as are the next two. */
  options: "",
  success_criteria: "",
  constraints: "",
  authority_boundary: "",
  required_output: "",
  reference: "",
  protocol: "evidence",
  size: "5",
  /** Such as "triad:risk" or "profile:classic". */
  members: "",
  model: "",
  checker: "",
  effort: "",
  reading: "index" as CreateRequest["reading"],
  budget: {} as TypedLimits,
  require_approval: [] as Approvable[],
  include_previous_verdict: false,
  /** Files cannot be kept. */
  notes: [] as Picked[],
};
export type Draft = typeof BLANK;

const slotFor = (followed: Manifest | null): string =>
  `council.draft.${followed?.council_id ?? ""}`;

/** So that a reload, or having to sign in again, loses no typing. */
export function keepDraft(draft: Draft | null, followed: Manifest | null): void {
  inStorage(() => sessionStorage.setItem(slotFor(followed), JSON.stringify(draft)));
}

export function firstDraft(followed: Manifest | null): Draft {
  const kept = inStorage(
    () => JSON.parse(sessionStorage.getItem(slotFor(followed)) ?? "") as Draft | null,
  );
  const inherited = followed && {
    success_criteria: followed.brief.success_criteria.join("\n"),
    constraints: followed.brief.constraints.join("\n"),
    authority_boundary: followed.brief.authority_boundary ?? "",
    reference: followed.reference ?? "",
    protocol: followed.protocol === "majority" ? BLANK.protocol : followed.protocol,
    require_approval: followed.require_approval,
  };
  return { ...BLANK, ...inherited, ...kept };
}

const linesOf = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);

function panelOf({ protocol, size, members }: Draft): CreateRequest["panel"] {
  if (protocol === "evidence") return { size: Number(size) };
  const [kind, name] = members.split(":");
  if (protocol !== "panel" || !name) return undefined;
  return kind === "triad" ? { triad: name } : { profile: name, full: true };
}

export const requestOf = (draft: Draft, followed: Manifest | null): CreateRequest => ({
  question: draft.question.trim(),
  options: linesOf(draft.options),
  success_criteria: linesOf(draft.success_criteria),
  constraints: linesOf(draft.constraints),
  authority_boundary: draft.authority_boundary.trim() || null,
  required_output: draft.required_output.trim() || null,
  reference: draft.reference.trim() || null,
  protocol: draft.protocol,
  panel: panelOf(draft),
  models: { default: draft.model.trim() || undefined, checker: draft.checker.trim() || undefined },
  effort:
    draft.protocol === "evidence" ? ((draft.effort || null) as CreateRequest["effort"]) : null,
  reading: draft.reading,
  budget: budgetOf(draft.budget),
  require_approval: draft.require_approval,
  ...(followed && {
    follows: followed.manifest_id,
    include_previous_verdict: draft.include_previous_verdict,
  }),
});
