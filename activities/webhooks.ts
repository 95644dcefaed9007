// Sends the webhooks in the ledger's outbox, in the Standard Webhooks form. No council waits on it, and it
// needs no Temporal. A worker that dies between sending and noting it leaves one that is sent again.
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { request } from "undici";
import { isoTime } from "../core/base/text.ts";
import { isListed } from "../core/contract/callback.ts";
import { webUrl } from "../core/contract/next.ts";
import { standingOf } from "../core/record/annex.ts";
import { METERS } from "../core/record/budget.ts";
import type { Delivery } from "../ledger/outbox.ts";
import type { Dependencies } from "./dependencies.ts";
import { outbound } from "./outbound.ts";

export interface WebhookSettings {
  hosts: string[];
  /** Each signs every message, so that one can be replaced with no gap. */
  secrets: string[];
  publicUrl: string | null;
}

type Needs = Pick<Dependencies, "ledger" | "timings" | "log" | "observer" | "stopping">;

const LOOK_AGAIN_MS = 250;
const DEADLINE_MS = 15_000;
const AT_ONCE = 50;

const OUT = outbound();

/** In units of the first wait. At 5 s, the last of the 13 tries comes after about three days. */
const WAITS = [1, 3, 12, 60, 180, 720, 1440, 2880, 4320, 8640, 17_280, 17_280];

async function messageOf(
  needs: Needs,
  { council_id, revision: number, event }: Delivery,
  site: string,
): Promise<[id: string, body: string]> {
  const ledger = await needs.ledger.of(council_id);
  const manifest = await ledger.asOf(council_id, event ? undefined : number);
  const { revision, manifest_id, status, setup, rehearsal, blocker, exhaustion, ruling } = manifest;
  const receipt = await ledger.receipt(council_id, revision);
  const data = {
    council_id,
    revision,
    manifest_id,
    status,
    reference: setup.reference,
    rehearsal,
    blocker,
    exhaustion: exhaustion && { limit: METERS[exhaustion.meter].limit },
    ruling: ruling && {
      option: ruling.option,
      decision: ruling.decision,
      confidence: ruling.confidence,
    },
    receipt: { ...receipt, signature: Buffer.from(receipt.signature).toString("base64") },
    web_url: webUrl(site, council_id),
  };
  if (event) {
    const annex = (await ledger.annexes.of(council_id)).slice(0, number - revision - 1);
    const { review_at, due_at } = standingOf(manifest, annex);
    const due = { ...data, review_at, revisit_if: ruling?.revisit_if ?? [] };
    return [
      `msg_${manifest_id}_${number}`,
      JSON.stringify({ type: `council.${event}`, timestamp: isoTime(due_at ?? 0), data: due }),
    ];
  }
  const timestamp = isoTime(manifest.created_at);
  return [`msg_${manifest_id}`, JSON.stringify({ type: `council.${status}`, timestamp, data })];
}

interface Answer {
  status: number | null;
  /** In our own words, since a receiver's may hold anything. */
  result: string;
  retryAfterMs: number;
}

async function post(url: string, [id, body]: [string, string], secrets: string[]): Promise<Answer> {
  const now = new Date();
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": secrets.map((secret) => new Webhook(secret).sign(id, now, body)).join(" "),
  };
  try {
    // Unlike fetch, this follows no redirect.
    const answer = await request(url, {
      method: "POST",
      headers,
      body,
      dispatcher: OUT,
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    await answer.body.dump().catch(() => undefined);
    const after = String(answer.headers["retry-after"]);
    const askedMs = Number(after) * 1000 || Date.parse(after) - Date.now() || 0;
    return {
      status: answer.statusCode,
      result: `HTTP ${answer.statusCode}`,
      retryAfterMs: Math.min(askedMs, 86_400_000),
    };
  } catch (error) {
    const { code, name } = error as { code?: unknown; name: string };
    return { status: null, result: typeof code === "string" ? code : name, retryAfterMs: 0 };
  }
}

async function deliver(needs: Needs, settings: WebhookSettings, delivery: Delivery): Promise<void> {
  const { ledger, timings, log, observer } = needs;
  const { council_id, revision, tries } = delivery;
  const callback = await ledger.outbox.callback(council_id);
  if (!callback) return;
  // The list may have changed since the council was made, and may yet be mended.
  const { status, result, retryAfterMs } = isListed(callback.url, settings.hosts)
    ? await post(
        callback.url,
        await messageOf(needs, delivery, settings.publicUrl ?? callback.site),
        settings.secrets,
      )
    : { status: null, result: "Its host is not in the worker's webhooks.hosts", retryAfterMs: 0 };

  const wait = status === 410 ? undefined : WAITS[tries - 1];
  const state = status && status >= 200 && status < 300 ? "delivered" : wait ? "pending" : "failed";
  const waitMs = Math.max(
    (wait ?? 0) * timings.webhookRetryMs * (1 + Math.random() / 5),
    retryAfterMs,
  );
  const due_at = state === "pending" ? Date.now() + Math.ceil(waitMs) : null;
  await ledger.outbox.settle(delivery, { state, due_at, last_result: result });
  observer.webhook((await ledger.of(council_id)).workspace, state);
  log[state === "delivered" ? "info" : "warn"](
    { council_id, revision, tries, result, state },
    "a webhook was tried",
  );
}

/** Runs until the worker stops, and then waits for those that are on their way. */
export async function sendWebhooks(needs: Needs, settings: WebhookSettings): Promise<void> {
  const { ledger, log, stopping } = needs;
  const sending = new Set<Promise<void>>();
  while (!stopping.aborted) {
    const now = Date.now();
    // The sweep reports a ledger that is away.
    const due = await ledger.outbox
      .claim(now, now + DEADLINE_MS + 5000, AT_ONCE - sending.size)
      .catch(() => []);
    for (const delivery of due) {
      const work: Promise<void> = deliver(needs, settings, delivery)
        .catch((error: unknown) =>
          log.error(
            { council_id: delivery.council_id, err: error },
            "a webhook could not be tried",
          ),
        )
        .finally(() => sending.delete(work));
      sending.add(work);
    }
    await sleep(LOOK_AGAIN_MS, undefined, { signal: stopping }).catch(() => undefined);
  }
  await Promise.all(sending);
}
