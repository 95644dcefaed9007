import { join } from "node:path";
import Libsql from "libsql";

/**
 * Takes a data folder for this process, and returns what gives it back; or null if another has it.
 * It is a lock on an SQLite file, which the system drops when the process dies, however it dies.
 */
export function lockFolder(dataDir: string): (() => void) | null {
  const lock = new Libsql(join(dataDir, "lock"));
  try {
    lock.exec("PRAGMA busy_timeout = 0; BEGIN EXCLUSIVE");
    return () => {
      lock.exec("ROLLBACK");
      lock.close();
    };
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return null;
    throw error;
  }
}
