// The yardstick for a checker: the question is a claim, and the first item of evidence is what it cites.
import { invalidField } from "../base/refusal.ts";
import { BY_CODE, type MarkedGround } from "../claims/marks.ts";
import type { Verdict } from "../record/council.ts";
import { marksOf } from "../record/marks.ts";
import { CHECKER } from "../record/models.ts";
import { groundEntries, list } from "../wording/document.ts";
import { marksByCode } from "./checks/by-code.ts";
import { checkTurn, claimOf } from "./checks/checker.ts";
import { round, seat, type Inputs, type Protocol, type Script } from "./protocol.ts";
import { settingsSchema } from "./shared/settings.ts";

export type ClaimRuling = Verdict["ruling"] & {
  by_code: MarkedGround | null;
  by_checker: MarkedGround;
};

function* deliberate(inputs: Inputs): Script<Verdict> {
  const { brief, pack, sources } = inputs;
  const ground = { claim: brief.question, citation: pack.items[0]?.id ?? "" };
  const claim = claimOf(inputs, ground, sources.brief ?? null);
  if (!claim)
    throw invalidField(
      "/evidence",
      "must have the passage that the claim cites, of at most 100 KB",
    );
  yield* seat({ personas: [], options: [] });

  // A council would spare the call where code has marked the claim. Here the checker is scored alone too.
  const [check] = yield* round("check", [
    { ...checkTurn([claim]), persona_id: CHECKER, isCheck: true },
  ]);
  const [by_checker] = check ? marksOf(check) : [];
  if (!by_checker) throw new Error("A check has no mark");
  const by_code =
    marksByCode({ pack, brief: "" }, ground).find(({ marked_by }) => marked_by === BY_CODE) ?? null;
  const marked = by_code ?? by_checker;
  const ruling: ClaimRuling = {
    option: marked.support === "unchecked" ? null : marked.support,
    decision: `The claim is ${marked.support}.`,
    rationale: marked.support_note ?? "",
    confidence: 0,
    citations: [ground.citation],
    assumptions: [],
    next_actions: [],
    grounds: [marked],
    by_code,
    by_checker,
  };
  return { ruling, dissent: [] };
}

export const oneClaim: Protocol = {
  name: "claim",
  version: 1,
  about: {
    summary: "Code and the checker mark one claim, as they would in a council.",
    use_for: "Measuring a checker",
    calls: "1",
    depth: "1",
  },
  isBaseline: true,
  decidesNothing: true,
  skipsChecks: true,
  panelSchema: settingsSchema("claim", {}),
  outcomes: ["supported", "unsupported"],
  pin({ setup }) {
    if (setup.require_approval.every((subject) => subject === "budget")) return {};
    throw invalidField("/require_approval", "has nothing to approve in the check of one claim");
  },
  deliberate,
  report: {
    verdict: ({ ruling }) => [list(groundEntries(ruling.grounds as MarkedGround[]))],
    submission: ({ reply }) => JSON.stringify(reply),
  },
};
