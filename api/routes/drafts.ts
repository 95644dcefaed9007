// Creating a council, pricing one, and editing a draft.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { z } from "zod";
import { isoTime } from "../../core/base/text.ts";
import { requireWithinRules } from "../../core/commands/authority.ts";
import { edit, start } from "../../core/commands/draft.ts";
import { reopening } from "../../core/commands/reopen.ts";
import { editRequest, newCouncilRequest, reopenRequest } from "../../core/contract/requests.ts";
import {
  estimateView,
  manifestView,
  type amountView,
  type ManifestView,
} from "../../core/contract/responses.ts";
import { estimate, type Estimate } from "../../core/engine/estimate.ts";
import { fitsContext } from "../../core/engine/forecast.ts";
import { noticesOf } from "../../core/engine/versions.ts";
import { readingNotes } from "../../core/evidence/pack.ts";
import { inApiUnits } from "../../core/record/budget.ts";
import type { Council } from "../../core/record/council.ts";
import type { Amount } from "../../core/record/models.ts";
import { Batch } from "../../ledger/blocks.ts";
import { authorityOver, requireFitHeir } from "../access/authority.ts";
import {
  actOf,
  causeOf,
  commandHeaders,
  commandWith,
  createHeaders,
  disclosed,
  once,
  withPack,
  type Request,
  type Work,
} from "../commands.ts";
import type { App, Context, Service } from "../context.ts";
import { forCreate, forEdit, type Proposed } from "../drafting.ts";
import { basePathOf, viewModels, viewStanding, withReadingNotes } from "../views.ts";
import { answersManifest, councilParams, problems, takesFiles } from "./shapes.ts";
import { keepCallback } from "./webhooks.ts";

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

const MOST_SIMILAR = 3;

export function draftRoutes(app: App, { backlog, publicUrl }: Service): void {
  async function convene(
    request: Request & FastifyRequest,
    reply: FastifyReply,
    propose: (contents: Batch) => Promise<Proposed>,
  ): Promise<ManifestView> {
    const [{ context }, id] = [request, randomUUID()];
    const { ledger } = context;
    async function prepare(): Promise<Work> {
      const contents = new Batch();
      const proposed = await propose(contents);
      const authorise = await authorityOver(context, request.caller, null);
      const { result: draft, store } = await withPack((packOf) => proposed.draft(packOf, id));
      authorise(null, draft.council, draft.pack);
      requireFitHeir(request.caller, draft.council, proposed.followed);
      const started = proposed.request.start === false ? null : await start(draft);
      if (contents.isLarge) await ledger.blocks.put(contents);
      return async (transaction) => {
        const act = actOf(request);
        await transaction.blocks.put(contents);
        await store(transaction.blocks);
        await keepCallback(transaction, id, proposed.request, request);
        const first = await transaction.commit(
          null,
          { council: draft.council, cause: causeOf("created", act) },
          act.at,
        );
        if (!started) return first;
        const council = await disclosed(transaction, started, draft.pack);
        return transaction.commit(first, { council, cause: causeOf("started", act) }, act.at);
      };
    }
    const { manifest, fresh } = await backlog.inTurn(ledger.workspace, actOf(request), () =>
      once(request, id, prepare),
    );
    if (fresh) await backlog.start(manifest, "start");
    void reply
      .code(201)
      .header("location", `${basePathOf(publicUrl)}/v1/councils/${manifest.council_id}`);
    return withReadingNotes(manifest, await ledger.pack(manifest), reply);
  }

  async function similarTo(
    { ledger }: Context,
    { brief }: Council,
  ): Promise<z.infer<typeof estimateView>["similar"]> {
    const ids = await ledger.search.lookAlikes(brief.question, MOST_SIMILAR);
    const standings = await ledger.relations.standings(ids);
    // One that is damaged or purged is no reason to give no estimate.
    const heads = await Promise.all(ids.map((id) => ledger.head(id).catch(() => null)));
    return heads.flatMap((head) => {
      if (!head?.ruling) return [];
      const {
        council_id,
        ruling: { option, decision },
      } = head;
      const standing = standings.get(council_id);
      return {
        council_id,
        created_at: isoTime(head.created_at),
        question: head.brief.question,
        option,
        decision,
        standing: standing && viewStanding(standing),
      };
    });
  }

  const creating = {
    description: takesFiles,
    headers: createHeaders,
    response: { 201: manifestView, ...problems },
  };

  app.post(
    "/v1/councils",
    {
      config: { takesFiles: true },
      schema: {
        ...creating,
        summary: "Create a council, and start it unless start is false",
        body: newCouncilRequest,
      },
    },
    (request, reply) =>
      convene(request, reply, (contents) =>
        forCreate(request.context, request.body, request.uploads ?? [], contents),
      ),
  );

  app.post(
    "/v1/councils/:id/reopen",
    {
      config: { takesFiles: true },
      schema: {
        ...creating,
        summary:
          "Put a complete council's question again, with its brief, evidence and panel, and whatever is new",
        params: councilParams,
        body: reopenRequest,
      },
    },
    (request, reply) =>
      convene(request, reply, async (contents) => {
        const { context } = request;
        const earlier = await context.ledger.state(request.params.id);
        const { name = "" } = earlier.council.setup.template ?? {};
        // Its template as it now is; or if that is gone, as it was.
        const body = {
          ...reopening(earlier.council, request.body, context.templates.get(name)),
          ...(context.templates.has(name) && { template: name }),
        };
        return forCreate(context, body, request.uploads ?? [], contents, earlier);
      }),
  );

  app.post(
    "/v1/estimates",
    {
      config: { takesFiles: true },
      schema: {
        description: takesFiles,
        summary: "Size and price a council without creating it",
        body: newCouncilRequest,
        response: { 200: estimateView, ...problems },
      },
    },
    async ({ context, body, uploads = [] }) => {
      const proposed = await forCreate(context, body, uploads, new Batch());
      const { result: draft } = await withPack((packOf) => proposed.draft(packOf, ""));
      const { council, pack } = draft;
      const { index, setup } = council;
      requireWithinRules(null, council, pack, context.rules);
      const { check_calls, depth, rounds, gaps, ...sizes } = estimate(draft, Date.now());
      const whole =
        index && setup.reading === "index"
          ? await proposed.draft(() => pack, "", { reading: "whole" })
          : null;
      const earlier_councils = await context.ledger.relations.earlierThan(council, pack);
      return {
        ...viewPrice(sizes),
        protocol: council.protocol.name,
        depth,
        rounds,
        indexed: index !== null,
        reading: setup.reading,
        whole: whole && fitsContext(whole) ? viewPrice(estimate(whole, Date.now())) : null,
        effort: setup.effort,
        check_calls,
        models: viewModels(council.models),
        budget: inApiUnits(council.budget, "limit"),
        similar: await similarTo(context, council),
        gaps,
        notices: [...noticesOf({ ...council, earlier_councils }), ...readingNotes(pack)],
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
        request,
        "edited",
        async (seen, contents) => {
          const inputs = await forEdit(request.context, request, contents, seen);
          return async ({ state, packOf }) => {
            const given = inputs(packOf, state);
            const edited = await edit(state, request.body, given);
            if ("supersedes" in request.body || "follows" in request.body)
              requireFitHeir(request.caller, edited, given.followed);
            return isDeepStrictEqual(edited, state.council) ? null : edited;
          };
        },
        (transaction) => keepCallback(transaction, request.params.id, request.body, request),
      );
      return withReadingNotes(manifest, await request.context.ledger.pack(manifest), reply);
    },
  );
}
