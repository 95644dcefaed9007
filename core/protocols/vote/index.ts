// Three isolated seats answer yes or no, and code counts.
import type { Verdict } from "../../record/council.ts";
import { ask, halt, round, type Inputs, type Protocol, type Script } from "../protocol.ts";
import { convene } from "../shared/convening.ts";
import { rule, seatMarks } from "../shared/ruling.ts";
import { settingsSchema } from "../shared/settings.ts";
import { ballotTurns, VOTERS } from "./ballot.ts";
import { countInWords, countVotes } from "./consensus.ts";
import { recommendationTurn } from "./recommendation.ts";
import { report } from "./report.ts";
import { verdictOf } from "./verdict.ts";
import { wordingFlags } from "./wording.ts";

function* deliberate(inputs: Inputs): Script<Verdict> {
  yield* convene(inputs, { personas: VOTERS, options: inputs.brief.options }, null);
  const ballots = yield* round("vote", ballotTurns(inputs), { blind: true, attempt: true });
  const count = countVotes(ballots.map(({ reply }) => reply.vote));
  const message = `The vote found no consensus: ${countInWords(count)}. Reword the question, or gather data.`;
  const accepted = count.option === null ? yield* halt({ kind: "deadlock", message }) : null;

  return yield* rule(inputs, function* (review) {
    const marked = yield* seatMarks();
    const source = yield* ask(
      "recommendation",
      recommendationTurn(inputs, marked(ballots), count, review),
    );
    return { verdict: verdictOf(inputs, { ballots, count, accepted }, source.reply), source };
  });
}

export const vote: Protocol = {
  name: "vote",
  version: 2,
  about: {
    summary:
      "A skeptic, a pragmatist and a critic get the same message and vote in isolation. " +
      "Code counts, and a deadlock earns a limited number of attempts.",
    use_for: "A go or no-go on one proposition",
    calls: "4",
    depth: "2",
  },
  panelSchema: settingsSchema("vote", {}),
  seats: VOTERS,
  outcomes: ["accept", "reject"],
  attempts: true,
  deliberate,
  notices: ({ brief }) => wordingFlags(brief),
  report,
};
