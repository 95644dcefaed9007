// How much of a council's input a provider's prefix cache could serve, and how much llama.cpp's does.
import { Agent, fetch } from "undici";
import type { Message } from "../../core/record/call.ts";
import { printTable } from "../figures.ts";
import type { Rig } from "./rig.ts";

const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;

function sharedBytes(a: Buffer, b: Buffer): number {
  const differs = a.findIndex((byte, at) => byte !== b[at]);
  return differs < 0 ? a.length : differs;
}

function repeatedShare(requests: Message[][]): string {
  const texts = requests.map((messages) =>
    Buffer.from(messages.map(({ role, content }) => `${role}\n${content}\n`).join("")),
  );
  let [repeated, all] = [0, 0];
  for (const [at, text] of texts.entries()) {
    repeated += Math.max(0, ...texts.slice(0, at).map((earlier) => sharedBytes(text, earlier)));
    all += text.length;
  }
  return percent(repeated, all);
}

/** Sends them in order, for one token each. Its counts depend on the prompts alone. */
async function cachedShare(url: string, requests: Message[][]): Promise<string> {
  const dispatcher = new Agent({ headersTimeout: 0 });
  let [cached, all] = [0, 0];
  for (const [at, messages] of requests.entries()) {
    const body = JSON.stringify({ messages, max_tokens: 1, cache_prompt: at > 0 });
    const response = await fetch(`${url}/chat/completions`, { method: "POST", body, dispatcher });
    const said = (await response.json()) as { timings?: { cache_n: number; prompt_n: number } };
    if (!said.timings) throw new Error(`${url} gave no cache counts: ${JSON.stringify(said)}`);
    cached += said.timings.cache_n;
    all += said.timings.cache_n + said.timings.prompt_n;
  }
  await dispatcher.close();
  return `${percent(cached, all)} (${cached} of ${all} tokens)`;
}

export async function prefix(rig: Rig, llama?: string): Promise<void> {
  const service = await rig.service();
  const rows: string[][] = [];
  for (const protocol of ["evidence", "panel", "four-voice", "vote"]) {
    await rig.model.behave({ keep: true });
    const { status } = await service.convene(protocol, { protocol });
    if (status !== "complete") throw new Error(`The ${protocol} council is ${status}`);
    const { bodies } = await rig.model.behave({});
    const requests = bodies.map((body) => (JSON.parse(body) as { messages: Message[] }).messages);
    const counted = llama && protocol === "evidence" ? await cachedShare(llama, requests) : "–";
    rows.push([protocol, String(requests.length), repeatedShare(requests), counted]);
  }
  printTable(["Protocol", "Calls", "Bytes that repeat a prefix", "In llama.cpp's cache"], rows);
}
