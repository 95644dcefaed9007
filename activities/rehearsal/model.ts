// A stand-in for a model. Its reply is a function of the request alone, and means nothing.
import { hash } from "../../core/base/seeded.ts";
import { byteLength, clip, clipBytes, oneLine } from "../../core/base/text.ts";
import { ONE_OF } from "../../core/engine/cache/envelope.ts";
import { fieldFor, LOOK_UP, placeInWords } from "../../core/engine/turn/envelope.ts";
import { sampleOf, type Sampler } from "../../core/engine/turn/sample.ts";
import { boundsInWords, withoutNull, type FullSchema } from "../../core/engine/turn/wire.ts";
import { OTHER } from "../../core/protocols/shared/positions.ts";
import { REHEARSAL } from "../../core/record/rehearsal.ts";
import type { ChatReply, ChatRequest } from "../chat-server.ts";
import { isCheck, rehearseCheck } from "./checker.ts";
import { isReading, rehearseReading } from "./reader.ts";
import { optionsIn, passageIdsIn, questionIn, seatIn, sentencesOf, textOf } from "./request.ts";
import { OPTIONS, PERSONAS, sentenceFor, type Speaker } from "./sentences.ts";

/** Fields that steer a protocol. The first value of each is the one that goes straight to a ruling. */
const STEERING = /\/(next_step|tool)$/;

/** Values that would stop a council, or cite nothing. */
const UNUSUAL: (string | null)[] = [OTHER, "brief", "ABSTAIN"];

/** A framing may hold nothing that the caller did not say, and the stand-in has nothing to dispute. */
const EMPTY = /^\/(framing\/(constraints|success_criteria)|disputes)$/;

const BYTES_PER_TOKEN = 4;

/** What a field may hold, where only the prompt says: it is a quotation, or its enum was too large for the wire. */
function fromPrompt(prompt: string, path: string): string[] {
  if (path.endsWith("/citation")) return passageIdsIn(prompt);
  if (/\/(choice|input)$/.test(path)) return [questionIn(prompt)];
  return /\/(option|alternative)$/.test(path) ? optionsIn(prompt) : [];
}

/** The values that the prompt lists for a field, where an envelope has left them out. */
function listedFor(prompt: string, path: string): string[] | null {
  const start = `\n"${path.replace(/\/\d+/g, "").slice(1)}"${ONE_OF}`;
  const at = prompt.lastIndexOf(start);
  return at < 0
    ? null
    : (JSON.parse(prompt.slice(at + start.length, prompt.indexOf("].\n", at) + 1)) as string[]);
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
  return BOUNDS.get(description) ?? {};
}

/** It draws the choices, and leaves the sentences empty. */
function samplerFor(prompt: string, seed: number): Sampler {
  const roll = (path: string, sides: number): number => hash(`${seed}${path}`) % sides;
  const pick = <T>(values: T[], path: string): T | undefined => values[roll(path, values.length)];
  const inPrompt = new Set<string | null>(passageIdsIn(prompt));
  const choice: Sampler["choice"] = (offered, path) => {
    const values = listedFor(prompt, path) ?? offered;
    const place = STEERING.test(path) ? 0 : memberAt(path);
    if (place !== undefined) return values[place % values.length] ?? null;
    const usual = values.filter((value) => !UNUSUAL.includes(value));
    const passages = path.endsWith("/citation") ? usual.filter((id) => id?.includes(".")) : [];
    // A schema lists the whole pack, of which a turn may be shown a part.
    const shown = passages.filter((id) => inPrompt.has(id));
    return pick(shown, path) ?? pick(passages, path) ?? pick(usual, path) ?? values[0] ?? null;
  };
  return {
    text: (path) => choice([], path) ?? pick(fromPrompt(prompt, path), path) ?? "",
    choice,
    number: (path) => (55 + roll(path, 40)) / 100,
    length(list, path) {
      const { minItems: least = 0, maxItems: most = Infinity } = boundsOf(list);
      return EMPTY.test(path)
        ? least
        : Math.min(Math.max(least, path === "/look_ups" ? 1 : 2), most);
    },
  };
}

