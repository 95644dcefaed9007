// A workspace's settings in the config file, and its spend as callers get it.
import { z } from "zod";
import { approvableSchema } from "../record/council.ts";
import { budgetRequest, editRequest } from "./requests.ts";
import { workspaceNameSchema } from "./roles.ts";
import { templateSchema, templatesSchema } from "./templates.ts";

const workspaceSchema = z
  .strictObject({
    providers: z.array(z.string()).min(1),
    models: editRequest.shape.models.unwrap(),
    templates: z.record(
      templatesSchema.keyType,
      z.preprocess((given) => (given === "shared" ? null : given), templateSchema.nullable()),
    ),
    require_template: z.boolean(),
    require_approval: z.array(approvableSchema),
    approvers: z.int().min(1).max(10),
    budget_ceiling: budgetRequest,
    monthly_limit_usd: z.number().nonnegative().max(1e9),
  })
  .partial();
export type WorkspaceConfig = z.infer<typeof workspaceSchema>;

export const workspacesSchema = z.record(workspaceNameSchema, workspaceSchema.nullable(), {
  error: "a workspace is a mapping, named by up to 40 lower-case letters, digits, _ and -",
});

const amounts = {
  cost_usd: z.number().describe("With each call in flight at its reservation"),
  tokens: z.int(),
  model_calls: z.int(),
  unpriced_calls: z.int().describe("Those whose cost is not known, and so not counted"),
};
const shares = z.array(z.object({ name: z.string(), ...amounts }));

export const spendingView = z.object({
  workspace: z.string(),
  monthly_limit_usd: z.number().nullable(),
  months: z
    .array(
      z.object({
        month: z.string().describe("Such as 2027-03, in UTC"),
        ...amounts,
        by_model: shares,
        by_person: shares.describe("By who started each council"),
      }),
    )
    .describe("The latest first"),
});
export type Spending = z.infer<typeof spendingView>;
