// One council at a time on a slow model, and many at once on an instant one.
import { median, printTable, secondsFor, spread } from "../figures.ts";
import { cpuSeconds, treeOf } from "../processes.ts";
import type { Contender } from "./contenders.ts";
import { runMany, type Rig } from "./rig.ts";

/** Takes the contenders in turn, and each time begins with the next. */
async function interleaved<T>(
  all: Contender[],
  times: number,
  measure: (contender: Contender) => Promise<T>,
): Promise<Map<string, T[]>> {
  const results = new Map(all.map(({ name }) => [name, [] as T[]]));
  for (let time = 0; time < times; time++) {
    const first = time % all.length;
    for (const one of [...all.slice(first), ...all.slice(0, first)])
      results.get(one.name)?.push(await measure(one));
  }
  return results;
}

export async function latency(rig: Rig): Promise<void> {
  const all = await rig.contenders();
  for (const one of all) await runMany(one, 200, 10);
  await rig.model.behave({ callMs: 1000 });
  const results = await interleaved(all, 7, async (one) => {
    // It is three calls deep, and the others are four.
    const scale = one.name === "llm-council" ? 4 / 3 : 1;
    return (await secondsFor(() => runMany(one, 1))) * scale;
  });
  const floor = median(results.get("Promise.all") ?? []);
  printTable(
    ["One council, 1 s a call", "Seconds", "Against the floor"],
    [...results].map(([name, times]) => [
      name,
      spread(times, 2),
      (median(times) / floor).toFixed(3),
    ]),
  );
}

const [IN_FLIGHT, COUNCILS] = [50, 150];

export async function throughput(rig: Rig): Promise<void> {
  const all = await rig.contenders();
  for (const one of all) await runMany(one, 200, IN_FLIGHT);
  const results = await interleaved(all, 5, async (one) => {
    const pids = [one.pid, treeOf(one.pid)[1], rig.model.pid, process.pid];
    const before = pids.map(cpuSeconds);
    const seconds = await secondsFor(() => runMany(one, COUNCILS, IN_FLIGHT));
    const [own = 0, temporal = 0, model = 0, caller = 0] = pids.map(
      (pid, at) => ((cpuSeconds(pid) - (before[at] ?? 0)) * 1000) / COUNCILS,
    );
    return { rate: COUNCILS / seconds, own, temporal, bench: model + caller };
  });
  const rates = (name: string): number[] => results.get(name)?.map(({ rate }) => rate) ?? [];
  printTable(
    [
      `${IN_FLIGHT} in flight, instant model`,
      "Councils a second",
      "Against LangGraph",
      "CPU ms for each: its own",
      "Temporal's",
      "The model's and the caller's",
    ],
    [...results].map(([name, runs]) => [
      name,
      spread(rates(name), 1),
      (median(rates(name)) / median(rates("LangGraph"))).toFixed(2),
      ...(["own", "temporal", "bench"] as const).map((part) =>
        median(runs.map((run) => run[part])).toFixed(0),
      ),
    ]),
  );
}
