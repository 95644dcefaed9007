import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Small files that take long. Vitest begins with the largest, and would leave a core idle at the end. */
const LONGEST =
  /(tools\/(package|crashes|postgres|python|serve|life)|released\/released|rate-limits)\.test/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/temporal.ts",
    // These bound a hang. No test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One more than two cores, since a test of a process mostly waits for it.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    // Every core is busy, so optimise only the hottest code, and collect garbage seldom and on one thread.
    execArgv: [
      "--interrupt-budget=400000",
      "--no-flush-bytecode",
      "--always-sparkplug",
      "--min-semi-space-size=64",
      "--max-semi-space-size=64",
      "--initial-old-space-size=1024",
      "--single-threaded-gc",
    ],
    // Loading Temporal and the service afresh for each file would take a quarter of the run.
    isolate: false,
  },
});
