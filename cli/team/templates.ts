import { stringify } from "yaml";
import { Failure } from "../../core/base/failure.ts";
import { printable } from "../../core/base/text.ts";
import { withConnection } from "../connection.ts";
import { asJson, plain, table } from "../terminal/style.ts";

export async function templates(
  name: string | undefined,
  { json }: { json?: boolean },
): Promise<void> {
  const { items } = await withConnection("records", (connection) =>
    connection.use((client) => client.templates()),
  );
  if (name === undefined) {
    const rows = items.map((one) => [one.name, plain(one.description ?? "")]);
    return console.log(json ? asJson({ items }) : table(rows, process.stdout));
  }
  const found = items.find((one) => one.name === name);
  if (!found)
    throw new Failure(
      `There is no template ${name}. There are: ${items.map((one) => one.name).join(", ")}.`,
    );
  const { description, request, locked } = found;
  const config = {
    templates: { [name]: { description: description ?? undefined, request, locked } },
  };
  console.log(json ? asJson(found) : printable(stringify(config)).trimEnd());
}
