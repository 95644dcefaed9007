// How decisions turned out, as callers get it.
import { z } from "zod";
import { ENOUGH } from "../base/statistics.ts";

const interval = z.tuple([z.number(), z.number()]).describe("At 95%");
const share = z.number().describe("The share that turned out right. A mixed outcome counts a half");

const groupView = z.object({
  name: z.string().nullable(),
  decisions: z.int(),
  right: z.int(),
  wrong: z.int(),
  mixed: z.int(),
  too_few: z.boolean().describe(`There are fewer than ${ENOUGH}, so the figures say little`),
  confidence: z.number().describe("The mean of what the rulings stated"),
  accuracy: share,
  accuracy_interval: interval,
  brier: z.number().describe("0 is perfect, and always saying 50% scores 0.25"),
  brier_interval: interval,
  bands: z
    .array(
      z.object({
        decisions: z.int(),
        confidence: z.number(),
        accuracy: share,
        accuracy_interval: interval,
      }),
    )
    .describe("By tenths of confidence"),
});
export type TrackGroup = z.infer<typeof groupView>;

export const trackRecordView = z.object({
  decisions: z.int(),
  too_few: z.boolean(),
  erased: z
    .int()
    .describe("How many more have an outcome, but are left out since their ruling is erased"),
  rehearsals: z.int().describe("How many of them a stand-in made"),
  overall: groupView.nullable(),
  by_protocol: z.array(groupView),
  by_model: z.array(groupView).describe("By the controller's"),
  by_template: z.array(groupView),
});
export type TrackRecord = z.infer<typeof trackRecordView>;
