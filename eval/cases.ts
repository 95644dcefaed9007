// The file of labelled questions, or of labelled claims.
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { z } from "zod";
import type { Source } from "../client/files/collector.ts";
import { evidenceProblems, problemsIn, splitItems } from "../client/files/items.ts";
import { isSame } from "../client/shown/words.ts";
import type { CreateRequest, OfferedItem } from "../client/types.ts";
import { textOf } from "../core/base/decode.ts";
import { Failure } from "../core/base/failure.ts";
import { text } from "../core/base/fields.ts";
import { parseOptions, unknownField } from "../core/base/refusal.ts";
import { createRequest } from "../core/contract/requests.ts";

export interface Case {
  /** A claim is asked as a question, with its passage for evidence. */
  kind: "question" | "claim";
  id: string;
  /** Its file and line, for an error. */
  place: string;
  /** One of the options, as the option is written. No request holds it. */
  answer: string;
  request: CreateRequest & { question: string; options: string[]; evidence: OfferedItem[] };
  sources: Source[];
  /** Of what is asked, as the line writes it. With the seed, it decides the case's place in a sample. */
  mark: string;
}

const briefFields = createRequest.pick({
  question: true,
  options: true,
  success_criteria: true,
  constraints: true,
  authority_boundary: true,
  required_output: true,
}).shape;

const item = z.union([z.string(), z.looseObject({})]);

const lineSchema = z.strictObject(
  {
    id: z.union([text(200), z.number()], "must be text or a number").optional(),
    ...briefFields,
    answer: z.union([z.string(), z.boolean()], "must be the right option, or true or false"),
    evidence: z
      .union([z.string(), z.array(item)], "must be text, or a list of texts and items")
      .optional(),
    metadata: z.unknown().optional(),
  },
  unknownField('Put anything of your own under "metadata"'),
);

const MOST_SHOWN = 10;

const inKeyOrder = (_: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** A file that is saved again with its fields in another order must find the same councils. */
export const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value, inKeyOrder)).digest("hex");

/** The case, or what is wrong with it. `place` is its line or its row. */
function questionOf(json: unknown, place: string, file: string): Case | string[] {
  const { data, error } = lineSchema.safeParse(json, parseOptions);
  if (error) return problemsIn(error);
  const { id = place, answer: given, evidence = [], metadata: _, ...brief } = data;
  const options = brief.options?.length ? brief.options : ["Yes", "No"];
  const said = given === true ? "yes" : given === false ? "no" : given;
  const answer = options.find((option) => isSame(option, said));
  if (answer === undefined)
    return [`answer: must be one of the options, ${options.map((one) => `"${one}"`).join(", ")}`];
  const items = [evidence].flat().map((one) => (typeof one === "string" ? { text: one } : one));
  const problems = evidenceProblems(items);
  if (problems.length > 0) return problems;
  const [written, sources] = splitItems(items, dirname(file));
  const request = { ...brief, options, evidence: written };
  const mark = digest([brief, items]);
  return {
    kind: "question",
    id: String(id),
    place: `${file}, ${place}`,
    answer,
    request,
    sources,
    mark,
  };
}

const LABELS = ["supported", "unsupported"];

const claimSchema = z.looseObject({
  id: lineSchema.shape.id,
  claim: text(20_000),
  passage: text(100_000),
  label: z.preprocess(
    (label) =>
      typeof label === "boolean" ? LABELS[Number(!label)] : String(label).trim().toLowerCase(),
    z.enum(LABELS, 'must be "supported" or "unsupported"'),
  ),
});

function claimOf(json: unknown, place: string, file: string): Case | string[] {
  const { data, error } = claimSchema.safeParse(json, parseOptions);
  if (error) return problemsIn(error);
  const { id = place, claim, passage, label: answer } = data;
  const request = { question: claim, options: LABELS, evidence: [{ text: passage }] };
  return {
    kind: "claim",
    id: String(id),
    place: `${file}, ${place}`,
    answer,
    request,
    sources: [],
    mark: digest([claim, passage]),
  };
}

/** A line's value, or the error in it. */
function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    return error;
  }
}

/** One list, or one value on each line. */
function rowsOf(file: string, bytes: Buffer): { place: string; value: unknown }[] {
  const whole = textOf(bytes);
  if (/^\s*\{\s*[\r\n]/.test(whole))
    throw new Failure(`${file} must have one question on each line. jq -c . makes it so.`);
  if (/^\s*\[/.test(whole)) {
    const rows = parsed(whole);
    if (!Array.isArray(rows))
      throw new Failure(`${file} begins as a list, and is not JSON: ${(rows as Error).message}`);
    return rows.map((value: unknown, at) => ({ place: `row ${at + 1}`, value }));
  }
  // Files that were joined may each have had a byte order mark.
  const lines = whole.split(/\r\n|[\r\n]/).map((line) => line.trim());
  return lines.flatMap((line, at) =>
    line ? { place: `line ${at + 1}`, value: parsed(line) } : [],
  );
}

/** Any bad line is an error, since a question that is dropped in silence would change the score. */
export function parseCases(file: string, bytes: Buffer): Case[] {
  const [cases, problems]: [Case[], string[]] = [[], []];
  const firstPlaces = new Map<string, string>();
  const rows = rowsOf(file, bytes);
  const caseOf = rows.some(({ value }) => Object.hasOwn(value ?? {}, "claim"))
    ? claimOf
    : questionOf;
  for (const { place, value } of rows) {
    const complain = (problem: string): number => problems.push(`${file}, ${place}: ${problem}`);
    const read =
      value instanceof Error ? [`It is not JSON: ${value.message}`] : caseOf(value, place, file);
    if (Array.isArray(read)) {
      read.forEach(complain);
      continue;
    }
    const marks = { id: `id ${read.id}`, [read.kind]: digest([read.request, read.sources]) };
    for (const [what, mark] of Object.entries(marks)) {
      if (firstPlaces.has(mark)) complain(`It repeats the ${what} of ${firstPlaces.get(mark)}.`);
      else firstPlaces.set(mark, place);
    }
    cases.push(read);
  }
  const more = problems.length > MOST_SHOWN ? [`And ${problems.length - MOST_SHOWN} more.`] : [];
  if (problems.length > 0)
    throw new Failure([...problems.slice(0, MOST_SHOWN), ...more].join("\n"));
  if (cases.length === 0) throw new Failure(`${file} has no questions.`);
  return cases;
}

/** In an order that looks random, so a run that stops early is a fair sample. A larger one holds each smaller one. */
export const sampled = (cases: Case[], seed: string, size?: number): Case[] =>
  cases
    .map((one) => ({ one, rank: digest([seed, one.mark]) }))
    .toSorted((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
    .slice(0, size)
    .map(({ one }) => one);
