import { spendingView } from "../../core/contract/workspaces.ts";
import { monthsOf } from "../../core/reports/spending.ts";
import type { App } from "../context.ts";
import { problems } from "./shapes.ts";

export function spendingRoutes(app: App): void {
  app.get(
    "/v1/spend",
    {
      schema: {
        summary: "The workspace's spend, by month, model and person",
        response: { 200: spendingView, ...problems },
      },
    },
    async ({ context: { ledger, rules } }) => ({
      workspace: rules.name,
      monthly_limit_usd: rules.monthlyMicros === null ? null : rules.monthlyMicros / 1e6,
      months: monthsOf(await ledger.spending.all()),
    }),
  );
}
