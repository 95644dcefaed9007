import { limitInWords, SPEND_COLUMNS, spendRows } from "../../client/shown/spending.ts";
import { withConnection } from "../connection.ts";
import { asJson, plain, table } from "../terminal/style.ts";

export async function spend({ json }: { json?: boolean }): Promise<void> {
  const spending = await withConnection("records", (connection) =>
    connection.use((client) => client.spend()),
  );
  const months = spending.months.map((month) =>
    table(
      [[month.month, ...SPEND_COLUMNS], ...spendRows(month).map((row) => row.map(plain))],
      process.stdout,
    ),
  );
  console.log(json ? asJson(spending) : [limitInWords(spending), ...months].join("\n\n"));
}
