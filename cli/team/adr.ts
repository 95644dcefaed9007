// Which decisions a folder of records gets, under what names, and its index.
import { join } from "node:path";
import type { CouncilClient } from "../../client/client.ts";
import { upTo } from "../../client/shown/listing.ts";
import { shortId } from "../../client/shown/words.ts";
import { hasCode } from "../../client/transport.ts";
import type { Listed } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { clip, plural } from "../../core/base/text.ts";
import type { Life } from "../../core/reports/life.ts";
import { renderReport } from "../../core/reports/report.ts";
import { escapeMarkdown } from "../../core/wording/markdown.ts";
import { readManifest } from "../../ledger/manifests.ts";
import { readPack } from "../../ledger/packs.ts";
import { withConnection } from "../connection.ts";
import { foundAt } from "../record/by-id.ts";
import { plain, tell } from "../terminal/style.ts";
import { AdrFolder, numberOf, type FolderFile } from "./adr-folder.ts";

const INDEX = "index";

const numbered = (number: number): string => String(number).padStart(4, "0");

const slugOf = (question: string): string =>
  (
    question
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]{1,20}/gu) ?? ["decision"]
  )
    .slice(0, 8)
    .reduce((slug, word) => (slug.length < 45 ? `${slug}-${word}` : slug));

async function named(client: CouncilClient, prefix: string): Promise<Listed> {
  const head = await client.get(await client.resolve(prefix));
  if (head.status === "complete") return head;
  throw new Failure(
    `Council ${shortId(head.council_id)} is not complete, so it has no decision to record.`,
  );
}

/** Those asked for, those that the folder has, and whatever superseded any of them. Oldest first. */
async function wanted(
  client: CouncilClient,
  folder: AdrFolder,
  prefixes: string[],
  template?: string,
): Promise<Listed[]> {
  const asked =
    prefixes.length > 0
      ? await Promise.all(prefixes.map((prefix) => named(client, prefix)))
      : (await upTo(Infinity, client, [{ status: ["complete"] }])).items;
  const heads = new Map(
    asked
      .filter((head) => !template || head.template?.name === template)
      .map((head) => [head.council_id, head]),
  );
  const ids = new Set([
    ...heads.keys(),
    ...folder.files.flatMap(({ of }) => (of && of !== INDEX ? of : [])),
  ]);
  for (const id of ids) {
    try {
      const head = heads.get(id) ?? (await client.get(id));
      heads.set(id, head);
      if (head.standing?.superseded_by) ids.add(head.standing.superseded_by);
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
      tell(`Council ${shortId(id)} is not in this store, so no record of it is written.`, "yellow");
    }
  }
  return [...heads.values()].toSorted((a, b) => a.created_at.localeCompare(b.created_at));
}

/** A number is never given twice, and a file keeps its name. Of a record and its copies, the lowest number is the record. */
function namesFor(heads: Listed[], { files }: AdrFolder): NonNullable<Life["records"]> {
  const records = files.filter(({ name }) => numberOf(name) !== null);
  let last = Math.max(0, ...records.map(({ name }) => numberOf(name) ?? 0));
  const names = new Map(
    records.toReversed().flatMap(({ of, name }) => (of && of !== INDEX ? [[of, name]] : [])),
  );
  for (const { council_id, manifest_id, brief } of heads.filter(
    (head) => !names.has(head.council_id),
  )) {
    // Its comment may have been taken off, or it may have come from `council report`.
    const unmarked = records.find(
      ({ of, text }) => of === null && text.includes(`--head ${manifest_id}`),
    );
    names.set(council_id, unmarked?.name ?? `${numbered(++last)}-${slugOf(brief.question)}.md`);
  }
  return new Map(
    [...names].map(([id, file]) => [id, { file, name: `ADR-${numbered(numberOf(file) ?? 0)}` }]),
  );
}

/** As a line of its own, in front matter, a list or bold; or as the line under a heading. */
const fieldIn = (text: string, name: string): string | undefined =>
  new RegExp(`^(?:[*_ -]*${name}[*_]*:[*_]* *["']?|[#=]+ ${name}\\n+)(.+?)["']?$`, "im").exec(
    text,
  )?.[1];

function rowOf({ name, text }: FolderFile): string {
  const title = /^[#=] (.+)/m.exec(text.replace(/^---\n[^]*?\n---\n/, ""))?.[1];
  const cells = [title, fieldIn(text, "status"), fieldIn(text, "date")].map((cell = "") =>
    escapeMarkdown(clip(cell.replace(/\\(?=\W)|\u2060/g, ""), 200)),
  );
  return `| [ADR-${numbered(numberOf(name) ?? 0)}](<${encodeURIComponent(name)}>) | ${cells.join(" | ")} |\n`;
}

const indexOf = ({ files }: AdrFolder): string =>
  `# Decisions\n\n| Record | Question | Status | Date |\n| --- | --- | --- | --- |\n${files
    .filter(({ name, text }) => text && numberOf(name) !== null)
    .map(rowOf)
    .join("")}`;

export async function adr(
  path: string,
  prefixes: string[],
  { template }: { template?: string },
): Promise<void> {
  const folder = new AdrFolder(path);
  function write(name: string, of: string, text: string): void {
    const [done, file] = [folder.write(name, of, text), join(path, name)];
    if (done === "Edited")
      tell(
        `${file} is out of date, but it was edited, so it is left alone. Undo the edit to have it refreshed.`,
        "yellow",
      );
    else if (done !== "Current") console.log(plain(`${done} ${file}`));
  }

  const heads = await withConnection("records", (connection) =>
    connection.use(async (client) => {
      const all = await wanted(client, folder, prefixes, template);
      const records = namesFor(all, folder);
      for (const head of all) {
        const { blocks, life } = await foundAt(client, head);
        const text = await renderReport(
          await readManifest(blocks, head.manifest_id),
          (cited) => readPack(blocks, cited.evidence_pack_id),
          { format: "adr", rounds: false, ...life, records },
        );
        write(records.get(head.council_id)?.file ?? "", head.council_id, text);
      }
      return all;
    }),
  );
  if (heads.length === 0)
    return tell(
      `There is no complete council${template ? ` of a template named ${template}` : ""}, so nothing was written.`,
    );
  const index =
    folder.files.find(({ of }) => of === INDEX)?.name ??
    ["README.md", "index.md"].find((name) => !folder.find(name));
  if (index) write(index, INDEX, indexOf(folder));
  else tell("README.md and index.md are both someone else's, so there is no index.", "yellow");
  tell(`${path} has ${plural(heads.length, "decision")} from Council.`, "dim");
}
