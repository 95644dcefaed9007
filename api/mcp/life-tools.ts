// The tools for a team's decisions: finding them, speaking in one, and what follows a ruling.
import type { McpServer } from "@modelcontextprotocol/server";
import { mostUrgentFirst, upTo } from "../../client/shown/listing.ts";
import { stateInWords } from "../../client/shown/needs.ts";
import type { AnnexRequest, Listed } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { actsOn, READS, WRITES, type Host } from "./host.ts";
import * as inputs from "./inputs.ts";
import { outcomeSchema } from "./outcome.ts";

const SEARCH = `Search or list earlier councils, with what each decided and whether it still stands. It costs \
nothing, so call it before you convene one.`;

const COMMENT = `Pass on the user's objection or context to a council that is not complete. The ruling answers it, \
and nothing starts again. It is no evidence, and never the place for your own opinion.`;

const ANNEX = `Record what the user says became of a complete council's decision: how it turned out, when to \
review it, or a note. An entry is signed, and cannot be taken back.`;

const REOPEN = `Put a complete council's question again, with its brief, evidence and panel, and whatever evidence \
is new. It costs as much as a new council, whose ruling supersedes the old. Only when the user asks for it.`;

function briefly(council: Listed): object {
  const { council_id, created_at, brief, ruling, standing, reference, rehearsal } = council;
  return {
    council_id,
    created_at,
    state: stateInWords(council),
    question: clip(brief.question, 500),
    option: ruling?.option,
    decision: ruling?.decision,
    revisit_if: standing?.due ? ruling?.revisit_if : undefined,
    standing,
    reference,
    rehearsal,
  };
}

export function lifeTools(server: McpServer, host: Host): void {
  const { withFiles, sending, acting, beforeDownload, answering } = actsOn(server, host);

  server.registerTool(
    "search_councils",
    {
      title: "Find earlier decisions",
      description: SEARCH,
      inputSchema: inputs.takingNull(inputs.search),
      annotations: READS,
    },
    ({ query: q, status, due, limit }) =>
      answering(async (client) => {
        const queries = status?.length || due ? [{ q, status, due }] : mostUrgentFirst({ q });
        const { items, has_more } = await upTo(limit, client, queries);
        return { items: items.map(briefly), has_more };
      }),
  );

  server.registerTool(
    "list_templates",
    {
      title: "List the templates",
      description: "The team's standing requests, which convene_council can start from.",
      annotations: READS,
    },
    () => answering((client) => client.templates()),
  );

  server.registerTool(
    "comment_on_council",
    {
      title: "Comment",
      description: COMMENT,
      inputSchema: inputs.takingNull(inputs.comment),
      outputSchema: outcomeSchema,
      annotations: WRITES,
    },
    ({ council_id, text }, { mcpReq }) =>
      acting(0, mcpReq.signal, async (client, idempotencyKey) =>
        client.comment(await client.resolve(council_id), text, { idempotencyKey }),
      ),
  );

  server.registerTool(
    "add_to_annex",
    {
      title: "Record an outcome, a review or a note",
      description: ANNEX,
      inputSchema: inputs.takingNull(inputs.annex),
      annotations: WRITES,
    },
    ({ council_id, ...entry }) =>
      answering(async (client, idempotencyKey) => {
        // The API says which fields go with which kind.
        const request = {
          ...entry,
          ...(entry.review_at === "never" && { review_at: null }),
        } as AnnexRequest;
        return client.addToAnnex(await client.resolve(council_id), request, { idempotencyKey });
      }),
  );

  server.registerTool(
    "reopen_council",
    {
      title: "Reopen a decision",
      description: REOPEN,
      inputSchema: inputs.takingNull(inputs.reopen.extend(withFiles)),
      outputSchema: outcomeSchema,
      annotations: WRITES,
    },
    async (
      { council_id, wait_seconds, evidence: typed, files, ...request }: inputs.Reopen,
      context,
    ) =>
      (await beforeDownload(context, council_id)) ??
      acting(wait_seconds, context.mcpReq.signal, (client, key) =>
        sending({ evidence: typed, files }, key, async (evidence, options) =>
          client.reopen(await client.resolve(council_id), { ...request, evidence }, options),
        ),
      ),
  );

  server.registerTool(
    "get_spend",
    {
      title: "Read the spend",
      description:
        "What the workspace has spent by month, model and person, and its monthly limit.",
      annotations: READS,
    },
    () => answering((client) => client.spend()),
  );

  server.registerTool(
    "get_track_record",
    {
      title: "Read the track record",
      description: "How past decisions turned out, against the confidence that they stated.",
      annotations: READS,
    },
    () => answering((client) => client.trackRecord()),
  );
}
