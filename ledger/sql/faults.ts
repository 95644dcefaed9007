// The two ways in which a sound database fails, told apart from a bug.
export type StoreFault = "full" | "away";

const FULL = /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE|FSYNC)|53100)$/;
const AWAY =
  /^(SQLITE_(BUSY|IOERR).*|08\w{3}|57P0\d|53300|40001|40P01|55P03|57014|25P03|25006|E(CONNREFUSED|CONNRESET|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN))$/;

/** The `pg` package gives these no code. */
const LOST_CONNECTION =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect)/;

export const DISK_FULL = "The disk is full, or failing. Free some space, and try again.";

export const codeOf = (error: unknown): string => String((error as { code?: string } | null)?.code);

export function storeFault(error: unknown): StoreFault | null {
  if (FULL.test(codeOf(error))) return "full";
  const isLost = error instanceof Error && LOST_CONNECTION.test(error.message);
  return isLost || AWAY.test(codeOf(error)) ? "away" : null;
}
