// The service's side of the process that reads files.
import { fork, type ChildProcess } from "node:child_process";
import { built } from "../../core/base/built.ts";
import type { Span } from "../../core/evidence/pack.ts";

export interface Job {
  /** Null for text that came as JSON, which is kept exactly as it is. */
  name: string | null;
  bytes: Uint8Array;
  encoding?: string;
}

interface Read {
  /** Null if it is the original's bytes. */
  text: Uint8Array | null;
  notes: string[];
  kind: string;
}

export interface Refused {
  refused: string;
  /** It ran into a limit of time, memory or size. */
  isOverLimit: boolean;
}

export type ReaderMessage = { spans: Span[] } | Read | Refused;

export type Result = (Read & { spans: Span[] }) | Refused;

/** Reads one file at a time. Its process starts with the first, and again after one that ended it. */
export class FileReader {
  readonly #deadlineMs: number;
  #child: ChildProcess | undefined;

  constructor(deadlineMs: number) {
    this.#deadlineMs = deadlineMs;
  }

  read(job: Job): Promise<Result> {
    // It is given no environment, since that holds keys.
    const child = (this.#child ??= fork(built("readers/process/child.js"), {
      serialization: "advanced",
      execArgv: ["--max-old-space-size=1200", "--heap-growing-percent=50"],
      env: {},
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    }));
    return new Promise((resolve, reject) => {
      const pages: Span[][] = [];
      const finish = (result: Result): void => {
        clearTimeout(deadline);
        child.removeAllListeners("message").removeAllListeners("exit");
        resolve(result);
      };
      const giveUp = (refused: string, isOverLimit = true): void => {
        finish({ refused, isOverLimit });
        this.close();
      };
      const deadline = setTimeout(
        giveUp,
        this.#deadlineMs,
        `took over ${this.#deadlineMs / 1000} s to read, which is the limit`,
      );
      child.on("message", (message: ReaderMessage) => {
        if ("spans" in message) pages.push(message.spans);
        else finish("refused" in message ? message : { ...message, spans: pages.flat() });
      });
      child.on("exit", (code) =>
        giveUp(
          code === null
            ? "takes more memory to read than the limit of 1.5 GB"
            : "is damaged, and its reader failed",
          code === null,
        ),
      );
      child.removeAllListeners("error").on("error", reject).send(job);
    });
  }

  close(): void {
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }
}
