// Runs the protocol on the recorded submissions again. Rounds, proposals and the ruling must be what it gives.
import { isDeepStrictEqual } from "node:util";
import { currentRounds, type Manifest } from "../council.ts";
import { findProtocol } from "../protocols/index.ts";
import { replay, type Progress } from "../replay.ts";
import { found, foundIf, type Finding } from "./findings.ts";
import { packOf, type History } from "./history.ts";

const checkRounds = (revision: Manifest, { opened }: Progress): Finding[] =>
  currentRounds(revision).flatMap(({ number, kind, counted, blind, attempt, seats, epoch }) => {
    const due = opened[number - 1];
    const name = `Round ${number} of epoch ${epoch}`;
    if (due?.blind && !blind) return [found("blindness_broken", `${name} should have been blind.`)];
    const same = isDeepStrictEqual(due, { number, kind, counted, blind, attempt, seats });
    return foundIf(
      !same,
      "panel_partial",
      `${name} is not the round, with the seats, that the protocol calls for.`,
    );
  });

function checkOutcome(revision: Manifest, progress: Progress): Finding[] {
  const pending = revision.approvals.find(({ status }) => status === "pending");
  if (pending) {
    const due = progress.on === "approval" && progress.approval === pending;
    return foundIf(
      !due,
      "approval_mismatch",
      `Approval ${pending.id} is not for what the submissions give.`,
    );
  }
  if (revision.status !== "complete") return [];
  switch (progress.on) {
    case "turns":
      return [
        found(
          "panel_partial",
          `The ruling came before ${progress.steps.map(({ key }) => key).join(", ")} was answered.`,
        ),
      ];
    case "answer":
      return [
        found(
          "ruling_differs",
          `The ruling came while the council was waiting on a person (${progress.blocker.kind}).`,
        ),
      ];
    case "approval":
      return [
        found(
          "approval_mismatch",
          `The ${progress.asked.subject} that the submissions give was not approved.`,
        ),
      ];
    case "nothing": {
      const { ruling, dissent, panel } = revision;
      const same = isDeepStrictEqual(
        [progress.verdict, progress.panel],
        [{ ruling, dissent }, panel],
      );
      return foundIf(
        !same,
        "ruling_differs",
        "The ruling, its dissent or its panel is not what the submissions give.",
      );
    }
  }
}

export function checkRulings(history: History): Finding[] {
  return history.revisions.flatMap((revision, index, all) => {
    const endsEpoch = all[index + 1]?.epoch !== revision.epoch;
    const proposes = revision.approvals.length > (all[index - 1]?.approvals.length ?? 0);
    if (!(endsEpoch || proposes || revision.ruling) || !findProtocol(revision)) return [];
    const progress = replay({ council: revision, pack: packOf(history, revision), calls: [] });
    return [...checkRounds(revision, progress), ...checkOutcome(revision, progress)];
  });
}
