// A fifth of requests fail, and each contender's process is killed once. Its caller then asks again for
// whatever had not ended, which resumes a durable council and repeats any other.
import { printTable } from "../figures.ts";
import type { Contender } from "./contenders.ts";
import type { Rig } from "./rig.ts";
import type { Ending } from "./workload.ts";

const COUNCILS = 100;

async function trial(rig: Rig, contender: Contender): Promise<string[]> {
  const endings = new Map<string, Ending>();
  const askAll = (one: Contender, isRepeat: boolean): Promise<void>[] =>
    Array.from({ length: COUNCILS }, (_, number) => `faults-${number}`)
      .filter((id) => !endings.has(id))
      .map(async (id) => void endings.set(id, await one.run({ id, isRepeat })));

  // Early enough that even a peer that gives up at its first fault has not finished.
  await rig.model.behave({ callMs: 500, failShare: 0.2, ringAt: COUNCILS * 4 });
  const [rung, first] = [rig.model.rung(), Promise.allSettled(askAll(contender, false))];
  await rung;
  const restarted = rig.keep(await contender.killAndRestart());
  await first;
  await Promise.all(askAll(restarted, true));

  const { answered } = await rig.model.behave({});
  const [full = 0, partial, none] = (["full", "partial", "none"] as const).map(
    (ending) => [...endings.values()].filter((one) => one === ending).length,
  );
  return [
    contender.name,
    full,
    partial,
    none,
    answered,
    full > 0 ? (answered / full).toFixed(1) : "–",
  ].map(String);
}

export async function faults(rig: Rig): Promise<void> {
  const rows: string[][] = [];
  for (const contender of await rig.contenders()) rows.push(await trial(rig, contender));
  printTable(
    [
      `Of ${COUNCILS} councils`,
      "Full panel's ruling",
      "Ruling from part of a panel",
      "No ruling",
      "Calls paid for",
      "For each full ruling",
    ],
    rows,
  );
}
