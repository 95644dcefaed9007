// A pack's items as the API shows them.
import type { z } from "zod";
import { Refusal } from "../core/base/refusal.ts";
import type { itemView, passageView } from "../core/contract/responses.ts";
import { findCited, type Pack, type PackItem, type Passage } from "../core/evidence/pack.ts";

export const viewPassage = ({ id, locator, text }: Passage): z.infer<typeof passageView> => ({
  id,
  locator,
  text,
});

export function viewItem(
  { id, label, source, as_of, git, content }: PackItem,
  withText: boolean,
): z.infer<typeof itemView> {
  const { file } = content;
  return {
    id,
    label,
    source,
    as_of,
    git,
    ...(file && {
      file: file.name,
      encoding: file.encoding,
      about: { size: file.size, read_as: file.read_as, notes: file.notes },
    }),
    ...(content.salt && { sealed: true, salt: content.salt }),
    ...(content.isWithheld && { withheld: true }),
    ...(withText && !content.isWithheld && { text: content.bytes.toString() }),
  };
}

export function citedIn(pack: Pack, citation: string): { item: PackItem; passage: Passage | null } {
  const [id = ""] = citation.split(".");
  if (findCited(pack, id)?.item.content.isWithheld)
    throw new Refusal("not_found", `${id} is withheld or erased.`, { withheld: true });
  const found = findCited(pack, citation);
  if (!found) throw new Refusal("not_found", "The council's pack has no such item or passage.");
  return found;
}

export const viewCited = ({
  item,
  passage,
}: ReturnType<typeof citedIn>): z.infer<typeof itemView> => ({
  ...viewItem(item, !passage),
  ...(passage && { passages: [viewPassage(passage)] }),
});
