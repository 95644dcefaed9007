// What a brief may demand of any ruling: a required output, and keeping within an authority.
import { z } from "zod";
import { gist } from "../../base/text.ts";
import type { Brief, Ruling } from "../../record/council.ts";
import { line, section, type Block } from "../../wording/document.ts";
import type { ReplyFinding } from "../protocol.ts";
import { softIf } from "./findings.ts";
import { prose } from "./reply-fields.ts";

export interface Demanded {
  required_output?: string;
  exceeds_authority?: boolean;
}

export interface Demands {
  hasOutput: boolean;
  hasBoundary: boolean;
}

export const demandsOf = ({ required_output, authority_boundary }: Brief): Demands => ({
  hasOutput: required_output !== null,
  hasBoundary: authority_boundary !== null,
});

/** A field is asked for only where the brief gives it a meaning. */
export const demandFields = ({ hasOutput, hasBoundary }: Demands): z.ZodRawShape => ({
  ...(hasOutput && {
    required_output: prose(
      "Deliver what the brief requires, for your decision, in full sentences. Do not repeat the request.",
    ),
  }),
  ...(hasBoundary && {
    exceeds_authority: z
      .boolean()
      .describe("True only if the decision itself does what the authority boundary forbids."),
  }),
});

export const demandWords = ({ required_output }: Brief): number => (required_output ? 300 : 0);

/** A small model fills a field by copying what it was meant to answer. */
export const echoes = (field: string, asked: string | null, given?: string): ReplyFinding[] =>
  softIf(
    !!asked && !!given && gist(asked) === gist(given),
    `${field} only repeats the brief. Answer it.`,
  );

export const checkDemands = (brief: Brief, reply: Demanded): ReplyFinding[] =>
  echoes("required_output", brief.required_output, reply.required_output);

export const demandsMet = (reply: Demanded) => ({
  required_output: reply.required_output ?? null,
  exceeds_authority: reply.exceeds_authority ?? false,
});

export const authorityBlocks = (ruling: Ruling): Block[] =>
  ruling.exceeds_authority ? [line("Authority", "This goes past the boundary in the brief.")] : [];

export const outputBlocks = ({ required_output: output }: Ruling): Block[] =>
  section("Required output", typeof output === "string" ? [output] : []);
