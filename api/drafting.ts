// From a request, with its template and the council that it follows, to all that a draft is made of.
import { randomUUID } from "node:crypto";
import { invalidField, Refusal } from "../core/base/refusal.ts";
import { create, type DraftInputs } from "../core/commands/draft.ts";
import { pinOf, underTemplate } from "../core/commands/templates.ts";
import type { CreateRequest, EditRequest, NewCouncilRequest } from "../core/contract/requests.ts";
import {
  addItems,
  NO_ITEMS,
  replaceItems,
  updateItems,
  withoutErased,
  type Offer,
} from "../core/evidence/items.ts";
import type { Item, Pack } from "../core/evidence/pack.ts";
import { heldBy, type Manifest, type State } from "../core/record/council.ts";
import type { Batch } from "../ledger/blocks.ts";
import type { Reader } from "../ledger/reader.ts";
import type { Deciding } from "./commands.ts";
import type { Context, HouseTemplate } from "./context.ts";
import { ingest } from "./intake/intake.ts";
import type { Upload } from "./intake/multipart.ts";
import { requireListed } from "./routes/webhooks.ts";

async function followedBy(
  reader: Reader,
  follows: string | null | undefined,
): Promise<Manifest | null> {
  if (!follows) return null;
  const followed = await reader.manifest(follows);
  if (!followed) throw invalidField("/follows", "is not the manifest_id of any council here");
  return followed;
}

/** Reads what an edit brings, and gives the inputs for the draft as it is once it is locked. */
export async function forEdit(
  context: Context,
  { body, uploads = [] }: { body: EditRequest; uploads?: Upload[] },
  contents: Batch,
  draft: State,
): Promise<(packOf: Deciding["packOf"], now: State) => DraftInputs> {
  const { ledger, resolveModels, roster, readingMs, rules } = context;
  const { evidence } = body;
  requireListed(context, body.callback_url);
  const offers = await ingest(contents, { evidence, uploads }, readingMs, {
    state: draft,
    blocks: ledger.blocks,
  });
  const follows = body.follows === undefined ? draft.council.follows : body.follows;
  const followed = await followedBy(ledger, follows);
  return (packOf, now) => {
    if (body.follows === undefined && now.council.follows !== follows)
      throw new Refusal("stale", "The draft was edited meanwhile. Send the request again.");
    // Files with no list of evidence beside them are added to the draft's.
    const items = (evidence ? replaceItems : addItems)(heldBy(now), offers);
    return {
      pack: packOf(items),
      followed,
      resolveModels,
      roster,
      ceiling: rules.ceiling,
      workspace: rules,
    };
  };
}

function templateNamed({ templates }: Context, name: string): HouseTemplate {
  const template = templates.get(name);
  if (template) return template;
  throw invalidField(
    "/template",
    `is not one of the templates here: ${[...templates.keys()].join(", ")}`,
  );
}

/** A new council, before it has an id. */
export interface Proposed {
  /** With its template's fields. */
  request: CreateRequest;
  followed: Manifest | null;
  draft: (packOf: Deciding["packOf"], id: string, more?: EditRequest) => Promise<State>;
}

const holds = (item: Item, { content }: Offer): boolean =>
  item.content.links.original === content.links.original;

/** `earlier` is a council that is reopened, whose items come first and keep their ids. */
export async function forCreate(
  context: Context,
  { template: name, ...given }: NewCouncilRequest,
  uploads: Upload[],
  contents: Batch,
  earlier?: State<Manifest>,
): Promise<Proposed> {
  const { ledger, resolveModels, roster, readingMs, rules } = context;
  if (name === undefined && rules.requiresTemplate)
    throw invalidField(
      "/template",
      `is required in the workspace ${rules.name}. Name one of: ${[...context.templates.keys()].join(", ")}`,
    );
  const template = name === undefined ? null : templateNamed(context, name);
  const { question, ...rest } = template ? underTemplate(template, given) : given;
  if (question === undefined)
    throw invalidField("/question", "is required, since the template has none");
  const request = { ...rest, question };
  requireListed(context, request.callback_url);
  const standing = template
    ? await ingest(contents, { ...template.request, uploads: template.uploads }, readingMs)
    : [];
  const offers = await ingest(contents, { evidence: request.evidence, uploads }, readingMs);
  const followed = await followedBy(ledger, request.follows);

  function items(): Item[] {
    const held = earlier ? withoutErased(heldBy(earlier)) : NO_ITEMS;
    const base = { ...held, items: updateItems(held, standing) };
    return base.items.length === 0
      ? replaceItems(base, offers)
      : (earlier ? updateItems : addItems)(base, offers);
  }
  const pinned = (pack: Pack): DraftInputs["template"] => {
    if (!template || name === undefined) return earlier?.council.setup.template;
    const own = standing.map((offer) => pack.items.find((item) => holds(item, offer)));
    if (own.includes(undefined) && template.locked.includes("evidence"))
      throw invalidField("/evidence", `replaces a file that is locked by the template ${name}`);
    return pinOf(
      name,
      template,
      own.flatMap((item) => (item ? { id: item.id, cid: item.cid } : [])),
    );
  };
  return {
    request,
    followed,
    async draft(packOf, id, more) {
      const pack = packOf(items());
      const inputs = {
        pack,
        followed,
        resolveModels,
        roster,
        ceiling: rules.ceiling,
        workspace: rules,
        template: pinned(pack),
      };
      const council = await create({ ...request, ...more }, inputs, {
        id,
        seed: randomUUID(),
        now: Date.now(),
      });
      return { council, pack, calls: [] };
    },
  };
}
