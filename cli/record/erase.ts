import { othersInWords, planInWords } from "../../client/shown/withholding.ts";
import { withConnection } from "../connection.ts";
import { confirm } from "../terminal/confirm.ts";
import { asJson, tell } from "../terminal/style.ts";

interface Flags {
  reason: string;
  allWritten?: boolean;
  yes?: boolean;
  json?: boolean;
}

export const erase = (
  prefix: string,
  item: string,
  { reason, allWritten: all_written = false, yes, json }: Flags,
): Promise<void> =>
  withConnection("records", async (connection) => {
    const id = await connection.use((client) => client.resolve(prefix));
    const plan = await connection.use((client) =>
      client.withholding(id, { withhold: [item], all_written, others: true }),
    );
    for (const line of [...planInWords(plan, all_written), ...othersInWords(plan)]) tell(line);
    if (!yes) await confirm("An erasure", "Erase this for good?");
    const erased = await connection.use((client) =>
      client.erase(id, { item, reason, all_written }),
    );
    console.log(
      json
        ? asJson(erased)
        : "It is erased. Backups, exported bundles and the models' providers still have what they had.",
    );
  });
