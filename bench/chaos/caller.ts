// A caller that does what each council's `next` says, and repeats a command under its key until it is answered.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { hash } from "../../core/base/seeded.ts";
import type { ManifestView } from "../../core/contract/responses.ts";

export const privateText = (number: number): string =>
  `Load test ${number} held at 900 reads a second.`;

const PROTOCOLS = ["evidence", "panel", "vote", "four-voice"];

export const requestFor = (number: number, seed: string, callback_url: string): object => ({
  question: `Should we move the database? (case ${number})`,
  options: ["Move now", "Upgrade first", "Stay"],
  // The model server tells a request's council by its case, and a checker sees that only in the evidence.
  evidence: [
    { source: `Test (case ${number})`, text: privateText(number) },
    { source: `Plan (case ${number})`, text: "Traffic will grow by a fifth." },
  ],
  protocol: PROTOCOLS[number % PROTOCOLS.length],
  budget: [{}, { max_model_calls: 3 }, { max_cost_usd: 0.02 }][
    hash(`${seed} budget ${number}`) % 3
  ],
  require_approval: hash(`${seed} approval ${number}`) % 3 === 0 ? ["ruling"] : [],
  callback_url,
});

export class Caller {
  readonly #urls: () => string[];
  readonly #key: string;
  #sent = 0;

  constructor(urls: () => string[], key: string) {
    this.#urls = urls;
    this.#key = key;
  }

  /** Its first answer that is no 503. */
  async ask(
    method: string,
    path: string,
    body: object | null,
  ): Promise<{ status: number; text: string }> {
    const headers = {
      authorization: `Bearer ${this.#key}`,
      "content-type": "application/json",
      "idempotency-key": randomUUID(),
    };
    const init = { method, headers, ...(body && { body: JSON.stringify(body) }) };
    for (; ; await sleep(300)) {
      const urls = this.#urls();
      const answer = await fetch(`${urls[this.#sent++ % urls.length]}${path}`, init)
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(() => null);
      if (answer && answer.status !== 503) return answer;
    }
  }

  /** A refusal is a failure of the run. */
  async send<T = ManifestView>(method: string, path: string, body: object | null): Promise<T> {
    const { status, text } = await this.ask(method, path, body);
    // To have a ruling written again may take more than the budget has left.
    const budget =
      status === 422 && (JSON.parse(text) as { suggested_budget?: object }).suggested_budget;
    if (budget && body && "rule_again" in body && !("budget" in body))
      return this.send(method, path, { ...body, budget });
    if (status >= 300) throw new Error(`${method} ${path} ${JSON.stringify(body)}: ${text}`);
    return JSON.parse(text) as T;
  }

  /** To its ruling, or to its workspace's monthly limit. `meanwhile` says whether it has changed the council. */
  async finish(
    created: ManifestView,
    meanwhile: (head: ManifestView) => Promise<boolean>,
  ): Promise<ManifestView> {
    let head = created;
    while (head.status !== "complete" && head.blocker?.kind !== "spending_limit") {
      if (await meanwhile(head)) {
        head = await this.send("GET", `/v1/councils/${head.council_id}`, null);
        continue;
      }
      const next = head.next.find(({ body }) => body?.accept_risk) ?? head.next[0];
      if (!next) throw new Error(`Council ${head.council_id} has no way on`);
      head = await this.send(next.method, next.path, next.body);
    }
    return head;
  }
}
