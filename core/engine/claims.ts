// The checks of a council's claims, as a replay comes to them.
import { stringsIn } from "../base/text.ts";
import {
  distinct,
  groundsIn,
  keyOf,
  markerOf,
  unchecked,
  type Ground,
  type MarkedGround,
} from "../claims/marks.ts";
import { missingFigures } from "../claims/missing.ts";
import { sourceOf, type Source } from "../claims/source.ts";
import { briefSource, withCodeCheck, withoutIds } from "../protocols/checks/by-code.ts";
import { checkTurn, claimOf, type Claim } from "../protocols/checks/checker.ts";
import { citedSource, evidenceSource } from "../protocols/checks/cited.ts";
import type { Checked, Claimant, Inputs, Turn } from "../protocols/protocol.ts";
import type { Submission } from "../record/call.ts";
import { checkKey, marksOf, NO_CHECKER } from "../record/marks.ts";

/** One call of the checker. */
export interface Check {
  key: string;
  turn: Turn;
  claims: Claim[];
}

/** A check's submission, or why it was skipped. Undefined while it is due. */
export type OutcomeOf = (check: Check) => Submission | string | undefined;

const ON_THE_QUESTION = "It rests on the question, which no checker is shown";

export class ClaimChecks {
  readonly #inputs: Inputs;
  readonly #outcomeOf: OutcomeOf;
  readonly #byCode: MarkedGround[] = [];
  readonly #byChecker: MarkedGround[] = [];
  /** The claims that have a mark, or a check that is due. */
  readonly #taken = new Set<string>();
  readonly #skipped = new Set<string>();
  readonly #shown = new Set<string>();
  #brief: string;
  #count = 0;
  due: Check[] = [];

  constructor(inputs: Inputs, outcomeOf: OutcomeOf) {
    const { brief, previous_verdict, setup } = inputs;
    this.#inputs = inputs;
    this.#outcomeOf = outcomeOf;
    this.#brief = stringsIn([brief, previous_verdict, setup.date]).join("\n");
  }

  /** What a person says to a stopped council is part of its brief from then on. */
  told(...said: (string | null)[]): void {
    this.#brief = [this.#brief, ...said].join("\n");
  }

  withCodeCheck(turn: Turn): Turn {
    const basis = { pack: this.#inputs.pack, brief: this.#brief };
    return { ...turn, prompt: (allowance) => withCodeCheck(basis, turn.prompt(allowance)) };
  }

  answered(submission: Submission): void {
    for (const id of submission.shown) this.#shown.add(id);
    for (const mark of marksOf(submission)) {
      this.#byCode.push(mark);
      this.#taken.add(keyOf(mark));
    }
  }

  #claimsOf({ id, reply }: Claimant): Claim[] {
    const fresh = distinct(groundsIn(reply)).filter((ground) => !this.#taken.has(keyOf(ground)));
    return fresh.flatMap((ground) => {
      this.#taken.add(keyOf(ground));
      const claim = claimOf(this.#inputs, ground, id);
      if (!claim) this.#byChecker.push({ ...ground, ...unchecked(ON_THE_QUESTION) });
      return claim ?? [];
    });
  }

  /** Calls for a check of each of their claims that has had none. */
  check(claimants: Claimant[]): void {
    const most = this.#inputs.setup.claims_per_check;
    if (most === 0) return;
    // Claims on one passage go together, so that it is sent once.
    const claims = claimants
      .flatMap((one) => this.#claimsOf(one))
      .toSorted((a, b) => Number(a.citation > b.citation) - Number(a.citation < b.citation));
    for (let at = 0; at < claims.length; at += most) {
      const some = claims.slice(at, at + most);
      const check = { key: checkKey(++this.#count), turn: checkTurn(some), claims: some };
      const outcome = this.#outcomeOf(check);
      if (outcome === undefined) this.due.push(check);
      else if (typeof outcome !== "string") this.#byChecker.push(...marksOf(outcome));
      else for (const claim of some) this.#skip(claim, outcome);
    }
  }

  #skip({ claim, citation }: Ground, why: string): void {
    this.#byChecker.push({ claim, citation, ...unchecked(why) });
    this.#skipped.add(keyOf({ claim, citation }));
  }

  /** A ruling's claim is worth another try at a check that a seat's had to go without. */
  reopen({ reply }: Claimant): void {
    for (const key of groundsIn(reply).map(keyOf))
      if (this.#skipped.delete(key)) this.#taken.delete(key);
  }

  #strayFigures(grounds: Ground[]): (text: string) => string[] {
    const { pack, index } = this.#inputs;
    const context = this.#brief;
    const others = grounds.flatMap(
      ({ citation }): Source | [] => citedSource(pack, citation) ?? [],
    );
    const claimed = sourceOf(grounds.map(({ claim }) => withoutIds(pack, claim)).join("\n"));
    return (text) => {
      const notIn = (source: Source): string[] =>
        missingFigures(withoutIds(pack, text), source, { context, others: [claimed, ...others] });
      const unbriefed = notIn(briefSource(context));
      if (unbriefed.length === 0) return [];
      const unseen = notIn(evidenceSource(pack, index && [...index.passages, ...this.#shown]));
      return unbriefed.filter((figure) => unseen.includes(figure));
    };
  }

  result(): Checked {
    return {
      marked: markerOf([...this.#byChecker, ...this.#byCode], unchecked(NO_CHECKER)),
      strayFigures: (grounds) => this.#strayFigures(grounds),
    };
  }
}
