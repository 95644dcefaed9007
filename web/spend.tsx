import type { JSX } from "preact";
import { limitInWords, SPEND_COLUMNS, spendRows } from "../client/shown/spending.ts";
import { Once } from "./parts/states.tsx";
import { Table } from "./parts/table.tsx";
import { useTitle } from "./parts/text.tsx";
import { useLoad } from "./requests.ts";
import { useSession } from "./session.ts";

export function SpendPage(): JSX.Element {
  const { client } = useSession();
  const loaded = useLoad((signal) => client.spend({ signal }), []);
  useTitle("Spend");
  return (
    <div class="reading stack">
      <h1>Spend</h1>
      <Once loaded={loaded}>
        {(spending) => (
          <>
            <p class="soft">{limitInWords(spending)}</p>
            {spending.months.length === 0 && <p>Nothing has been spent yet.</p>}
            {spending.months.map((month) => (
              <Table head={[month.month, ...SPEND_COLUMNS]} rows={spendRows(month)} />
            ))}
          </>
        )}
      </Once>
    </div>
  );
}
