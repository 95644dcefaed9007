// npm run bench [-- MEASURE…]. It prints Markdown tables. Linux only.
import { parseArgs } from "node:util";
import { MACHINE } from "../processes.ts";
import { bill } from "./bill.ts";
import { fairness, streams } from "./crowds.ts";
import { faults } from "./faults.ts";
import { deadline, history, memory, start } from "./footprint.ts";
import { PEERS } from "./install.ts";
import { limits } from "./limits.ts";
import { profile } from "./profile.ts";
import { Rig } from "./rig.ts";
import { latency, throughput } from "./speed.ts";

const { positionals } = parseArgs({ allowPositionals: true });

const MEASURES = new Map<string, (rig: Rig) => Promise<void>>(
  Object.entries({
    latency,
    throughput,
    profile,
    streams,
    fairness,
    faults,
    bill,
    limits,
    start,
    memory,
    history,
    deadline,
  }),
);

const unknown = positionals.find((name) => !MEASURES.has(name));
if (unknown) {
  console.error(`${unknown} is none of the measures: ${[...MEASURES.keys()].join(", ")}.`);
  process.exit(2);
}

const versions = Object.entries(PEERS).map((one) => one.join(" "));
console.log(`${MACHINE}\n${versions.join(", ")}\nEach figure is a median, with its range.`);
for (const name of positionals.length > 0 ? positionals : MEASURES.keys()) {
  const rig = await Rig.open();
  try {
    await MEASURES.get(name)?.(rig);
  } finally {
    await rig.close();
  }
}
