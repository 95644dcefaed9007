import { tryPort } from "../../service/embedded/ports.ts";

/** A port that this run has just bound and let go, from below the range that the system hands out. */
export async function unusedPort() {
  for (let port = 20_000 + (process.pid % 10_000); ; port++) {
    if (await tryPort(port).catch(() => false)) return port;
  }
}
