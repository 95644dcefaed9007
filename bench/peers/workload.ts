// The decision that every contender is given.
import { hash } from "../../core/base/seeded.ts";

export const QUESTION = "Should we move the content store to the new cluster this quarter?";

const WORDS =
  `the cluster held under load while reads rose and writes stalled for a minute after each failover so that
  our team measured latency in every region against last year's budget of engineers costs risk backup`.split(
    /\s+/,
  );

const PARAGRAPHS = Array.from({ length: 100 }, (_, number) => {
  const words = Array.from(
    { length: 120 },
    (__, at) => WORDS[hash(`${number} ${at}`) % WORDS.length],
  );
  return words.join(" ");
});

/** Evidence of that many bytes, in which no paragraph is that of another id. */
export const caseFor = (id: string, bytes = 50_000): string =>
  Array.from({ length: bytes / 500 }, (_, number) =>
    `Note ${number} of ${id}: ${PARAGRAPHS[number % PARAGRAPHS.length]}`.slice(0, 497),
  ).join(".\n\n");

/** `partial` is a ruling for which some seat did not answer. */
export type Ending = "full" | "partial" | "none";

export interface Job {
  id: string;
  /** It was asked before, of a process that has been killed. */
  isRepeat?: boolean;
}
