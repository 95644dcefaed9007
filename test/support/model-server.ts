// A provider on loopback. It answers as the rehearsal model does, unless a test's script says
// otherwise, and keeps its own count of what it was asked and what it billed.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { chatRequestOf, completionOf } from "../../activities/chat-server.ts";
import { rehearse } from "../../activities/rehearsal/model.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { STOCK_MEMBERS } from "../../core/protocols/panel/members.ts";

const STOCK = [...STOCK_MEMBERS, ...PROTOCOLS.flatMap(({ seats = [] }) => seats)];

/** In either API. */
const textOf = ({ system, messages }) =>
  [...(system ? [system] : []), ...messages.map(({ content }) => content)]
    .map((content) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : content))
    .join("\n\n");

/** A stock seat goes by its id, and any other by its lens. */
function seatOf(text) {
  if (text.startsWith("You check a claim")) return "checker";
  const lens = /title="Your seat">\n.*\nLens: (.*)/.exec(text)?.[1];
  return STOCK.find((seat) => seat.lens === lens)?.id ?? lens ?? "controller";
}

function controls(call, response, schema) {
  const send = (status, body, headers = {}) => {
    call.status = status;
    call.usage = body?.usage;
    call.said = body?.choices?.[0]?.message?.content;
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  };
  let made;
  const rehearsed = () => (made ??= rehearse({ ...chatRequestOf(call.body), schema }));
  // A turn on a large pack may ask for look-ups in place of its answer.
  const inner = schema?.properties?.look_up_reply && schema.properties.answer?.anyOf[0];
  call.mayLookUp = !!inner;
  const valid = () =>
    JSON.parse(
      (inner ? rehearse({ ...chatRequestOf(call.body), schema: inner }) : rehearsed()).content,
    );
  const sendJson = (value) => send(200, completion(JSON.stringify(value)));
  const completion = (content = rehearsed().content) => {
    const { usage } = rehearsed();
    const output = Math.ceil(Buffer.byteLength(content) / 4);
    return completionOf({ model: `${call.model}-2026`, content, usage: { ...usage, output } });
  };
  return {
    response,
    send,
    valid,
    completion,
    /** Answers with this text. */
    say: (content) => send(200, completion(content)),
    /** Answers with a valid reply that has these fields in it. */
    answer(fields) {
      const answer = { ...valid(), ...fields };
      sendJson(inner ? { look_up_reply: null, answer } : answer);
    },
    lookUp: (look_ups) => sendJson({ look_up_reply: { need: "More.", look_ups }, answer: null }),
    /** Answers with a valid completion, after `edit` has been at it. */
    edited(edit) {
      const body = completion();
      edit(body.choices[0], body);
      send(200, body);
    },
    /** Never answers. */
    hang: () => once(response, "close"),
  };
}

export async function startModelServer() {
  const councils = new Map();
  const schemas = new Map();
  const untagged = { requests: [], script: undefined };

  async function handle(request, response) {
    const body = await json(request);
    const text = textOf(body);
    const tag = /\(case (\d+)\)/.exec(text)?.[1];
    const { requests, script } = councils.get(tag) ?? untagged;
    const kind = request.headers["council-turn"];
    const seat = seatOf(text);
    const earlier = requests.filter((other) => other.kind === kind && other.seat === seat);
    const { headers, url: path } = request;
    const call = {
      body,
      text,
      path,
      headers,
      kind,
      seat,
      model: body.model,
      try: earlier.length + 1,
    };
    requests.push(call);
    Object.defineProperty(call, "all", { value: requests });

    // A request that has stepped down from a schema is answered from one that came with the same words.
    const sent = body.response_format?.json_schema?.schema ?? body.output_config?.format?.schema;
    const [inWords] = /^Reply with one JSON object.*?^Use at most/ms.exec(text) ?? [];
    if (sent) schemas.set(inWords, sent);
    const reply = controls(call, response, sent ?? schemas.get(inWords));
    await script?.(call, reply);
    if (!response.headersSent && !response.destroyed) reply.say();
  }

  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    untagged,
    /** A tag for a council's question, and the list in which its requests will appear. */
    expect(script) {
      const tag = String(councils.size + 1);
      councils.set(tag, { requests: [], script });
      return { tag: `(case ${tag})`, requests: councils.get(tag).requests };
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** What the server billed for these requests. Test models cost 1 and 2 USD a million tokens. */
export function billed(requests) {
  const sum = (field) => requests.reduce((all, { usage }) => all + (usage?.[field] ?? 0), 0);
  const [input, output] = [sum("prompt_tokens"), sum("completion_tokens")];
  return {
    model_calls: requests.length,
    tokens: input + output,
    cost_usd: (input + 2 * output) / 1e6,
  };
}

/** A promise that a test opens by hand, to hold replies in flight. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
