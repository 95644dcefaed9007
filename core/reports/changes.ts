// What differs between two revisions, in a reader's terms.
import { isDeepStrictEqual } from "node:util";
import { clip, oneLine } from "../base/text.ts";
import { beginningOf, originOf, type Pack } from "../evidence/pack.ts";
import { inApiUnits, METERS } from "../record/budget.ts";
import { commentsIn } from "../record/comments.ts";
import type { Manifest } from "../record/council.ts";
import { editsBetween, type Edit } from "../wording/edits.ts";
import { WITHHELD } from "../record/gaps.ts";

export interface Difference {
  field: string;
  /** Null where the field was not there yet, or is there no longer. */
  before: unknown;
  after: unknown;
  /** For an item's text, and any other long one, if it is there before and after. */
  edits?: Edit[];
}

const under = (prefix: string, values: object): [string, unknown][] =>
  Object.entries(values).map(([name, value]) => [`${prefix}.${name}`, value]);

function fieldsOf(manifest: Manifest, pack: Pack): Map<string, unknown> {
  const { status, archived, epoch, follows, brief, setup, panel, blocker, exhaustion, ruling } =
    manifest;
  const { pinned, ...models } = manifest.models;
  return new Map([
    ...Object.entries({ status, archived, epoch, follows, protocol: manifest.protocol.name }),
    ...Object.entries({
      reference: setup.reference,
      require_approval: setup.require_approval,
      review_at: setup.review_at,
    }),
    ...under("brief", brief),
    ...under("panel", { ...setup.panel, ...panel.details, options: panel.options }),
    ...panel.personas.map(({ id, ...persona }): [string, unknown] => [`personas.${id}`, persona]),
    // The CID tells apart two texts that begin alike.
    ...pack.items.map((item): [string, unknown] => {
      const { id, label, as_of, cid } = item;
      const text = item.content.isWithheld ? WITHHELD : oneLine(clip(beginningOf(item), 100));
      return [`evidence.${id}`, { label, source: originOf(item), as_of, text, cid }];
    }),
    ...under("models", { ...models, prices: pinned.map(({ name, price }) => [name, price]) }),
    ...under("budget", inApiUnits(manifest.budget, "limit")),
    ...under("spend", inApiUnits(manifest.spend, "spend")),
    ...manifest.rounds.map((round): [string, unknown] => [
      `rounds.${round.epoch}.${round.number}`,
      `${round.kind}, by ${round.submissions.map((one) => one.persona_id).join(", ")}${round.superseded ? " (superseded)" : ""}`,
    ]),
    ...manifest.approvals.map(
      ({ id, subject, status: standing, decided, endorsed }): [string, unknown] => [
        `approvals.${id}`,
        {
          subject,
          status: standing,
          ...(endorsed && { approved_by: endorsed.map(({ actor }) => actor) }),
          ...(decided && { by: decided.actor, note: decided.note }),
        },
      ],
    ),
    ...manifest.answers.map(({ actor, answer, accept_risk, note }, at): [string, unknown] => [
      `answers.${at + 1}`,
      { by: actor, answer, accept_risk, note },
    ]),
    ...commentsIn(manifest.acts).map(({ id, text }): [string, unknown] => [`comments.${id}`, text]),
    ...Object.entries({ blocker, exhausted_on: exhaustion && METERS[exhaustion.meter].limit }),
    ["ruling", ruling && { option: ruling.option, decision: ruling.decision }],
    ["dissent", manifest.dissent.map(({ persona_id }) => persona_id)],
  ]);
}

const LONG = 200;

function textOf(field: string, value: unknown, { items }: Pack): Buffer | undefined {
  if (typeof value === "string") return Buffer.from(value);
  return items.find(({ id }) => field === `evidence.${id}`)?.content.bytes;
}

function withEdits(difference: Difference, from: Pack, to: Pack): Difference {
  const { field, before, after } = difference;
  const [was, is] = [textOf(field, before, from), textOf(field, after, to)];
  if (!was || !is || was.equals(is)) return difference;
  const isShort = typeof after === "string" && Math.max(was.length, is.length) < LONG;
  return isShort ? difference : { ...difference, edits: editsBetween(was, is) };
}

export function differences(from: [Manifest, Pack], to: [Manifest, Pack]): Difference[] {
  const [before, after] = [fieldsOf(...from), fieldsOf(...to)];
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((field) => ({ field, before: before.get(field) ?? null, after: after.get(field) ?? null }))
    .filter((one) => !isDeepStrictEqual(one.before, one.after))
    .map((one) => withEdits(one, from[1], to[1]));
}
