// Creating a council, pricing one, and editing a draft.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { inApiUnits } from "../../core/budget.ts";
import { create, edit, start, type Materials } from "../../core/commands/draft.ts";
import type { Manifest, State } from "../../core/council.ts";
import { estimate } from "../../core/estimate.ts";
import { replaceItems } from "../../core/evidence.ts";
import type { Amount } from "../../core/models.ts";
import { noticesOf } from "../../core/protocols/index.ts";
import { invalidField } from "../../core/refusal.ts";
import {
  createRequest,
  editRequest,
  type CreateRequest,
  type EditRequest,
} from "../../core/requests.ts";
import { Batch } from "../../ledger/blocks.ts";
import { writePack } from "../../ledger/packs.ts";
import type { Reader } from "../../ledger/reader.ts";
import { actOf, causeOf, command, commandHeaders, createHeaders, once } from "../commands.ts";
import type { App, Context } from "../context.ts";
import { limitsView, manifestView, modelsView, viewModels, withETag } from "../views.ts";
import { answersManifest, councilParams, problems } from "./shapes.ts";

const amountView = z.object({ tokens: z.int(), cost_usd: z.number().nullable() });

const estimateView = z.object({
  protocol: z.string(),
  calls: z.int().describe("With no retry, repair or round that the controller adds"),
  depth: z.int().describe("How many of them run one after another"),
  rounds: z.int(),
  likely: amountView,
  worst_case: amountView.describe("Those calls, each at its reservation"),
  models: modelsView,
  budget: limitsView,
  suggested_budget: limitsView.describe("Each limit that is below the worst case"),
  gaps: z.array(z.object({ pointer: z.string(), detail: z.string() })),
  notices: z.array(z.string()),
});

const viewAmount = ({ tokens, cost_micros }: Amount): z.infer<typeof amountView> => ({
  tokens,
  cost_usd: cost_micros && cost_micros / 1e6,
});

async function followedBy(
  reader: Reader,
  follows: string | null | undefined,
): Promise<Manifest | null> {
  if (!follows) return null;
  const followed = await reader.manifest(follows);
  if (!followed) throw invalidField("/follows", "is not the manifest_id of any council here");
  return followed;
}

export function draftRoutes(app: App, context: Context): void {
  const { ledger, workflows, resolveModels, roster } = context;

  async function materials(
    reader: Reader,
    batch: Batch,
    request: EditRequest,
    draft?: State,
  ): Promise<Materials> {
    const current = draft?.pack.items ?? [];
    const items = request.evidence ? replaceItems(current, request.evidence) : current;
    const follows = request.follows === undefined ? draft?.council.follows : request.follows;
    return {
      pack: writePack(batch, items, current),
      followed: await followedBy(reader, follows),
      resolveModels,
      roster,
    };
  }

  async function newDraft(
    reader: Reader,
    batch: Batch,
    request: CreateRequest,
    id: string,
  ): Promise<State> {
    const made = await materials(reader, batch, request);
    return {
      council: create(request, made, { id, seed: randomUUID() }),
      pack: made.pack,
      calls: [],
    };
  }

  app.post(
    "/v1/councils",
    {
      schema: {
        summary: "Create a council, and start it unless start is false",
        headers: createHeaders,
        body: createRequest,
        response: { 201: manifestView, ...problems },
      },
    },
    async (request, reply) => {
      const id = randomUUID();
      const { manifest, fresh } = await once(context, request, id, async (transaction) => {
        const [act, batch] = [actOf(request), new Batch()];
        const draft = await newDraft(transaction, batch, request.body, id);
        const started = request.body.start === false ? null : start(draft);
        await transaction.blocks.put(batch);
        const first = await transaction.commit(
          null,
          { council: draft.council, cause: causeOf("created", act) },
          act.at,
        );
        return started
          ? transaction.commit(first, { council: started, cause: causeOf("started", act) }, act.at)
          : first;
      });
      if (fresh) await workflows.start(id);
      void reply.code(201).header("location", `/v1/councils/${manifest.council_id}`);
      return withETag(manifest, reply);
    },
  );

  app.post(
    "/v1/estimates",
    {
      schema: {
        summary: "Size and price a council without creating it",
        body: createRequest,
        response: { 200: estimateView, ...problems },
      },
    },
    async ({ body }) => {
      const draft = await newDraft(ledger, new Batch(), body, "");
      const { calls, depth, rounds, likely, worst, suggested, gaps } = estimate(draft, Date.now());
      return {
        protocol: draft.council.protocol.name,
        calls,
        depth,
        rounds,
        likely: viewAmount(likely),
        worst_case: viewAmount(worst),
        models: viewModels(draft.council.models),
        budget: inApiUnits(draft.council.budget, "limit"),
        suggested_budget: inApiUnits(suggested, "limit"),
        gaps,
        notices: noticesOf(draft.council),
      };
    },
  );

  app.patch(
    "/v1/councils/:id",
    {
      schema: {
        summary: "Edit a draft. A field that is left out stays as it is",
        params: councilParams,
        headers: commandHeaders,
        body: editRequest,
        response: answersManifest,
      },
    },
    async (request, reply) => {
      const manifest = await command(
        context,
        request,
        "edited",
        async ({ state, batch, transaction }) => {
          const edited = edit(
            state.council,
            request.body,
            await materials(transaction, batch, request.body, state),
          );
          return isDeepStrictEqual(edited, state.council) ? null : edited;
        },
      );
      return withETag(manifest, reply);
    },
  );
}
