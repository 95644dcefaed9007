// Creating a council, pricing one, and editing a draft.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { invalidField, Refusal } from "../../core/base/refusal.ts";
import { requireUnderCeiling } from "../../core/commands/authority.ts";
import { create, edit, start, type DraftInputs } from "../../core/commands/draft.ts";
import {
  createRequest,
  editRequest,
  type CreateRequest,
  type EditRequest,
} from "../../core/contract/requests.ts";
import { estimateView, manifestView, type amountView } from "../../core/contract/responses.ts";
import { estimate, type Estimate } from "../../core/engine/estimate.ts";
import { fitsContext } from "../../core/engine/forecast.ts";
import { noticesOf } from "../../core/engine/versions.ts";
import { addItems, NO_ITEMS, replaceItems } from "../../core/evidence/items.ts";
import { readingNotes } from "../../core/evidence/pack.ts";
import { inApiUnits } from "../../core/record/budget.ts";
import { heldBy, type Manifest, type State } from "../../core/record/council.ts";
import type { Amount } from "../../core/record/models.ts";
import { Batch } from "../../ledger/blocks.ts";
import type { Reader } from "../../ledger/reader.ts";
import { authorityOver } from "../authority.ts";
import {
  actOf,
  causeOf,
  commandHeaders,
  commandWith,
  createHeaders,
  once,
  withPack,
  type Deciding,
} from "../commands.ts";
import type { App, Context } from "../context.ts";
import { ingest } from "../intake/intake.ts";
import type { Upload } from "../intake/multipart.ts";
import { viewModels, withReadingNotes } from "../views.ts";
import { answersManifest, councilParams, problems, takesFiles } from "./shapes.ts";
import { keepCallback, requireListed } from "./webhooks.ts";

const viewAmount = ({ tokens, cost_micros }: Amount): z.infer<typeof amountView> => ({
  tokens,
  cost_usd: cost_micros && cost_micros / 1e6,
});

const viewPrice = (
  sizes: Pick<Estimate, "calls" | "reading_calls" | "likely" | "worst" | "suggested">,
): NonNullable<z.infer<typeof estimateView>["whole"]> => ({
  calls: sizes.calls,
  reading_calls: sizes.reading_calls,
  likely: viewAmount(sizes.likely),
  worst_case: viewAmount(sizes.worst),
  suggested_budget: inApiUnits(sizes.suggested, "limit"),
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
  const { ledger, workflows, resolveModels, roster, readingMs, ceiling } = context;

  /** Reads what a request brings, and gives the inputs for any draft. */
  async function gather(
    { body, uploads = [] }: { body: EditRequest; uploads?: Upload[] },
    contents: Batch,
    draft?: State,
  ): Promise<(packOf: Deciding["packOf"], now?: State) => DraftInputs> {
    const { evidence } = body;
    requireListed(context, body.callback_url);
    const offers = await ingest(
      contents,
      { evidence, uploads },
      readingMs,
      draft && { state: draft, blocks: ledger.blocks },
    );
    const follows = body.follows === undefined ? draft?.council.follows : body.follows;
    const followed = await followedBy(ledger, follows);
    return (packOf, now) => {
      if (body.follows === undefined && now?.council.follows !== follows)
        throw new Refusal("stale", "The draft was edited meanwhile. Send the request again.");
      // Files with no list of evidence beside them are added to the draft's.
      const items = (evidence ? replaceItems : addItems)(now ? heldBy(now) : NO_ITEMS, offers);
      return { pack: packOf(items), followed, resolveModels, roster, ceiling };
    };
  }

  async function newDraft(request: CreateRequest, made: DraftInputs, id: string): Promise<State> {
    return {
      council: await create(request, made, { id, seed: randomUUID(), now: Date.now() }),
      pack: made.pack,
      calls: [],
    };
  }

  app.post(
    "/v1/councils",
    {
      config: { takesFiles: true },
      schema: {
        description: takesFiles,
        summary: "Create a council, and start it unless start is false",
        headers: createHeaders,
        body: createRequest,
        response: { 201: manifestView, ...problems },
      },
    },
    async (request, reply) => {
      const id = randomUUID();
      const { manifest, fresh } = await once(context, request, id, async () => {
        const contents = new Batch();
        const inputs = await gather(request, contents);
        const authorise = await authorityOver(context, request.caller, null);
        const { result, store } = await withPack(async (packOf) => {
          const draft = await newDraft(request.body, inputs(packOf), id);
          authorise(null, draft.council);
          return [draft.council, request.body.start === false ? null : await start(draft)] as const;
        });
        const [draft, started] = result;
        if (contents.isLarge) await ledger.blocks.put(contents);
        return async (transaction) => {
          const act = actOf(request);
          await transaction.blocks.put(contents);
          await store(transaction.blocks);
          await keepCallback(transaction, id, request);
          const first = await transaction.commit(
            null,
            { council: draft, cause: causeOf("created", act) },
            act.at,
          );
          return started
            ? transaction.commit(
                first,
                { council: started, cause: causeOf("started", act) },
                act.at,
              )
            : first;
        };
      });
      if (fresh) await workflows.start(id);
      void reply.code(201).header("location", `/v1/councils/${manifest.council_id}`);
      return withReadingNotes(manifest, await ledger.pack(manifest), reply);
    },
  );

  app.post(
    "/v1/estimates",
    {
      config: { takesFiles: true },
      schema: {
        description: takesFiles,
        summary: "Size and price a council without creating it",
        body: createRequest,
        response: { 200: estimateView, ...problems },
      },
    },
    async (request) => {
      const inputs = await gather(request, new Batch());
      const { result: made } = await withPack(inputs);
      const draft = await newDraft(request.body, made, "");
      const { index, setup } = draft.council;
      requireUnderCeiling(null, draft.council, ceiling);
      const { check_calls, depth, rounds, gaps, ...sizes } = estimate(draft, Date.now());
      const whole =
        index && setup.reading === "index"
          ? await newDraft({ ...request.body, reading: "whole" }, made, "")
          : null;
      return {
        ...viewPrice(sizes),
        protocol: draft.council.protocol.name,
        depth,
        rounds,
        indexed: index !== null,
        reading: setup.reading,
        whole: whole && fitsContext(whole) ? viewPrice(estimate(whole, Date.now())) : null,
        effort: setup.effort,
        check_calls,
        models: viewModels(draft.council.models),
        budget: inApiUnits(draft.council.budget, "limit"),
        gaps,
        notices: [...noticesOf(draft.council), ...readingNotes(draft.pack)],
      };
    },
  );

  app.patch(
    "/v1/councils/:id",
    {
      config: { takesFiles: true },
      schema: {
        description: takesFiles,
        summary: "Edit a draft. A field that is left out stays as it is",
        params: councilParams,
        headers: commandHeaders,
        body: editRequest,
        response: answersManifest,
      },
    },
    async (request, reply) => {
      const manifest = await commandWith(
        context,
        request,
        "edited",
        async (seen, contents) => {
          const inputs = await gather(request, contents, seen);
          return async ({ state, packOf }) => {
            const edited = await edit(state, request.body, inputs(packOf, state));
            return isDeepStrictEqual(edited, state.council) ? null : edited;
          };
        },
        (transaction) => keepCallback(transaction, request.params.id, request),
      );
      return withReadingNotes(manifest, await ledger.pack(manifest), reply);
    },
  );
}
