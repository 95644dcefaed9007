// A pack's items in a terminal.
import { fileSize, originOf } from "../../client/shown/words.ts";
import type { Item, Pack } from "../../client/types.ts";
import { clip, printable } from "../../core/base/text.ts";
import { WITHHELD } from "../../core/record/gaps.ts";
import { asJson, plain, table, tell } from "../terminal/style.ts";

export function packInWords(pack: Pack, { json }: { json?: boolean }): string {
  if (json) return asJson(pack);
  if (pack.evidence.length === 0) return "The council has no evidence.";
  const rows = pack.evidence.map((item) => [
    item.id,
    item.label ?? "unlabelled",
    item.as_of ?? "undated",
    item.withheld ? WITHHELD : fileSize(item.about?.size ?? Buffer.byteLength(item.text ?? "")),
    plain(originOf(item) ?? clip(item.text ?? "", 200)),
  ]);
  return table(rows, process.stdout);
}

export function citedInWords(item: Item, { json }: { json?: boolean }): string {
  if (json) return asJson(item);
  const [passage] = item.passages ?? [];
  const where = [passage?.id ?? item.id, originOf(item), passage?.locator].filter(Boolean);
  tell(where.join(", "), "dim");
  return printable((passage?.text ?? item.text ?? "").replace(/\r\n?/g, "\n")).trimEnd();
}
