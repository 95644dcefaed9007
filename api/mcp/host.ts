// What every tool does through its host: sends files, waits for a rest, and words a refusal.
import type { CallToolResult, McpServer, ServerContext } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { CouncilClient } from "../../client/client.ts";
import { caveatsIn } from "../../client/shown/caveats.ts";
import { needOf } from "../../client/shown/needs.ts";
import { CouncilError, type UploadOptions } from "../../client/transport.ts";
import type { Manifest, OfferedItem, Upload } from "../../client/types.ts";
import { askAboutDownload } from "./download.ts";
import * as inputs from "./inputs.ts";
import { outcomeOf } from "./outcome.ts";

/** Files that have been read, and are yet to be sent. */
export interface Files {
  send: <T>(
    key: string,
    send: (what: { evidence: OfferedItem[]; files: Upload[] }, key: string) => Promise<T>,
  ) => Promise<T>;
  /** What was left out, and why. */
  takeOmissions: () => string[];
}

const NO_FILES: Files = {
  send: (key, send) => send({ evidence: [], files: [] }, key),
  takeOmissions: () => [],
};

export interface Host {
  version: string;
  /** Runs some work with a client that has `AGENT_ROLES`. It may run it again, under the same key. */
  withClient: <T>(work: (client: CouncilClient, key: string) => Promise<T>) => Promise<T>;
  /** Where a person opens the web app. Null takes the service's word for it. */
  siteOf: (client: CouncilClient) => string | null;
  /** Only a server in the agent's own workspace reads files. */
  readFiles?: (files: z.infer<typeof inputs.files>) => Files;
}

export const READS = { readOnlyHint: true, openWorldHint: false };
export const WRITES = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };

const text = (said: string): CallToolResult["content"] => [{ type: "text", text: said }];

function refusal(error: unknown): CallToolResult {
  if (!(error instanceof CouncilError)) throw error;
  const said =
    error.problem.needed_role === "approve"
      ? "That takes an approver, and is left to people. Ask the user to do it at the council's web_url."
      : error.message;
  return { isError: true, content: text(said) };
}

export function actsOn(server: McpServer, { withClient, siteOf, readFiles }: Host) {
  const withFiles = readFiles ? { files: inputs.files.optional() } : {};

  /** Sends the evidence that was typed with that which is read, and tells of what was left out. */
  async function sending(
    given: { evidence?: OfferedItem[]; files?: unknown },
    key: string,
    send: (evidence: OfferedItem[], options: UploadOptions) => Promise<Manifest>,
  ): Promise<Manifest> {
    const read = readFiles?.(inputs.files.parse(given.files ?? [])) ?? NO_FILES;
    const head = await read.send(key, ({ evidence, files }, idempotencyKey) =>
      send([...(given.evidence ?? []), ...evidence], { files, idempotencyKey }),
    );
    return { ...head, notices: [...head.notices, ...read.takeOmissions()] };
  }

  /** The time that `act` takes counts against the wait. Once it has acted, the agent gets the id whatever fails. */
  function acting(
    seconds: number,
    signal: AbortSignal,
    act: (client: CouncilClient, key: string) => Promise<Manifest>,
  ): Promise<CallToolResult> {
    const deadline = Date.now() + seconds * 1000;
    return withClient(async (client, key) => {
      const acted = await act(client, key);
      const wait = (deadline - Date.now()) / 1000;
      const head =
        acted.status === "in_progress" && wait > 0
          ? await client.get(acted.council_id, { wait, signal }).catch(() => acted)
          : acted;
      const notices = [...new Set([...acted.notices, ...head.notices])];
      const hasVerdict = head.ruling !== null || needOf(head)?.kind === "approval";
      const report = hasVerdict ? await client.reportBlocks(head.council_id) : null;
      const outcome = outcomeOf(
        { ...head, notices },
        siteOf(client),
        caveatsIn(report?.blocks ?? []),
      );
      return { content: text(JSON.stringify(outcome)), structuredContent: outcome };
    }).catch(refusal);
  }

  /** What to answer in place of acting, if that would start a download. */
  const beforeDownload = (
    context: ServerContext,
    prefix?: string,
  ): ReturnType<typeof askAboutDownload> =>
    withClient(async (client) => {
      const head = prefix === undefined ? null : await client.get(await client.resolve(prefix));
      return askAboutDownload(server, context, client, head?.models);
    }).catch(refusal);

  /** For a tool that spends nothing, and waits for nothing. */
  const answering = (
    work: (client: CouncilClient, key: string) => Promise<string | object>,
  ): Promise<CallToolResult> =>
    withClient(work).then(
      (answer) => ({ content: text(typeof answer === "string" ? answer : JSON.stringify(answer)) }),
      refusal,
    );

  return { withFiles, sending, acting, beforeDownload, answering };
}
