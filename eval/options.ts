// What an evaluation is given. It has no terminal and reads no flags: `cli/eval` does both.
import type { CouncilClient } from "../client/client.ts";
import type { FileCollector } from "../client/files/collector.ts";
import type { CreateRequest } from "../client/types.ts";

/** The way to the service. `work` may be run again under the same key. */
export interface Connection {
  use: <T>(work: (client: CouncilClient, idempotencyKey: string) => Promise<T>) => Promise<T>;
}

export interface PlanOptions {
  /** Under another name, all is asked afresh. */
  name: string;
  models: CreateRequest["models"];
  effort: Pick<CreateRequest, "effort" | "use_checker" | "reading">;
  allowSecrets?: boolean;
  /** Called once for each case, when its files have been read. */
  onCollected: (collector: FileCollector) => void;
}

/** For all of its councils together. */
export interface Limits {
  maxCost?: number;
  maxModelCalls?: number;
  maxTokens?: number;
}
