// The evidence that a file of requests lists: items that are written out, and paths.
import { resolve } from "node:path";
import { z } from "zod";
import { fieldErrors, parseOptions } from "../../core/base/refusal.ts";
import { offeredEvidence } from "../../core/evidence/offers.ts";
import type { OfferedItem } from "../types.ts";
import type { Source } from "./collector.ts";

export const problemsIn = (error: z.ZodError, field?: string): string[] =>
  fieldErrors(error).map(({ pointer, detail }) => {
    const path = [field, ...pointer.split("/")].filter(Boolean).join(".");
    return path ? `${path}: ${detail}` : detail;
  });

/** Checked here, since the service sees the items in another order. */
export function evidenceProblems(items: unknown[]): string[] {
  const { error } = offeredEvidence.safeParse(items, parseOptions);
  return error ? problemsIn(error, "evidence") : [];
}

/** The items that are written out, and the paths that the others name from `folder`. Each is numbered by its place. */
export function splitItems(offered: OfferedItem[], folder: string): [OfferedItem[], Source[]] {
  const isFile = ({ text }: OfferedItem): boolean => text === undefined;
  const items = offered.map((item, at) => {
    const id = `E${at + 1}`;
    return offered.some((other) => other.id === id) ? item : { id, ...item };
  });
  return [
    items.filter((item) => !isFile(item)),
    items
      .filter(isFile)
      .map(({ file = "", ...labels }) => ({ ...labels, path: resolve(folder, file) })),
  ];
}
