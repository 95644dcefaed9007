// What a pack says, apart from white space, letter case, punctuation and ids.
import { memo, memoByKey } from "../base/memo.ts";
import { pacer } from "../base/pace.ts";
import { bare, digestOf } from "../base/text.ts";
import type { Content, Pack } from "./pack.ts";

const STRETCH = 65_536;

const textDigest = memo(async ({ bytes, salt = "" }: Content): Promise<string> => {
  const pace = pacer(STRETCH);
  let [digest, pending] = [salt, ""];
  for (let from = 0; from < bytes.length;) {
    // Cut at white space, where nothing depends on its neighbours.
    const gaps = [" ", "\n"]
      .map((gap) => bytes.indexOf(gap, from + STRETCH))
      .filter((at) => at >= 0);
    const to = Math.min(bytes.length, ...gaps);
    pending += bare(bytes.toString("utf8", from, to));
    for (; pending.length >= STRETCH; pending = pending.slice(STRETCH))
      digest = digestOf(digest + pending.slice(0, STRETCH));
    await pace(to - from);
    from = to;
  }
  return digestOf(digest + pending);
});

async function digestsOf({ items }: Pack): Promise<string[]> {
  const pace = pacer(STRETCH);
  const digests = new Set<string>();
  for (const { label, as_of, source, content } of items) {
    digests.add(JSON.stringify([label, as_of, bare(source ?? ""), await textDigest(content)]));
    await pace(content.bytes.length);
  }
  return [...digests].toSorted();
}

const digested = memoByKey<Promise<string[]>>(500);

/** One for each distinct item, sorted. They are worked out once for a pack. */
export const itemDigests = (pack: Pack): Promise<string[]> =>
  digested(pack.id, () => digestsOf(pack));
