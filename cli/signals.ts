/** npm passes Ctrl-C on to a process that the terminal has already signalled, so one press comes twice. */
const ECHO_MS = 1000;

/** Resolves at the first signal to stop. A later one ends the process at once. */
export function askedToStop(): Promise<void> {
  let askedAt: number | undefined;
  // Once the terminal is gone a write fails, and that must not cut the shutdown short.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        askedAt ??= Date.now();
        if (Date.now() - askedAt > ECHO_MS) process.exit(130);
        resolve();
      });
    }
  });
}

/** Says why, if stopping takes a while. */
export async function drain(
  { inFlight, stop }: { inFlight?: Set<object>; stop: () => Promise<void> },
  say: (text: string) => void,
): Promise<void> {
  const explain = setTimeout(() => {
    if (inFlight?.size)
      say("Waiting for the replies in flight, which are paid for. Ctrl-C again gives them up.");
  }, 1000);
  await stop().finally(() => clearTimeout(explain));
}
