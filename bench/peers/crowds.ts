// One caller's council beside another's crowd: of event streams, or of councils.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { CouncilClient } from "../../client/client.ts";
import type { CreateRequest } from "../../client/types.ts";
import { median, printTable, secondsFor, spread } from "../figures.ts";
import type { Service } from "./contenders.ts";
import { runMany, type Rig } from "./rig.ts";
import { caseFor, QUESTION } from "./workload.ts";

const [RUNS, FLOOD] = [5, 500];

const CALLS_MS = [0, 250];

async function timed(runs: number, work: () => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < runs) times.push(await work());
  return times;
}

const crowdOf = ({ url }: Service): CouncilClient =>
  new CouncilClient({ url, actor: "crowd", retries: 0 });

const usual = (): CreateRequest => ({
  question: QUESTION,
  evidence: [{ text: caseFor(randomUUID()) }],
  effort: "brief",
  use_checker: false,
});

async function follow(url: string): Promise<{ ended: Promise<boolean> }> {
  const [stream] = (await once(get(url), "response")) as [IncomingMessage];
  await once(stream, "data");
  let hasRuling = false;
  stream.on("data", (chunk: Buffer) => (hasRuling ||= chunk.includes('"status":"complete"')));
  return { ended: finished(stream).then(() => hasRuling) };
}

/** The two councils start together, so the crowd is told of each step while the other is taking its own. */
async function besideStreams(service: Service, count: number): Promise<number> {
  const crowd = crowdOf(service);
  const { council_id: id } = await crowd.create({ ...usual(), start: false });
  const streams: { ended: Promise<boolean> }[] = [];
  while (streams.length < count) {
    const some = Array.from({ length: 100 }, () => `${service.url}/v1/councils/${id}/events`);
    streams.push(...(await Promise.all(some.map(follow))));
  }
  const [seconds] = await Promise.all([secondsFor(() => runMany(service, 1)), crowd.start(id)]);
  if ((await Promise.all(streams.map(({ ended }) => ended))).includes(false))
    throw new Error("A stream was not told the ruling");
  return seconds;
}

export async function streams(rig: Rig): Promise<void> {
  const service = await rig.service();
  await runMany(service, 50, 10);
  const rows: string[][] = [];
  for (const callMs of CALLS_MS) {
    await rig.model.behave({ callMs });
    const alone = await timed(RUNS, () => secondsFor(() => runMany(service, 1)));
    const row = [`${callMs} ms`, spread(alone, 2)];
    for (const count of [0, 300, 1000]) {
      const beside = await timed(RUNS, () => besideStreams(service, count));
      row.push((median(beside) / median(alone)).toFixed(2));
    }
    rows.push(row);
  }
  printTable(
    ["A call takes", "Seconds alone", "Beside a council", "With 300 streams on it", "With 1,000"],
    rows,
  );
}

/** The first vote is sent once all the creates have been, and the later ones while their councils run. */
export async function fairness(rig: Rig): Promise<void> {
  const rows: string[][] = [];
  for (const callMs of CALLS_MS) {
    const service = await rig.service();
    await rig.model.behave({});
    await runMany(service, 50, 10);
    await rig.model.behave({ callMs });
    const vote = (): Promise<number> =>
      secondsFor(async () => {
        const { spend, status } = await service.convene(randomUUID(), { protocol: "vote" });
        if (status !== "complete" || spend.model_calls !== 4)
          throw new Error(`A vote was ${status} after ${spend.model_calls} calls`);
      });
    const alone = median(await timed(RUNS, vote));

    const crowd = crowdOf(service);
    const creates = Array.from({ length: FLOOD }, usual).map((body) => crowd.create(body));
    const storing = secondsFor(() => Promise.all(creates));
    await Promise.race(creates);
    const first = await vote();
    const stored = await storing;
    const later = await timed(2 * RUNS, vote);
    rows.push([
      `${callMs} ms`,
      alone.toFixed(2),
      (first / alone).toFixed(1),
      spread(
        later.map((seconds) => seconds / alone),
        1,
      ),
      stored.toFixed(1),
    ]);
    await service.stop();
  }
  const head = ["A call takes", "A vote alone, seconds", `Behind ${FLOOD} creates`];
  printTable([...head, "While they run", "Seconds until all are stored"], rows);
}
