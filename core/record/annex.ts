// What happens to a decision after its council is complete: a second signed chain, which begins at the last manifest.
import { z } from "zod";
import { link } from "../base/link.ts";
import { asciiWord, signedBy } from "./blocks.ts";
import { actSchema, type Council } from "./council.ts";

export const resultSchema = z.enum(["right", "wrong", "mixed"]);
export type Result = z.infer<typeof resultSchema>;

const text = z.string();

/** What a bundle leaves out, or a store has lost for good. */
const leftOut = {
  items: z.array(text),
  /** All that a model wrote after seeing them is left out too. */
  all_written: z.boolean(),
  /** Their CIDs, as text. What only they link is left out with them. */
  blocks: z.array(text),
};

const KINDS = {
  erased: { kind: z.literal("erased"), ...leftOut },
  outcome: { kind: z.literal("outcome"), result: resultSchema, right_option: text.nullable() },
  review: { kind: z.literal("review"), review_at: text.nullable() },
  note: { kind: z.literal("note") },
  /** The successor's manifest is named as text, so that a bundle holds one council. */
  superseded: { kind: z.literal("superseded"), by: asciiWord, by_manifest_id: text },
};

/** One of the kinds, each with these fields as well. */
export const annexKinds = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.discriminatedUnion("kind", [
    z.strictObject({ ...shape, ...KINDS.outcome }),
    z.strictObject({ ...shape, ...KINDS.review }),
    z.strictObject({ ...shape, ...KINDS.note }),
    z.strictObject({ ...shape, ...KINDS.superseded }),
    z.strictObject({ ...shape, ...KINDS.erased }),
  ]);

const said = actSchema.shape;

export type Kind = z.infer<ReturnType<typeof annexKinds<Record<never, never>>>>;
export type Addition = z.infer<ReturnType<typeof annexKinds<typeof said>>>;

export const annexBlock = annexKinds({
  ...said,
  format: z.literal("council-annex/1"),
  council_id: text,
  number: z.int().positive(),
  /** The entry before it; or for the first, the last manifest. */
  parent: link,
  ...signedBy,
});

export type AnnexEntry = z.infer<typeof annexBlock> & { id: string };

/** It is made for one bundle, and no store keeps it. Its `note` is the reason. */
export const withheldBlock = z.strictObject({
  format: z.literal("council-withheld/1"),
  council_id: text,
  head: link,
  ...leftOut,
  ...said,
  ...signedBy,
});
export type Withheld = z.infer<typeof withheldBlock>;
export type LeftOut = Pick<Withheld, keyof typeof leftOut>;

export const erasuresIn = <Entry extends Addition>(
  entries: Entry[],
): (Entry & { kind: "erased" })[] =>
  entries.filter((entry): entry is Entry & { kind: "erased" } => entry.kind === "erased");

/** What the entries come to. */
export interface Standing {
  outcome: Result | null;
  superseded_by: string | null;
  review_at: string | null;
  /** When it needs a person. Null once it is superseded, or an outcome is recorded on or after that day. */
  due_at: number | null;
}

export function standingOf({ setup, status }: Council, entries: Addition[]): Standing {
  const outcome = entries.findLast((one) => one.kind === "outcome");
  const review = entries.findLast((one) => one.kind === "review");
  const superseded_by = entries.find((one) => one.kind === "superseded")?.by ?? null;
  const review_at = review ? review.review_at : (setup.review_at ?? null);
  const at = Date.parse(review_at ?? "");
  const isReviewed =
    outcome && outcome.at >= at && (!review || entries.indexOf(outcome) > entries.indexOf(review));
  const isOpen = status === "complete" && !Number.isNaN(at) && !superseded_by && !isReviewed;
  return { outcome: outcome?.result ?? null, superseded_by, review_at, due_at: isOpen ? at : null };
}
