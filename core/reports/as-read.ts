// A council as people and programs read it: each ground with its mark, and each seat under its own id.
import { memo } from "../base/memo.ts";
import { stringsIn } from "../base/text.ts";
import type { MarkedGround } from "../claims/marks.ts";
import { findProtocol } from "../engine/versions.ts";
import type { Pack } from "../evidence/pack.ts";
import { marksByCode } from "../protocols/checks/by-code.ts";
import { currentRounds, type Manifest } from "../record/council.ts";
import { markerFor } from "../record/marks.ts";
import { isPartial } from "../record/stand-ins.ts";

function withMarks(stored: Manifest, late: MarkedGround[]): Manifest {
  const manifest = { ...stored, ...findProtocol(stored)?.asRead?.(stored) } as Manifest;
  const marked = <Value>(epoch: number, value: Value): Value =>
    markerFor(manifest, epoch, epoch === manifest.epoch ? late : [])(value);
  return {
    ...manifest,
    rounds: manifest.rounds.map((round) => marked(round.epoch, round)),
    approvals: manifest.approvals.map((approval) => marked(approval.epoch, approval)),
    ruling: marked(manifest.epoch, manifest.ruling),
  } as Manifest;
}

export const asRead = memo((manifest: Manifest): Manifest =>
  isPartial(manifest) ? manifest : withMarks(manifest, []),
);

/** A report has the pack at hand, so code checks the claims of a council from before there were checks. */
export function asReported(manifest: Manifest, pack: Pack): Manifest {
  if (manifest.gaps || !findProtocol(manifest)?.skipsChecks) return asRead(manifest);
  const { brief, previous_verdict, answers, approvals, ruling, epoch } = manifest;
  const said = [
    answers.map(({ answer, note }) => [answer, note]),
    approvals.map(({ decided }) => decided?.note),
  ];
  const basis = { pack, brief: stringsIn([brief, previous_verdict, said]).join("\n") };
  const replies = currentRounds(manifest).flatMap(({ submissions }) =>
    submissions.map(({ reply }) => reply),
  );
  const claimants = [...replies, ruling, ...approvals.filter((one) => one.epoch === epoch)];
  return withMarks(
    manifest,
    claimants.flatMap((one) => marksByCode(basis, one)),
  );
}
