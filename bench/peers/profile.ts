// Where a council's processor time goes under the throughput measure's load: by thread, as the kernel
// counts it, and within the main thread by package, as V8 samples it.
import { readdirSync, readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { join } from "node:path";
import { printTable } from "../figures.ts";
import { cpuSeconds, threadsOf, treeOf } from "../processes.ts";
import { newDataDir, startService } from "./contenders.ts";
import { runMany, type Rig } from "./rig.ts";

const [IN_FLIGHT, COUNCILS, PACKAGES_SHOWN] = [50, 300, 8];

type Tally = Map<string, number>;

const add = (tally: Tally, name: string, amount: number): Tally =>
  tally.set(name, (tally.get(name) ?? 0) + amount);

const MAIN_THREAD = "The main thread";

function secondsByThread(pid: number | undefined): Tally {
  const tally: Tally = new Map([["Temporal's server", cpuSeconds(treeOf(pid)[1])]]);
  for (const { id, name, seconds } of threadsOf(pid)) {
    const other =
      name === "node" ? "The workflow's thread, and V8's helpers" : "The Temporal SDK's threads";
    add(tally, id === pid ? MAIN_THREAD : other, seconds);
  }
  return tally;
}

function packageOf({ url, functionName }: Profiler.ProfileNode["callFrame"]): string | undefined {
  if (url.startsWith("file:"))
    return (
      /.*\/(?:node_modules|vendor)\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? "Council's own code"
    );
  return { "(garbage collector)": "garbage collection", "(idle)": "idle" }[functionName];
}

/** Node's own functions count for the package that called them. Times are monotonic microseconds. */
function samplesByPackage(sampled: Profiler.Profile, from: number, to: number): Tally {
  const owners = new Map<number, string>();
  // A parent comes before its children.
  for (const { id, callFrame, children = [] } of sampled.nodes) {
    const owner = packageOf(callFrame) ?? owners.get(id) ?? "Node's event loop and streams";
    for (const one of [id, ...children]) owners.set(one, owner);
  }
  const tally: Tally = new Map();
  let time = sampled.startTime;
  for (const [at, id] of (sampled.samples ?? []).entries()) {
    time += sampled.timeDeltas?.[at] ?? 0;
    if (time >= from && time <= to) add(tally, owners.get(id) ?? "", 1);
  }
  tally.delete("idle");
  return tally;
}

const microseconds = (): number => Number(process.hrtime.bigint() / 1000n);

export async function profile(rig: Rig): Promise<void> {
  const dataDir = newDataDir(rig.folder, rig.model.url);
  const flags = ["--cpu-prof", "--cpu-prof-interval=5000", `--cpu-prof-dir=${dataDir}`];
  const service = rig.keep(await startService(dataDir, flags));
  await rig.model.behave({});
  await runMany(service, 200, IN_FLIGHT);
  const [before, from] = [secondsByThread(service.pid), microseconds()];
  await runMany(service, COUNCILS, IN_FLIGHT);
  const [threads, to] = [secondsByThread(service.pid), microseconds()];
  await service.stop();

  for (const [name, seconds] of before) add(threads, name, -seconds);
  const file = readdirSync(dataDir).find((name) => /\.0\.\d+\.cpuprofile$/.test(name));
  if (!file) throw new Error("The service wrote no profile of its main thread");
  const sampled = JSON.parse(readFileSync(join(dataDir, file), "utf8")) as Profiler.Profile;
  const packages = [...samplesByPackage(sampled, from, to)].toSorted((a, b) => b[1] - a[1]);
  const sum = (some: typeof packages): number => some.reduce((all, [, count]) => all + count, 0);
  const perSample = (threads.get(MAIN_THREAD) ?? NaN) / sum(packages);
  const shown = [
    ...packages.slice(0, PACKAGES_SHOWN),
    ["all others", sum(packages.slice(PACKAGES_SHOWN))] as const,
  ].map(([name, count]) => [`Of the main thread: ${name}`, count * perSample] as const);
  printTable(
    [`${IN_FLIGHT} in flight, instant model`, "CPU ms for each council"],
    [...threads, ...shown].map(([name, seconds]) => [
      name,
      ((seconds * 1000) / COUNCILS).toFixed(0),
    ]),
  );
}
