// The form's fields as they are typed, and the request that they make.
import { randomKey } from "../../client/transport.ts";
import type { CreateRequest, Manifest, Upload } from "../../client/types.ts";
import { budgetOf, type TypedLimits } from "../forms/limits.tsx";
import { asMistakes } from "../forms/mistakes.ts";
import { offering, type Picked } from "../forms/picked.ts";

export type Approvable = NonNullable<CreateRequest["require_approval"]>[number];

export const BLANK = {
  template: "",
  /** The protocol for which the template has its own panel. */
  seatsFor: "",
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
  review_at: "",
  include_previous_verdict: false,
  supersedes: false,
  items: [] as Picked[],
  /** One for the draft's whole life, so that however often it is sent, it makes one council. */
  idempotencyKey: "",
};
export type Draft = typeof BLANK;

function membersOf({ panel: { triad, profile, full } }: Manifest): string {
  if (typeof triad === "string") return `triad:${triad}`;
  return typeof profile === "string" && full ? `profile:${profile}` : "";
}

export function firstDraft(followed: Manifest | null): Draft {
  const inherited = followed && {
    success_criteria: followed.brief.success_criteria.join("\n"),
    constraints: followed.brief.constraints.join("\n"),
    authority_boundary: followed.brief.authority_boundary ?? "",
    reference: followed.reference ?? "",
    protocol: followed.protocol === "majority" ? BLANK.protocol : followed.protocol,
    size: followed.protocol === "evidence" ? String(followed.personas.length) : BLANK.size,
    members: membersOf(followed),
    require_approval: followed.require_approval,
  };
  return { ...BLANK, ...inherited, idempotencyKey: randomKey() };
}

export const linesOf = (text: string): string[] =>
  text.split("\n").flatMap((line) => line.trim() || []);

function panelOf({ protocol, seatsFor, size, members }: Draft): CreateRequest["panel"] {
  if (protocol === seatsFor) return undefined;
  if (protocol === "evidence") return { size: Number(size) };
  const [kind, name] = members.split(":");
  if (protocol !== "panel" || !name) return undefined;
  return kind === "triad" ? { triad: name } : { profile: name, full: true };
}

const requestOf = (draft: Draft, followed: Manifest | null): CreateRequest => ({
  template: draft.template || undefined,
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
  budget: budgetOf({ ...draft.budget, ...(draft.protocol !== "vote" && { max_attempts: "" }) }),
  require_approval: draft.require_approval,
  review_at: draft.review_at.trim() || undefined,
  ...(followed && {
    follows: followed.manifest_id,
    supersedes: draft.supersedes,
    include_previous_verdict: draft.include_previous_verdict,
  }),
});

/** Has `use` send it, and throws what is wrong with it in the form's own words. */
export async function sendDraft<T>(
  draft: Draft,
  followed: Manifest | null,
  use: (request: CreateRequest, files: Upload[]) => Promise<T>,
): Promise<T> {
  const request = requestOf(draft, followed);
  const { evidence, files, sent } = await offering(draft.items);
  return use({ ...request, evidence }, files).catch(asMistakes({ ...sent, request }));
}
