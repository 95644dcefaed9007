// The file of labelled questions.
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
  id: string;
  /** Its file and line, for an error. */
  place: string;
  /** One of the options, as the option is written. No request holds it. */
  answer: string;
  request: CreateRequest & { options: string[]; evidence: OfferedItem[] };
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

/** The case, or what is wrong with the line. */
function caseOf(line: string, number: number, file: string): Case | string[] {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch (error) {
    return [`It is not JSON: ${(error as Error).message}`];
  }
  const { data, error } = lineSchema.safeParse(json, parseOptions);
  if (error) return problemsIn(error);
  const { id = `line ${number}`, answer: given, evidence = [], metadata: _, ...brief } = data;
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
  return { id: String(id), place: `${file}, line ${number}`, answer, request, sources, mark };
}

function linesOf(file: string, bytes: Buffer): string[] {
  let whole: string;
  try {
    whole = textOf(bytes, { fatal: true });
  } catch {
    throw new Failure(`${file} cannot be read as text. Save it as UTF-8.`);
  }
  if (/^\s*(\[|\{\s*[\r\n])/.test(whole)) {
    const filter = whole.trimStart().startsWith("[") ? "'.[]'" : ".";
    throw new Failure(`${file} must have one question on each line. jq -c ${filter} makes it so.`);
  }
  // Files that were joined may each have had a byte order mark.
  return whole.split(/\r\n|[\r\n]/).map((line) => line.trim());
}

/** Any bad line is an error, since a question that is dropped in silence would change the score. */
export function parseCases(file: string, bytes: Buffer): Case[] {
  const [cases, problems]: [Case[], string[]] = [[], []];
  const firstLines = new Map<string, number>();
  for (const [at, line] of linesOf(file, bytes).entries()) {
    if (!line) continue;
    const complain = (problem: string): number =>
      problems.push(`${file}, line ${at + 1}: ${problem}`);
    const read = caseOf(line, at + 1, file);
    if (Array.isArray(read)) {
      read.forEach(complain);
      continue;
    }
    const marks = { id: `id ${read.id}`, question: digest([read.request, read.sources]) };
    for (const [what, mark] of Object.entries(marks)) {
      if (firstLines.has(mark)) complain(`It repeats the ${what} of line ${firstLines.get(mark)}.`);
      else firstLines.set(mark, at + 1);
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
