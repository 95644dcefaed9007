// The invariants again, written from the docs against what the API shows, apart from the product's own.
import { expect } from "vitest";

const NEXT = {
  draft: ["draft", "in_progress"],
  in_progress: ["in_progress", "blocked", "exhausted", "complete"],
  blocked: ["blocked", "in_progress"],
  exhausted: ["exhausted", "in_progress"],
  complete: [],
};

const submissionIds = ({ rounds }) =>
  rounds.flatMap((round) => round.submissions.map(({ id }) => id));

export function expectSoundChain(revisions) {
  expect(revisions[0]).toMatchObject({ revision: 1, status: "draft", parent_manifest_id: null });
  revisions.forEach((now, index) => {
    expect(now.blocker !== null).toBe(now.status === "blocked");
    expect(now.exhaustion !== null).toBe(now.status === "exhausted");
    expect(now.ruling !== null).toBe(now.status === "complete");
    if (now.status !== "complete") expect(now.dissent).toEqual([]);
    for (const round of now.rounds.filter(({ superseded }) => !superseded)) {
      expect(round.evidence_pack_id).toBe(now.evidence_pack_id);
      if (now.status === "complete") expect(round.submissions).toHaveLength(round.seats.length);
    }

    const parent = revisions[index - 1];
    if (!parent) return;
    expect(now.revision).toBe(parent.revision + 1);
    expect(now.parent_manifest_id).toBe(parent.manifest_id);
    expect(NEXT[parent.status]).toContain(now.status);
    expect(submissionIds(now)).toEqual(expect.arrayContaining(submissionIds(parent)));
    if (now.evidence_pack_id !== parent.evidence_pack_id) {
      expect(["evidence_changed", "edited"]).toContain(now.cause.type);
    } else expect(now.cause.type).not.toBe("evidence_changed");
    for (const meter of ["model_calls", "tokens", "cost_usd", "elapsed_seconds"]) {
      expect(now.spend[meter]).toBeGreaterThanOrEqual(parent.spend[meter]);
    }
    for (const meter of ["model_calls", "tokens", "cost_usd", "rounds", "attempts"]) {
      expect(now.spend[meter]).toBeLessThanOrEqual(now.budget[`max_${meter}`]);
    }
  });
}
