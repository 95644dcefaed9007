// The request that `ask` sends: a file's, if there is one, under the flags.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { stripComments } from "jsonc-parser";
import { isScalar, isSeq, parseDocument, visit } from "yaml";
import type { Source } from "../../client/files/collector.ts";
import { evidenceProblems, splitItems } from "../../client/files/items.ts";
import type { CreateRequest } from "../../client/types.ts";
import { textOf } from "../../core/base/decode.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { readStdin } from "../terminal/stdin.ts";
import {
  budgetOf,
  effortOf,
  given,
  modelsOf,
  stockOf,
  type EvidenceFlags,
  type ModelFlags,
  type OutputFlags,
  type PanelFlags,
} from "./flags.ts";
import type { ListFlags } from "./lists.ts";
import { gapsOf } from "./sources.ts";

export interface AskFlags extends EvidenceFlags, ListFlags, ModelFlags, OutputFlags, PanelFlags {
  request?: string;
  template?: string;
  dryRun?: boolean;
  authority?: string;
  requiredOutput?: string;
  protocol?: string;
  reference?: string;
  follows?: string;
  includePreviousVerdict?: boolean;
  supersedes?: boolean;
  reviewAt?: string;
  idempotencyKey?: string;
}

/** The service checks its fields, and names any that is wrong. */
export type Draft = Partial<CreateRequest>;

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** YAML reads a ticket such as 0123 as a number, and ends a text at a # that follows a space. */
function asWritten(text: string): unknown {
  const document = parseDocument(text, { logLevel: "error", merge: true });
  if (document.errors[0]) throw document.errors[0];
  const options = document.get("options");
  for (const node of [document.get("reference", true), ...(isSeq(options) ? options.items : [])])
    if (isScalar(node) && typeof node.value === "number") node.value = node.source;
  visit(document, {
    Scalar(_, { type, value, comment }) {
      if (type === "PLAIN" && typeof value === "string" && /^\d/.test(comment ?? ""))
        throw new Error(`The # after "${value}" begins a comment, so put that text in quotes`);
    },
  });
  return document.toJS();
}

function parsed(bytes: Buffer, name: string): Draft {
  let request: unknown;
  try {
    const text = textOf(bytes).replace(/\r\n?/g, "\n");
    request = asWritten(/\.jsonc?$/i.test(name) ? stripComments(text, " ") : text);
  } catch (error) {
    const why = (error as Error).message;
    throw new Failure(`${name} cannot be read as JSON or YAML. ${why.split(/:?\n/)[0]}.`);
  }
  if (!isMap(request)) throw new Failure(`${name} must hold one request, with a "question".`);
  const { evidence } = request;
  if (evidence !== undefined && !(Array.isArray(evidence) && evidence.every(isMap)))
    throw new Failure(`In ${name}, evidence must be a list of items, each with "text" or "file".`);
  for (const field of ["panel", "models", "budget"]) {
    if (request[field] !== undefined && !isMap(request[field]))
      throw new Failure(`In ${name}, ${field} must hold named fields.`);
  }
  const problems = evidenceProblems(evidence ?? []);
  if (problems.length > 0) throw new Failure(problems.join("\n"));
  return request;
}

/** An item's `file` is a path from the request file's folder. */
export async function readRequest(file: string | undefined): Promise<[Draft, Source[]]> {
  if (file === undefined) return [{}, []];
  let bytes: Buffer;
  try {
    bytes = file === "-" ? await readStdin() : readFileSync(file);
  } catch (error) {
    throw fileFailure(`read ${file}`, error);
  }
  const { evidence = [], ...request } = parsed(bytes, file === "-" ? "Standard input" : file);
  const [written, sources] = splitItems(evidence, dirname(file));
  return [{ ...request, evidence: written }, sources];
}

function merged<T extends object>(base: T | undefined, over: T): T | undefined {
  return Object.keys(over).length > 0 ? { ...base, ...over } : base;
}

/** All but the lists, for which what lies beneath the request must be known. */
export function withFlags(base: Draft, flags: AskFlags): Draft {
  const stock = stockOf(flags);
  const implied = Object.keys(stock).length > 0 ? "panel" : undefined;
  return {
    ...base,
    ...effortOf(flags),
    ...given({
      template: flags.template,
      authority_boundary: flags.authority,
      required_output: flags.requiredOutput,
      evidence: [...(base.evidence ?? []), ...gapsOf(flags)],
      protocol: flags.protocol ?? base.protocol ?? implied,
      panel: merged(base.panel, given({ size: flags.size, ...stock })),
      models: merged(base.models, modelsOf(flags)),
      budget: merged(base.budget, budgetOf(flags)),
      reference: flags.reference,
      follows: flags.follows,
      include_previous_verdict: flags.includePreviousVerdict,
      supersedes: flags.supersedes,
      review_at: flags.reviewAt,
    }),
  };
}
