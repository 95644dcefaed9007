// The rehearsal model's replies are far shorter than a real model's, which would flatter a cache.
import type { ChatRequest } from "../../activities/chat-server.ts";
import { rehearse } from "../../activities/rehearsal/model.ts";
import { hash } from "../../core/base/seeded.ts";
import { countWords, stringsIn } from "../../core/base/text.ts";
import type { FullSchema } from "../../core/engine/turn/wire.ts";

/** Of its word limit. */
const SHARE = 0.6;

/** For a request with no schema, and so with no limit. */
const FREE_WORDS = 400;

const SYLLABLES = [
  "the",
  "plan",
  "would",
  "cost",
  "more",
  "than",
  "we",
  "gain",
  "from",
  "it",
  "and",
  "risk",
];

const filler = (seed: string, count: number): string =>
  Array.from(
    { length: count },
    (_, at) => SYLLABLES[hash(`${seed} ${at}`) % SYLLABLES.length],
  ).join(" ");

/** With as many grounds as it may give. */
const fullest = (schema: FullSchema): FullSchema =>
  JSON.parse(JSON.stringify(schema), (key, value: FullSchema) => {
    const most = key === "grounds" && Number(/to (\d+)/.exec(value.description ?? "")?.[1]);
    return most ? { ...value, minItems: most, maxItems: most } : value;
  }) as FullSchema;

const isProse = (key: string, value: unknown): value is string =>
  typeof value === "string" &&
  value.endsWith(".") &&
  !/^(claim|evidence_sentence|choice|position|\d+)$/.test(key);

export function fullReply(request: ChatRequest): string {
  const prompt = request.messages.map(({ content }) => content).join("\n");
  const seed = String(hash(prompt));
  if (!request.schema) return filler(seed, FREE_WORDS);
  const { content } = rehearse({ ...request, schema: fullest(request.schema) });
  let fields = 0;
  const reply: unknown = JSON.parse(
    content,
    (key, value: unknown) => ((fields += Number(isProse(key, value))), value),
  );
  const limit = Number(/Use at most (\d+) words/.exec(prompt)?.[1]);
  const more = Math.floor((limit * SHARE - countWords(stringsIn(reply).join(" "))) / fields);
  if (!(more > 0)) return content;
  return JSON.stringify(reply, (key, value: unknown) =>
    isProse(key, value) ? `${value} ${filler(`${seed} ${fields--}`, more)}.` : value,
  );
}
