// A service for as long as this process lives, in another that outlives it by the replies in flight.
import { fork } from "node:child_process";
import { once } from "node:events";
import { built } from "../core/base/built.ts";
import { Failure } from "../core/base/failure.ts";

export type Started = { url: string } | { problem: string };

export async function startDetached(): Promise<{ url: string; stop: () => Promise<void> }> {
  const child = fork(built("cli/detached-process.js"), {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const exited = once(child, "exit").then((): [Started] => [
    { problem: "The service did not start. council doctor may say why." },
  ]);
  const [started] = (await Promise.race([once(child, "message"), exited])) as [Started];
  const stop = async (): Promise<void> => {
    if (child.connected) child.disconnect();
    await exited;
  };
  if ("url" in started) return { url: started.url, stop };
  await stop();
  throw new Failure(started.problem);
}
