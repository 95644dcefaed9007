// Decides whether what a model wrote is an answer.
import { fieldErrors, parseOptions } from "../../base/refusal.ts";
import { byteLength, clip, countWords, stringsIn } from "../../base/text.ts";
import type { ReplyFinding } from "../../protocols/protocol.ts";
import type { ModelRequest } from "./request.ts";

export type Judgement =
  | { outcome: "invalid"; problems: string[] }
  | {
      outcome: "answered" | "flawed";
      problems: string[];
      reply: Record<string, unknown>;
      derived: Record<string, unknown>;
      /** The bytes of the text that the reply was parsed from. */
      accepted: [start: number, end: number];
    };

interface Candidate {
  start: number;
  end: number;
  value: unknown;
}

/** How models mark reasoning that a server has left at the start of the content. */
const REASONING: [opens: RegExp, closes: RegExp][] = [
  [/^\s*<(think|thinking|thought|reasoning)>/i, /<\/(think|thinking|thought|reasoning)>/i],
  [/^\s*\[THINK\]/i, /\[\/THINK\]/i],
  [/^\s*◁think▷/, /◁\/think▷/],
  [/^\s*<\|channel>thought/, /<channel\|>/],
  [/^\s*(<\|start\|>assistant)?<\|channel\|>analysis/, /<\|channel\|>final/],
];

/** Drops leading reasoning. An unclosed block is all reasoning. */
export function withoutReasoning(content: string): string {
  if (parse(content) !== undefined) return content;
  const opened = REASONING.find(([opens]) => opens.test(content));
  // Some chat templates put the opening mark in the prompt, so that only the closing one comes back.
  const closed = (opened?.[1] ?? /<\/think>/i).exec(content);
  if (closed) return content.slice(closed.index + closed[0].length);
  return opened ? "" : content;
}

/** JSON may spell a lone surrogate or -0, and DAG-CBOR can store neither. */
function storable(_key: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  return value === 0 ? 0 : value;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text, storable);
  } catch {
    return undefined;
  }
}

/** Every balanced `{…}` that is JSON, at any depth up to a few levels of wrapping. */
function objectsIn(text: string): Candidate[] {
  const found: Candidate[] = [];
  const opens: number[] = [];
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === "\\") at++;
      // A JSON string has no raw line break, so this was a quotation mark in prose.
      else if (char === '"' || char === "\n") inString = false;
    } else if (char === '"') inString = opens.length > 0;
    else if (char === "{") opens.push(at);
    else if (char === "}") {
      const start = opens.pop();
      if (start === undefined || opens.length > 3) continue;
      const value = parse(text.slice(start, at + 1));
      if (value !== undefined) found.push({ start, end: at + 1, value });
    }
  }
  return found;
}

function candidatesIn(text: string): Candidate[] {
  const whole = parse(text);
  // The object was encoded twice, as a JSON string.
  if (typeof whole === "string") return [{ start: 0, end: text.length, value: parse(whole) }];
  return objectsIn(text);
}

/** The value that a reply was accepted as, read again from its recorded bytes. */
export function acceptedValue(text: string, [start, end]: [number, number]): unknown {
  const value = parse(Buffer.from(text).toString("utf8", start, end));
  return typeof value === "string" ? parse(value) : value;
}

/** A reply's schema is used a few times at most, so compiling it costs more than it saves. */
const PARSING = { ...parseOptions, jitless: true };

const invalid = (...problems: string[]): Judgement => ({ outcome: "invalid", problems });

function wordLimit(reply: unknown, most: number): ReplyFinding[] {
  const words = countWords(stringsIn(reply).join(" "));
  const message = `The reply has ${words} words, and the limit is ${most}.`;
  return words > most ? [{ weight: "soft", message }] : [];
}

/** Accepts the one object in `text` that fits the schema, whatever is wrapped around it. */
export function judge(
  {
    prompt,
    parts,
    envelope,
    canSpareRepair,
  }: Pick<ModelRequest, "prompt" | "parts"> &
    Partial<Pick<ModelRequest, "envelope" | "canSpareRepair">>,
  text: string,
): Judgement {
  if (text.trim() === "") return invalid("The reply was empty.");
  const field = envelope?.field;
  const parsed = candidatesIn(text)
    // What is wrong with a reply is not that its envelope lacks the reply's fields.
    .filter(({ value }) => !(field && (value as Record<string, unknown> | null)?.[field]))
    .map((one) => ({ ...one, result: prompt.schema.safeParse(one.value, PARSING) }))
    .toSorted((a, b) => b.end - b.start - (a.end - a.start));
  const valid = parsed.filter(({ result }) => result.success);
  if (new Set(valid.map(({ result }) => JSON.stringify(result.data))).size > 1) {
    return invalid("The reply held more than one answer.");
  }
  const best = valid[0] ?? parsed[0];
  if (!best) return invalid("The reply held no whole JSON object.");
  if (!best.result.success) {
    const errors = fieldErrors(best.result.error).slice(0, 6);
    return invalid(
      ...errors.map((e) => clip(`${e.pointer.slice(1) || "reply"}: ${e.detail}`, 400)),
    );
  }

  const reply = best.result.data as Record<string, unknown>;
  const findings = [
    ...(prompt.check?.(reply as never) ?? []),
    ...wordLimit(reply, prompt.mostWords),
  ];
  const hard = findings.filter(({ weight }) => weight === "hard");
  if (hard.length > 0) return invalid(...hard.map(({ message }) => message));
  const has = (weight: ReplyFinding["weight"]): boolean =>
    findings.some((one) => one.weight === weight);
  return {
    outcome: has("soft") || (has("optional") && canSpareRepair?.()) ? "flawed" : "answered",
    problems: findings.map(({ message }) => message),
    reply,
    derived: prompt.derive?.(reply as never, parts) ?? {},
    accepted: [byteLength(text.slice(0, best.start)), byteLength(text.slice(0, best.end))],
  };
}

/** As `judge`, for a turn that may have asked for look-ups. If it has answered as well, the answer counts. */
export function judgeTurn(request: ModelRequest, text: string): Judgement & { looksUp: boolean } {
  const { asks = false, mayAsk } = request.retrieval ?? {};
  const answer = judge(request, text);
  const ask =
    mayAsk &&
    answer.outcome === "invalid" &&
    judge({ prompt: { parts: [], schema: mayAsk, mostWords: Infinity }, parts: [] }, text);
  return ask && ask.outcome !== "invalid"
    ? { ...ask, looksUp: true }
    : { ...answer, looksUp: asks };
}
