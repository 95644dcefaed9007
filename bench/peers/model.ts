import { fork } from "node:child_process";
import { once } from "node:events";
import { built } from "../../core/base/built.ts";

export interface Behaviour {
  callMs?: number;
  /** Of requests, which get a 503. Which ones is the same in every run. */
  failShare?: number;
  /** Any more in one second get a 429, and are told to wait a second. */
  perSecond?: number;
  /** Whether to keep each request's body. */
  keep?: boolean;
  /** `rung` resolves when so many requests have been taken on. */
  ringAt?: number;
}

export interface Tally {
  /** Each would be billed, even if its caller died before the reply. */
  answered: number;
  failed: number;
  bodies: string[];
}

export interface Model {
  url: string;
  pid: number | undefined;
  /** Gives what happened since it was last told. */
  behave: (behaviour: Behaviour) => Promise<Tally>;
  rung: () => Promise<unknown>;
  stop: () => void;
}

export async function startModel(): Promise<Model> {
  const child = fork(built("bench/peers/model-process.js"));
  const next = async <T>(): Promise<T> => ((await once(child, "message")) as [T])[0];
  return {
    url: await next<string>(),
    pid: child.pid,
    behave(behaviour) {
      child.send(behaviour);
      return next<Tally>();
    },
    rung: next,
    stop: () => child.disconnect(),
  };
}
