import { setImmediate as yieldToEventLoop } from "node:timers/promises";

/**
 * For a pass over a whole pack, which may take seconds. Await the result with the size of each piece that is
 * done, and it lets other requests be answered after every `stretch`. A small pack never waits.
 */
export function pacer(stretch: number): (size: number) => Promise<void> {
  let done = 0;
  return async (size) => {
    if ((done += size) < stretch) return;
    done = 0;
    await yieldToEventLoop();
  };
}
