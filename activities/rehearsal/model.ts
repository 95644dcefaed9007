// A stand-in for a model. Its reply is a function of the request alone, and means nothing.
import { hash } from "../../core/base/seeded.ts";
import { byteLength, clipBytes } from "../../core/base/text.ts";
import { sampleOf, type Sampler } from "../../core/engine/turn/sample.ts";
import { boundsInWords, type FullSchema, type WireSchema } from "../../core/engine/turn/wire.ts";
import { OTHER } from "../../core/protocols/shared/positions.ts";
import { REHEARSAL } from "../../core/record/rehearsal.ts";
import type { ChatReply, ChatRequest } from "../chat-server.ts";

/** Words are made of three. With a short list of real words, one reply would at times pass for a copy of another. */
const SYLLABLES = "bdlmrtvz"
  .split("")
  .flatMap((one) => "aeiou".split("").map((vowel) => one + vowel));

/** Fields that steer a protocol. The first value of each is the one that goes straight to a ruling. */
const STEERING = /\/(next_step|tool)$/;

/** Values that would stop a council, or cite nothing. */
const UNUSUAL: (string | null)[] = [OTHER, "brief", "ABSTAIN"];

/** A framing may hold nothing that the caller did not say. */
const FRAMING = /^\/framing\/(constraints|success_criteria)$/;

const BYTES_PER_TOKEN = 4;

const OPTIONS =
  /<material title="(?:Brief|The options[^"]*)">\n(?:(?!<\/material>).)*?^Options:\n- (.*?)\n(?:<\/material>|(?:Success criteria|Constraints|Authority boundary|Required output|The caller was asked):)/gms;

/** What a field may hold, where only the prompt says: it is a quotation, or its enum was too large for the wire. */
function fromPrompt(prompt: string, path: string): string[] {
  const matches = (pattern: RegExp): string[] =>
    [...prompt.matchAll(pattern)].map((match) => match[1] ?? "");
  if (path.endsWith("/citation")) return matches(/^\[([\w-]+\.\d+)\] /gm);
  if (/\/(choice|input)$/.test(path)) {
    return matches(/<material title="Brief">\nQuestion:\s*(.*)/g).map((question) =>
      clipBytes(question, 400),
    );
  }
  return /\/(option|alternative)$/.test(path) ? (matches(OPTIONS).at(-1)?.split("\n- ") ?? []) : [];
}

/** Each entry of a list speaks for another member, and answers the two after it. */
function memberAt(path: string): number | undefined {
  if (!/\/member(s\/\d+)?$/.test(path)) return undefined;
  const answered = ["disagrees_with", "strengthened_by"].findIndex((field) => path.includes(field));
  return Number(/\d+/.exec(path)?.[0] ?? 0) + answered + 1;
}

/** No list of a reply is longer. */
const LONGEST_LIST = 50;

/** Every pair of bounds, by the words that a model is told them in. */
const BOUNDS = new Map(
  Array.from({ length: LONGEST_LIST + 1 }, (_, maxItems) =>
    Array.from({ length: maxItems + 1 }, (__, minItems) => ({ minItems, maxItems })),
  )
    .flat()
    .map((bounds) => [boundsInWords(bounds), bounds]),
);

/** Set up as some other provider, it is sent no more than that provider's model would be: the words alone. */
function boundsOf(list: FullSchema): FullSchema {
  const { maxItems, description = "" } = list;
  if (maxItems !== undefined) return list;
  return BOUNDS.get(description.slice(description.lastIndexOf("("))) ?? {};
}

function samplerFor(prompt: string, length: number): Sampler {
  const seed = hash(prompt);
  const roll = (path: string, sides: number): number => hash(`${seed}${path}`) % sides;
  const pick = <T>(values: T[], path: string): T | undefined => values[roll(path, values.length)];
  return {
    text(path) {
      const words = Array.from({ length }, (_, index) =>
        [1, 2, 3].map((place) => pick(SYLLABLES, `${path}#${index}.${place}`)).join(""),
      );
      return pick(fromPrompt(prompt, path), path) ?? `Rehearsal: ${words.join(" ")}.`;
    },
    choice(values, path) {
      const place = STEERING.test(path) ? 0 : memberAt(path);
      if (place !== undefined) return values[place % values.length] ?? null;
      return (
        pick(
          values.filter((value) => !UNUSUAL.includes(value)),
          path,
        ) ??
        values[0] ??
        null
      );
    },
    number: (path) => (55 + roll(path, 40)) / 100,
    length(list, path) {
      const { minItems: least = 0, maxItems: most = Infinity } = boundsOf(list);
      return FRAMING.test(path)
        ? least
        : Math.min(Math.max(least, path === "/look_ups" ? 1 : 2), most);
    },
  };
}

const PLAIN: WireSchema = { properties: { reply: { type: "string" } } };

/** `words` go in each text field. */
export function rehearse({ messages, schema, outputCap }: ChatRequest, words = 5): ChatReply {
  const prompt = messages.map((message) => message.content).join("\n\n");
  const whole = JSON.stringify(sampleOf(schema ?? PLAIN, samplerFor(prompt, words)));
  const content = whole.slice(0, (outputCap ?? Infinity) * BYTES_PER_TOKEN);
  const tokens = (text: string): number => Math.ceil(byteLength(text) / BYTES_PER_TOKEN);
  return {
    model: REHEARSAL,
    content,
    truncated: content !== whole,
    // Odd, since a count that is just a power of two reads as a prompt cut to a window.
    usage: { input: tokens(prompt) | 1, cached: 0, output: tokens(content) },
  };
}
