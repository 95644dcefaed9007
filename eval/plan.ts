// From cases to trials. The service checks and sizes every request before any is paid for.
import { createHash } from "node:crypto";
import pLimit from "p-limit";
import { FileCollector } from "../client/files/collector.ts";
import { problemInWords } from "../client/shown/problems.ts";
import { hasCode, type UploadOptions } from "../client/transport.ts";
import type { CreateRequest, Upload } from "../client/types.ts";
import { Failure } from "../core/base/failure.ts";
import { CHECKS, majorityOf, ONE_CALL, requestFor, type Arm } from "./arms.ts";
import { digest, type Case } from "./cases.ts";
import type { Connection, PlanOptions } from "./options.ts";
import { find, type Trial } from "./trial.ts";

/** What is scored as one arm: a trial for each case. Two columns may share a trial. */
export interface Column {
  name: string;
  protocol: string;
  trials: Trial[];
  /** The baselines that it is compared with. */
  against: Column[];
}

export interface Plan {
  columns: Column[];
  /** For each case, its trials. */
  questions: Trial[][];
}

const contentOf = async ({ content }: Upload): Promise<string> =>
  createHash("sha256")
    .update(Buffer.from(await content.arrayBuffer()))
    .digest("hex");

async function trialOf(
  connection: Connection,
  arm: Arm,
  one: Case,
  options: PlanOptions,
): Promise<Trial> {
  const asked = { ...requestFor(arm, one), ...(arm.protocol !== "majority" && options.effort) };
  // Files are read when they are sent, so that a large eval does not hold them all.
  async function submit<T>(
    key: string,
    more: Partial<CreateRequest>,
    send: (request: CreateRequest, options: UploadOptions) => Promise<T>,
  ): Promise<[T, FileCollector]> {
    const collector = new FileCollector(one.sources, options);
    const answer = await collector.send(key, ({ evidence, files }, idempotencyKey) => {
      const request = { ...asked, models: options.models, ...more };
      const whole = { ...request, evidence: [...one.request.evidence, ...evidence] };
      return send(whole, { files, idempotencyKey });
    });
    return [answer, collector];
  }

  return connection.use(async (client, key) => {
    const [{ estimate, contents }, collector] = await submit(key, {}, async (request, upload) => ({
      estimate: await client.estimate(request, upload),
      contents: await Promise.all((upload.files ?? []).map(contentOf)),
    }));
    if (arm === ONE_CALL) options.onCollected(collector);
    // All that could change its answer, and nothing that depends on where the files are kept.
    const { pinned, checker, ...others } = estimate.models;
    const roles = checker === null ? others : { ...others, checker };
    const labels = one.sources.map(({ path: _, ...rest }) => rest);
    const models = [roles, pinned.map(({ provider, model }) => [provider, model])];
    const reference = `eval:${options.name}:${digest([asked, labels, contents, models]).slice(0, 24)}`;
    return {
      arm,
      case: one,
      reference,
      estimate,
      create: async (to, idempotencyKey, more) =>
        (await submit(idempotencyKey, more, (...sent) => to.create(...sent)))[0],
      head: await find(client, reference),
    };
  });
}

function withPlace(error: unknown, { place }: Case): unknown {
  if (error instanceof Failure) return new Failure(`${place}: ${error.message}`);
  if (!hasCode(error, "invalid", "too_large", "context_too_small")) return error;
  const isOfFlags = error.problem.errors?.some(({ pointer }) =>
    /^\/(protocol|panel|models|budget)/.test(pointer),
  );
  return isOfFlags ? error : new Failure(`${place}: ${problemInWords(error)}`);
}

function majorityName(trials: Trial[]): string {
  const sizes = trials.map(({ arm }) => Number(arm.panel.size));
  return `majority of ${[...new Set([Math.min(...sizes), Math.max(...sizes)])].join(" to ")}`;
}

/** A file of claims has one arm: the checks. */
export async function planForClaims(
  connection: Connection,
  cases: Case[],
  options: PlanOptions,
): Promise<Plan> {
  const trials = await pLimit(2).map(cases, (one) =>
    trialOf(connection, CHECKS, one, options).catch((error: unknown) =>
      Promise.reject(withPlace(error, one)),
    ),
  );
  return {
    columns: [{ ...CHECKS, trials, against: [] }],
    questions: trials.map((trial) => [trial]),
  };
}

export async function planFor(
  connection: Connection,
  cases: Case[],
  councils: Arm[],
  options: PlanOptions,
): Promise<Plan> {
  const atOnce = pLimit(2);
  const columns: Column[] = [];
  const trialsAt = (at: number): Trial[] => [
    ...new Set(columns.flatMap(({ trials }) => trials[at] ?? [])),
  ];
  const trialsOf = (armFor: (at: number) => Arm): Promise<Trial[]> =>
    atOnce.map(cases, async (one, at) => {
      const arm = armFor(at);
      return (
        trialsAt(at).find((trial) => trial.arm.name === arm.name) ??
        trialOf(connection, arm, one, options).catch((error: unknown) => {
          atOnce.clearQueue();
          throw withPlace(error, one);
        })
      );
    });

  const single: Column = { ...ONE_CALL, trials: await trialsOf(() => ONE_CALL), against: [] };
  columns.push(single);
  for (const council of councils) {
    const trials = await trialsOf(() => council);
    // Sized for each question, so that it does not depend on the sample. With look-ups, one seat makes several calls.
    const askings = await trialsOf((at) =>
      majorityOf((trials[at]?.estimate.calls ?? 1) / (single.trials[at]?.estimate.calls ?? 1)),
    );
    let majority = columns.find((one) => one.trials.every((trial, at) => trial === askings[at]));
    if (!majority) {
      const plain = majorityName(askings);
      const name = columns.some((one) => one.name === plain)
        ? `${plain}, for ${council.name}`
        : plain;
      columns.push((majority = { ...single, name, trials: askings, against: [single] }));
    }
    columns.push({ ...council, trials, against: [...new Set([single, majority])] });
  }
  return { columns, questions: cases.map((_, at) => trialsAt(at)) };
}
