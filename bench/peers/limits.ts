// Forty councils at once, at a provider that allows five requests a second and has not said so.
import { randomUUID } from "node:crypto";
import { printTable, secondsFor } from "../figures.ts";
import type { Rig } from "./rig.ts";

const [COUNCILS, PER_SECOND] = [40, 5];

export async function limits(rig: Rig): Promise<void> {
  const service = await rig.service();
  await rig.model.behave({ perSecond: PER_SECOND });
  let complete = 0;
  const convene = async (): Promise<number> =>
    secondsFor(async () => {
      const { status } = await service.convene(randomUUID());
      if (status === "complete") complete++;
    });
  const seconds = await Promise.all(Array.from({ length: COUNCILS }, convene));
  const { answered, failed } = await rig.model.behave({});
  const [first, last] = [Math.min(...seconds), Math.max(...seconds)];
  printTable(
    [
      "Complete",
      "Requests refused",
      "Time, against the least that the limit allows",
      "First to finish, against the last",
    ],
    [
      [
        `${complete} of ${COUNCILS}`,
        `${failed} of ${answered + failed}`,
        (last / (answered / PER_SECOND)).toFixed(2),
        (first / last).toFixed(2),
      ],
    ],
  );
}
