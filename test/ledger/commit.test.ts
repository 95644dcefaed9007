import { describe, expect, test } from "vitest";
import { brokenInvariants } from "../../core/engine/invariants.ts";
import { CAUSE } from "../support/drafts.ts";
import { useLedger } from "../support/ledger.ts";

const { ledger, begin } = await useLedger();

const { council: complete, calls } = await (await begin()).finish();
const parent = await ledger.manifest(complete.parent_manifest_id);
const [analysis, critique] = complete.rounds;

const moving = { status: "in_progress", ruling: null, dissent: [] };
const open = { ...calls[0], turn: "another", submission: null, outcome: "lost", lease_until: 1 };
const pending = { id: "A1", subject: "ruling", status: "pending", epoch: 1 };

describe("each invariant catches its own breach", () => {
  test("and none objects to a sound revision", () => {
    expect(brokenInvariants({ parent, child: complete, calls })).toEqual([]);
  });

  test.each([
    [/follows the lifecycle/, {}, { parent: { ...parent, status: "exhausted" } }],
    [/blocker/, { blocker: { kind: "paused" } }],
    [/exhaustion/, { ...moving, status: "exhausted" }],
    [/ruling is set exactly/, { status: "in_progress" }],
    [/draft has spent nothing/, { ...moving, status: "draft" }],
    [/archived/, { ...moving, archived: true }],
    [/epoch rises/, { evidence_pack_id: "another" }],
    [/superseded exactly/, { rounds: [{ ...analysis, superseded: true }, critique] }],
    [
      /at most one submission/,
      {
        rounds: [
          analysis,
          { ...critique, submissions: critique.submissions.with(0, critique.submissions[1]) },
        ],
      },
    ],
    [/fixed from the start/, { brief: { ...complete.brief, constraints: ["New"] } }],
    [/budget and the models/, { models: { ...complete.models, fallback: ["b"] } }],
    [/no two attempts/, { setup: { ...complete.setup, earlier_attempts: ["same", "same"] } }],
    [/ever dropped/, { rounds: [analysis] }],
    [/exactly the finished turns/, { controller_turns: [] }],
    [
      /sum of the settled calls/,
      { spend: { ...complete.spend, tokens: complete.spend.tokens + 1 } },
    ],
    [/never falls/, { spend: { ...complete.spend, tokens: 0 } }],
    [/past a limit/, { budget: { ...complete.budget, model_calls: 6 } }],
    [/calls are open/, {}, { calls: [...calls, open] }],
    [/pending approval/, { approvals: [pending] }],
    [/full rounds/, { rounds: [analysis, { ...critique, seats: [...critique.seats, "S4"] }] }],
    [/one of the options/, { ruling: { ...complete.ruling, option: "Flee" } }],
    [/every approval/, { ruling: { ...complete.ruling, exceeds_authority: true } }],
    [
      /every approval/,
      {
        setup: { ...complete.setup, require_approval: ["ruling"] },
        approvals: [
          {
            ...pending,
            status: "approved",
            proposal: {
              ruling: { ...complete.ruling, decision: "Else" },
              dissent: complete.dissent,
            },
          },
        ],
      },
    ],
  ])("%s", (name, change, rest = {}) => {
    expect(
      brokenInvariants({ parent, child: { ...complete, ...change }, calls, ...rest }),
    ).toContainEqual(expect.objectContaining({ rule: expect.stringMatching(name) }));
  });
});

describe("a commit", () => {
  const commit = (from, council) =>
    ledger.transact(from.council_id, (transaction) =>
      transaction.commit(from, { council, cause: CAUSE }, 3),
    );

  test("that breaks an invariant stores nothing", async () => {
    const head = await ledger.head((await begin()).id);
    await expect(
      commit(head, { ...head, status: "complete", ruling: complete.ruling }),
    ).rejects.toThrow(/full rounds/);
    expect(await ledger.head(head.council_id)).toEqual(head);
  });

  test("on a stale parent cannot fork the chain", async () => {
    const head = await ledger.head((await begin()).id);
    const first = await commit(head, { ...head, tries_since: 1 });
    await expect(commit(head, { ...head, tries_since: 2 })).rejects.toThrow(/UNIQUE/);
    expect((await ledger.head(head.council_id)).manifest_id).toBe(first.manifest_id);
  });
});
