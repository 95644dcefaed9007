// The commands that move a council between its states.
import { z } from "zod";
import { approversActs } from "../../core/commands/authority.ts";
import { comment } from "../../core/commands/comments.ts";
import { start } from "../../core/commands/draft.ts";
import { archive, decide, pause } from "../../core/commands/oversight.ts";
import { resume } from "../../core/commands/resume.ts";
import {
  commentRequest,
  decisionRequest,
  noteRequest,
  resumeRequest,
} from "../../core/contract/requests.ts";
import type { Cause, Council, State } from "../../core/record/council.ts";
import { command, commandHeaders } from "../commands.ts";
import type { App, Service } from "../context.ts";
import { requireRole } from "../access/guard.ts";
import { withETag } from "../views.ts";
import { answersManifest, councilParams } from "./shapes.ts";

const PLAIN: [
  path: string,
  summary: string,
  cause: Cause["type"],
  apply: (state: State) => Council | Promise<Council>,
][] = [
  ["start", "Start a draft", "started", start],
  ["pause", "Bar new calls. Replies in flight are kept", "paused", ({ council }) => pause(council)],
  ["archive", "Give up a council that is at rest", "archived", ({ council }) => archive(council)],
];

export function lifecycleRoutes(app: App, { backOffMs }: Service): void {
  const shared = { params: councilParams, headers: commandHeaders, response: answersManifest };

  for (const [path, summary, cause, apply] of PLAIN) {
    app.post(
      `/v1/councils/:id/${path}`,
      { schema: { ...shared, summary, body: noteRequest } },
      async (request, reply) =>
        withETag(await command(request, cause, ({ state }) => apply(state)), reply),
    );
  }

  app.post(
    "/v1/councils/:id/resume",
    {
      config: { roles: ["run", "approve"] },
      schema: {
        ...shared,
        summary: "Go on from a stop or a wait, at the very next call",
        body: resumeRequest,
      },
    },
    async (request, reply) => {
      const [{ ledger, resolveModels }, council_id] = [request.context, request.params.id];
      const waiting = await ledger.waits.of({ council_id, status: "in_progress" });
      const manifest = await command(request, "resumed", async ({ state: head, act, first }) => {
        const waits = waiting && head.council.status === "in_progress";
        const state = waits ? first("paused", pause(head.council)) : head;
        const revision = state.council.revision + 1;
        const resumed = await resume(state, request.body, {
          act,
          revision,
          resolveModels,
          backOffMs,
          now: act.at,
        });
        // A key with `approve` alone may resume only to do what needs that role, such as accepting a risk.
        const { models, question, answer, budget } = request.body;
        const isOnComments = resumed.acts.length > state.council.acts.length && !budget;
        if (
          models ||
          question ||
          answer ||
          (!isOnComments && approversActs(state.council, resumed).length === 0)
        )
          requireRole(request.caller, ["run"]);
        return resumed;
      });
      return withETag(manifest, reply);
    },
  );

  app.post(
    "/v1/councils/:id/comments",
    {
      config: { roles: ["run", "approve"] },
      schema: {
        ...shared,
        summary: "Object, or add context. It restarts nothing, and the ruling answers it",
        body: commentRequest,
      },
    },
    async (request, reply) => {
      const manifest = await command(request, "commented", ({ state, act }) =>
        comment(state, request.body.text, act, { now: act.at, backOffMs }),
      );
      return withETag(manifest, reply);
    },
  );

  app.post(
    "/v1/councils/:id/approvals/:approval_id",
    {
      config: { roles: ["approve"] },
      schema: {
        ...shared,
        summary: "Approve or deny a proposal",
        params: councilParams.extend({ approval_id: z.string() }),
        body: decisionRequest,
      },
    },
    async (request, reply) => {
      const { decision } = request.body;
      const cause = decision === "approve" ? "approved" : "denied";
      const manifest = await command(request, cause, ({ state, act }) =>
        decide(state.council, request.params.approval_id, decision, act),
      );
      return withETag(manifest, reply);
    },
  );
}
