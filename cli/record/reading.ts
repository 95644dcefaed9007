// show, log, diff, report and evidence. A bundle is verified first, so that what is read is what was checked.
import { citedIn, viewCited, viewItem } from "../../api/evidence-views.ts";
import { viewRecord } from "../../api/views.ts";
import { Failure, fileFailure } from "../../core/base/failure.ts";
import { isoTime, plural } from "../../core/base/text.ts";
import { unsupportedIn } from "../../core/claims/marks.ts";
import { originOf } from "../../core/evidence/pack.ts";
import type { Pack } from "../../core/evidence/pack.ts";
import type { Manifest } from "../../core/record/council.ts";
import { HAS_GAPS, WITHHELD } from "../../core/record/gaps.ts";
import { differences } from "../../core/reports/changes.ts";
import type { Life } from "../../core/reports/life.ts";
import { renderReport, type ReportOptions } from "../../core/reports/report.ts";
import type { Edit } from "../../core/wording/edits.ts";
import { entryInWords, markInWords, standOf } from "../../core/wording/phrases.ts";
import { readChain } from "../../ledger/manifests.ts";
import { readPack } from "../../ledger/packs.ts";
import { verifyFile } from "../../ledger/bundle-file.ts";
import { asJson, plain } from "../terminal/style.ts";
import { readableOf, type Readable } from "../../ledger/reading.ts";
import { citedInWords, packInWords } from "./items.ts";
import { isBundle } from "./target.ts";
import type { Trusting } from "./commands.ts";
import { annexLine, commentLines, REHEARSED, rows, rulingLine } from "./print.ts";
import { trustOf } from "./outside.ts";
import { verdictLines } from "./verify.ts";

interface Opened {
  chain: Manifest[];
  /** What came after the head, and so nothing for an earlier revision. */
  lifeOf: (manifest: Manifest) => Life;
  /** The head, unless a number is given. */
  at: (revision?: number) => Promise<[Manifest, Pack]>;
  packOf: (cited: Pick<Manifest, "evidence_pack_id">) => Promise<Pack>;
}

async function opened({ blocks, head, life }: Readable): Promise<Opened> {
  const chain = await readChain(blocks, head);
  const packOf: Opened["packOf"] = (cited) => readPack(blocks, cited.evidence_pack_id);
  async function at(revision = chain.length): Promise<[Manifest, Pack]> {
    const manifest = chain[revision - 1];
    if (!manifest)
      throw new Failure(`There is no revision ${revision}. The last is ${chain.length}.`);
    return [manifest, await packOf(manifest)];
  }
  const lifeOf: Opened["lifeOf"] = ({ manifest_id }) => (manifest_id === head ? life : {});
  return { chain, at, packOf, lifeOf };
}

async function print(
  target: string,
  options: Trusting,
  write: (council: Opened) => string | Promise<string>,
): Promise<void> {
  const trust = await trustOf(options);
  const show = async (source: Readable): Promise<void> =>
    console.log((await write(await opened(source))).trimEnd());

  if (!isBundle(target)) {
    if (trust.keys.length > 0 || trust.head)
      throw new Failure("--key and --head check a bundle. Export one first.");
    const { withCouncil } = await import("./by-id.ts");
    return withCouncil(target, show);
  }
  await verifyFile(target, trust, async (result, bundle) => {
    console.error(verdictLines(result).join("\n"));
    if (result.verdict === "faulty") process.exitCode = 1;
    // It is too new to be read.
    else if (!result.summary) process.exitCode = 3;
    // A record that holds together is shown even so: whoever found a fault needs to look into it.
    if (!bundle || !result.summary) return;
    await show(await readableOf(bundle, result.summary)).catch((error: unknown) => {
      if (result.verdict !== "faulty" || error instanceof Failure) throw error;
      console.error(
        "It is too far from what its protocol writes to be shown this way. Try `council show --json`.",
      );
    });
  }).catch((error: unknown) => {
    throw fileFailure(`read ${target}`, error);
  });
}

