// What must go from a council's record for some of its items to be gone.
import { invalidField } from "../../core/base/refusal.ts";
import { unescaped } from "../../core/base/text.ts";
import { echoesAmong, sharingWords } from "../../core/evidence/echoes.ts";
import type { AnnexEntry, LeftOut } from "../../core/record/annex.ts";
import type { Manifest } from "../../core/record/council.ts";
import type { BlockReader } from "../block-reader.ts";
import { survey, type Holder, type ItemBlock, type Survey } from "./survey.ts";

export interface Plan extends LeftOut {
  /** Each version of each item. */
  versions: ItemBlock[];
  /** How many of each kind of thing. */
  goes: Record<string, number>;
  /** What repeats their words, and does not go with them. */
  stays: string[];
}

/** A model's words are likelier than a person's to be the item's, so it takes less for them to count as a repeat. */
const [OF_A_MODEL, OF_A_PERSON] = [
  { run: 5, takesSingleWords: true },
  { run: 8, takesSingleWords: false },
];

const COPIES = ["part of a prompt", "schema"];

export const isSameItem = (a: ItemBlock, b: ItemBlock): boolean =>
  a.contents.some((content) => b.contents.includes(content));

/** With any other that has the same bytes, since they are one block. */
function versionsOf({ items }: Survey, ids: string[], pointer: string): Map<string, ItemBlock> {
  const all = [...items.values()];
  const unknown = ids.find((id) => !all.some((item) => item.id === id));
  if (unknown !== undefined) {
    const known = [...new Set(all.map(({ id }) => id))];
    throw invalidField(
      pointer,
      `names ${unknown}, which no revision of this council has. It has ${known.slice(0, 30).join(", ") || "no evidence"}`,
    );
  }
  const named = all.filter(({ id }) => ids.includes(id));
  return new Map([...items].filter(([, item]) => named.some((one) => isSameItem(one, item))));
}

async function textsOf(store: BlockReader, items: ItemBlock[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const { text } of items)
    if (!texts.has(text) && !store.gaps?.has(text))
      texts.set(text, (await store.bytes(text)).toString());
  return texts;
}

/** Adds what cannot stay without something that goes. */
function closeOver(
  holders: Survey["holders"],
  gone: Set<string>,
  isGone: (cid: string) => boolean,
): void {
  for (let before = -1; gone.size > before;) {
    before = gone.size;
    for (const [cid, { needs }] of holders) if (needs.some(isGone)) gone.add(cid);
  }
}

/** `pointer` is that of the request's field which names the items. */
export async function plan(
  blocks: BlockReader,
  { manifest_id, gaps }: Manifest,
  annex: AnnexEntry[],
  { ids, all_written, pointer }: { ids: string[]; all_written: boolean; pointer: string },
): Promise<Plan> {
  const store = blocks.without(gaps);
  const found = await survey(store, manifest_id);
  const { holders, calls } = found;
  const targets = versionsOf(found, ids, pointer);
  const [versions, others] = [
    [...targets.values()],
    [...found.items].flatMap(([cid, item]) => (targets.has(cid) ? [] : item)),
  ];
  const items = [...new Set(versions.map(({ id }) => id))];
  const [secret, evidence] = [
    [...(await textsOf(store, versions)).values()],
    await textsOf(store, others),
  ];
  const among = (by: Holder["by"]): Map<string, string> =>
    new Map([...holders].flatMap(([cid, one]) => (one.by === by ? [[cid, one.text]] : [])));

  const gone = new Set(
    await echoesAmong(among("person"), { ...OF_A_PERSON, secret, open: [...evidence.values()] }),
  );
  const isGone = (cid: string): boolean => gone.has(cid) || targets.has(cid) || !!gaps?.has(cid);
  closeOver(holders, gone, isGone);
  const known = [...holders].flatMap(([cid, { kind, text, isTask }]) =>
    (isTask || kind === "brief" || kind === "set-up") && !gone.has(cid) ? text : [],
  );
  // A schema lists what a model wrote before, such as options.
  const schemas = [...holders].flatMap(([cid, { kind, text }]): [string, string][] =>
    kind === "schema" ? [[cid, text]] : [],
  );
  for (const cid of await echoesAmong(new Map([...among("model"), ...schemas]), {
    ...OF_A_MODEL,
    secret,
    open: [...evidence.values(), ...known],
  }))
    gone.add(cid);

  const citing = new RegExp(`(?<![\\w-])(${items.join("|")})(?![\\w-])`);
  const seenAt = Math.min(
    ...[...calls.values()].flatMap((call) =>
      call.items.some((cid) => targets.has(cid)) ? call.revision : [],
    ),
  );
  const hasNewPanel = [...holders.values()].some(
    ({ kind, revision }) => kind === "panel" && revision > seenAt,
  );
  for (const [cid, { by, kind, text, revision }] of holders) {
    const isWritten =
      (by === "model" &&
        (revision > seenAt || (revision === seenAt && kind === "part of a prompt"))) ||
      (kind === "schema" && hasNewPanel);
    if (
      ((by === "model" || by === "evidence") && citing.test(unescaped(text))) ||
      (all_written && isWritten)
    )
      gone.add(cid);
  }
  closeOver(holders, gone, isGone);

  const left = new Map([
    ...[...holders].flatMap(([cid, { by, kind, revision, text }]): [string, string][] =>
      (by === "fixed" || by === "person") && !isGone(cid) && !COPIES.includes(kind)
        ? [[`The ${kind} of revision ${revision}`, text]]
        : [],
    ),
    ...annex.map((entry): [string, string] => [
      `Entry ${entry.number} of the annex`,
      entry.note ?? "",
    ]),
    ...[...found.items.values()].map(({ id, source, file }): [string, string] => [
      `The description of ${id}`,
      [source, ...(file?.notes ?? [])].join(" "),
    ]),
  ]);
  const twins = await sharingWords(
    new Map(others.map(({ id, text }) => [`The item ${id}`, evidence.get(text) ?? ""])),
    secret,
    OF_A_PERSON.run,
  );
  const stays = [
    ...(await echoesAmong(left, { ...OF_A_MODEL, secret, open: [...evidence.values()] })),
    ...twins,
  ];
  const goes: Plan["goes"] = {};
  for (const cid of gone) {
    const { kind = "" } = holders.get(cid) ?? {};
    goes[kind] = (goes[kind] ?? 0) + 1;
  }
  const own = versions.flatMap(({ original, text, passages }) => [
    original,
    text,
    ...passages.filter((page) => !others.some((one) => one.passages.includes(page))),
  ]);
  return {
    items,
    all_written,
    versions,
    goes,
    stays,
    blocks: [...new Set([...own, ...gone])].filter((cid) => !gaps?.has(cid)).toSorted(),
  };
}