/** In bytes. A longer one is cut between words. */
const LONGEST_CLAIM = 160;

function claimFrom(prompt: string, citation: string, roll: number): string {
  const all = sentencesOf(citation === "brief" ? questionIn(prompt) : textOf(prompt, citation));
  const whole = all.filter(
    (one) => /[.。]$/.test(one) && byteLength(one) <= LONGEST_CLAIM && one.length > 20,
  );
  const sentence =
    whole[roll % whole.length] ??
    all.toSorted((a, b) => b.length - a.length)[0] ??
    "The evidence bears on the question.";
  return clipBytes(sentence, LONGEST_CLAIM).replace(/(?:\s+\S{0,30}|[\p{N}.,]+)…$/u, "…");
}

type Fields = Record<string, unknown>;

/** Fills in each empty text, to suit the choices beside it. */
function withSentences(value: unknown, field: string, speaker: Speaker, prompt: string): unknown {
  if (value === "") return field === "options" ? OPTIONS[speaker.at] : sentenceFor(field, speaker);
  if (Array.isArray(value))
    return value.map((entry, at) => withSentences(entry, field, { ...speaker, at }, prompt));
  if (typeof value !== "object" || value === null) return value;
  if (field === "personas") return PERSONAS[(speaker.roll + speaker.at) % PERSONAS.length];
  const {
    citation,
    member,
    option = ((value as Fields).ruling as Fields | undefined)?.option,
  } = value as Fields;
  if (typeof citation === "string")
    return { claim: claimFrom(prompt, citation, speaker.roll + speaker.at), citation };
  const other = optionsIn(prompt).find((one) => one !== option);
  const own: Speaker = {
    ...speaker,
    ...(typeof member === "string" && !/^(disagrees|strengthened)/.test(field) && { name: member }),
    ...(typeof option === "string" && {
      option: quoted(option),
      other: other ? quoted(other) : speaker.other,
    }),
  };
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [name, withSentences(inner, name, own, prompt)]),
  );
}

const quoted = (text: string): string => `“${clip(oneLine(text), 80)}”`;

const inSentence = (text: string): string =>
  clip(oneLine(text), 60)
    .replace(/[.?!]$/, "")
    .replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());

function replyTo(prompt: string, schema: FullSchema | null): unknown {
  if (!schema)
    return { reply: `This is a rehearsal of request ${hash(prompt)}. No model was consulted.` };
  const fields = Object.entries(schema.properties ?? {});
  // Where it may choose, it looks something up once, and then answers.
  const offered = fields.filter(([name]) => prompt.includes(placeInWords(schema, name)));
  const asks = !prompt.includes('<material title="Your look-ups">');
  const placed = offered.find(([name]) => (name === fieldFor(LOOK_UP)) === asks) ?? offered[0];
  if (placed)
    return {
      ...Object.fromEntries(fields.map(([name]) => [name, null])),
      [placed[0]]: replyTo(prompt, withoutNull(placed[1]).schema),
    };
  if (isCheck(schema)) return rehearseCheck(prompt, schema);
  if (isReading(schema)) return rehearseReading(prompt, schema);
  const roll = hash(prompt);
  const { name, lens } = seatIn(prompt);
  const speaker = {
    name: inSentence(name),
    lens: inSentence(lens),
    option: "what most seats chose",
    other: "another course",
    at: 0,
    roll,
  };
  return withSentences(sampleOf(schema, samplerFor(prompt, roll)), "", speaker, prompt);
}

export function rehearse({ messages, schema, outputCap }: ChatRequest): ChatReply {
  const prompt = messages.map((message) => message.content).join("\n\n");
  const whole = JSON.stringify(replyTo(prompt, schema));
  const content = whole.slice(0, (outputCap ?? Infinity) * BYTES_PER_TOKEN);
  const tokens = (text: string): number => Math.ceil(byteLength(text) / BYTES_PER_TOKEN);
  return {
    model: REHEARSAL,
    content,
    truncated: content !== whole,
    // One under a multiple of 32, since no window that a prompt is cut to gives such a count.
    usage: { input: tokens(prompt) | 31, cached: 0, output: tokens(content) },
  };
}