export const show = (target: string, options: Trusting & { revision?: number }): Promise<void> =>
  print(target, options, async ({ at, lifeOf }) => {
    const [manifest, pack] = await at(options.revision);
    const view = viewRecord(manifest);
    if (options.json) return asJson(view);
    const [{ spend }, { annex = [] }] = [view, lifeOf(manifest)];
    return rows({
      Council: `${view.council_id} (${view.protocol}), ${view.status} at revision ${view.revision}${view.archived ? ", archived" : ""}`,
      Manifest: view.manifest_id,
      Rehearsal: view.rehearsal && REHEARSED,
      Gaps: view.has_gaps && HAS_GAPS,
      Question: view.brief.question,
      Stop: view.blocker?.message ?? view.exhaustion?.message,
      Ruling: rulingLine(view.ruling),
      Unsupported: unsupportedIn(view.ruling).map((one) => `${one.claim} ${markInWords(one)}`),
      Dissent: view.dissent.map((one) => `${one.persona_id}, ${standOf(one)}: ${one.rationale}`),
      Comments: commentLines(view.comments),
      Since: annex.map((entry) =>
        annexLine({ ...entry, what: entryInWords(entry), at: isoTime(entry.at) }),
      ),
      [view.supersedes && view.ruling ? "Supersedes" : "Follows"]: view.followed?.council_id,
      Template: view.template?.name,
      Notes: [...view.notices, ...(view.attempt ? [`This is ${view.attempt}.`] : [])],
      Seats: view.personas.map(({ id, expertise }) => `${id}: ${expertise}`),
      Rounds: view.rounds.map(
        (round) =>
          `${round.number}, ${round.kind}: ${round.submissions.length} of ${round.seats.length}${round.superseded ? " (superseded)" : ""}`,
      ),
      Evidence: pack.items.map(
        (item) =>
          `${item.id}: ${originOf(item) ?? "no source"} (${item.label ?? "unlabelled"}, ${item.as_of ?? "undated"})${item.content.isWithheld ? ` ${WITHHELD}` : ""}`,
      ),
      Approvals: view.approvals.map(
        (one) =>
          `${one.id}, the ${one.subject}: ${one.status}${one.decided_by ? ` (${one.decided_by})` : ""}`,
      ),
      Spend: `${plural(spend.model_calls ?? 0, "call")}, ${plural(spend.tokens ?? 0, "token")}, ${spend.cost_usd ?? "unknown"} USD`,
    }).join("\n");
  });

export const log = (target: string, options: Trusting): Promise<void> =>
  print(target, options, ({ chain }) => {
    const items = chain.map(({ revision, manifest_id, created_at, status, cause }) => ({
      revision,
      manifest_id,
      created_at: isoTime(created_at),
      status,
      cause,
    }));
    if (options.json) return asJson({ items });
    const lines = items.map(
      ({ revision, manifest_id, created_at, status, cause: { type, actor, note } }) => {
        const what = plain(`${type}, by ${actor}${note ? `: ${note}` : ""}`);
        return `${String(revision).padStart(3)}  ${created_at}  ${status.padEnd(11)}  ${what}\n     ${manifest_id}`;
      },
    );
    return lines.join("\n");
  });

/** As git marks changed words. */
const editInWords = ({ type, text }: Edit): string =>
  ({ same: text, removed: `[-${text}-]`, added: `{+${text}+}`, left_out: " (and more)" })[type];

export const diff = (
  target: string,
  options: Trusting & { from?: number; to?: number },
): Promise<void> =>
  print(target, options, async ({ chain, at }) => {
    const { to = chain.length, from = Math.max(1, to - 1) } = options;
    const items = differences(await at(from), await at(to));
    if (options.json) return asJson({ from, to, items });
    const lines = items.flatMap(({ field, before, after, edits }) => [
      plain(field),
      ...(before === null ? [] : [`  - ${asJson(before)}`]),
      ...(after === null ? [] : [`  + ${asJson(after)}`]),
      ...(edits ? [`  ~ ${plain(edits.map(editInWords).join(""))}`] : []),
    ]);
    return [
      `From revision ${from} to ${to}${items.length > 0 ? ":" : ", nothing differs."}`,
      ...lines,
    ].join("\n");
  });

export const report = (
  target: string,
  options: Trusting & ReportOptions & { revision?: number },
): Promise<void> =>
  print(target, options, async ({ at, packOf, lifeOf }) => {
    const [manifest] = await at(options.revision);
    const report = await renderReport(manifest, packOf, {
      ...options,
      ...lifeOf(manifest),
    });
    return options.format === "json" ? asJson(JSON.parse(report)) : report;
  });

export const evidence = (
  target: string,
  options: Trusting & { show?: string; revision?: number },
): Promise<void> =>
  print(target, options, async ({ at }) => {
    const [, pack] = await at(options.revision);
    if (options.show) return citedInWords(viewCited(citedIn(pack, options.show)), options);
    return packInWords(
      {
        evidence_pack_id: pack.id,
        evidence: pack.items.map((item) => viewItem(item, !item.content.file)),
      },
      options,
    );
  });
