// What the service itself takes: time to start, memory, and room in Temporal.
import { Client, Connection } from "@temporalio/client";
import { readNote } from "../../service/embedded/temporal.ts";
import { median, printTable, secondsFor, spread } from "../figures.ts";
import { megabytesOf, treeOf } from "../processes.ts";
import { runMany, type Rig } from "./rig.ts";
import { caseFor } from "./workload.ts";

export async function start(rig: Rig): Promise<void> {
  // The very first may have Temporal to fetch.
  await (await rig.service()).stop();
  const [fresh, used]: [number[], number[]] = [[], []];
  for (let run = 0; run < 5; run++) {
    let dataDir: string | undefined;
    for (const times of [fresh, used]) {
      const starting = rig.service(dataDir);
      times.push(await secondsFor(() => starting));
      const service = await starting;
      await runMany(service, 1);
      await service.stop();
      dataDir = service.dataDir;
    }
  }
  printTable(
    ["council serve, to ready", "Seconds"],
    [
      ["A new data folder", spread(fresh, 2)],
      ["One that was used", spread(used, 2)],
    ],
  );
}

const [IN_FLIGHT, COUNCILS, STEP] = [200, 2000, 400];

export async function memory(rig: Rig): Promise<void> {
  const service = await rig.service();
  await rig.model.behave({});
  const samples: { step: number; own: number; all: number }[] = [];
  let done = 0;
  const sampling = setInterval(() => {
    const each = treeOf(service.pid).map(megabytesOf);
    const all = each.reduce((sum, one) => sum + one, 0);
    samples.push({ step: Math.floor(done / STEP), own: each[0] ?? 0, all });
  }, 200);
  await runMany(service, COUNCILS, IN_FLIGHT, () => done++).finally(() => clearInterval(sampling));
  printTable(
    [`Councils done, ${IN_FLIGHT} in flight`, "Median MB", "Of it Temporal", "Peak MB"],
    Array.from({ length: COUNCILS / STEP }, (_, step) => {
      const some = samples.filter((sample) => sample.step === step);
      const totals = some.map(({ all }) => all);
      const figures = [
        median(totals),
        median(some.map(({ all, own }) => all - own)),
        Math.max(...totals),
      ];
      return [`${step * STEP} to ${(step + 1) * STEP}`, ...figures.map((one) => one.toFixed(0))];
    }),
  );
}

export async function history(rig: Rig): Promise<void> {
  const service = await rig.service();
  const connection = await Connection.connect({
    address: `127.0.0.1:${readNote(service.dataDir)?.port}`,
  });
  const rows: string[][] = [];
  for (const bytes of [1000, 50_000, 5_000_000]) {
    const evidence = [{ text: caseFor("history", bytes) }];
    const { council_id } = await service.convene(`history-${bytes}`, { evidence });
    const workflow = new Client({ connection }).workflow.getHandle(council_id);
    await workflow.result();
    const { historySize = NaN, historyLength } = await workflow.describe();
    rows.push([`${bytes / 1000} KB`, (historySize / 1000).toFixed(1), String(historyLength)]);
  }
  await connection.close();
  printTable(["Evidence", "Temporal's history, KB", "Events"], rows);
}

export async function deadline(rig: Rig): Promise<void> {
  const service = await rig.service();
  await runMany(service, 1);
  await rig.model.behave({ callMs: 3_600_000 });
  const times: number[] = [];
  for (let run = 0; run < 3; run++) {
    const stopping = service.convene(`deadline-${run}`, { budget: { max_seconds: 3 } });
    times.push(await secondsFor(() => stopping));
    if ((await stopping).exhaustion?.limit !== "max_seconds")
      throw new Error("A council did not run out of time");
  }
  printTable(
    ["A model that never answers", "Seconds to the stop"],
    [["max_seconds: 3", spread(times, 2)]],
  );
}
