// The other end of detached.ts. It stops when its parent lets go, or dies.
import { once } from "node:events";
import { withConnection } from "./connection.ts";
import type { Started } from "./detached.ts";
import { askedToStop } from "./signals.ts";

const over = Promise.race([askedToStop(), process.connected && once(process, "disconnect")]);
const say = (started: Started): void => void process.send?.(started, () => undefined);

try {
  await withConnection("work", async (connection) => {
    say({ url: await connection.use(({ url }) => Promise.resolve(url)) });
    await over;
  });
} catch (error) {
  say({ problem: (error as Error).message });
  await over;
}
process.exit();
