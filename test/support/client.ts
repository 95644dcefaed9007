import * as dagCbor from "@ipld/dag-cbor";
import { expect } from "vitest";
import { form } from "./documents.ts";
import { smallRequest, withTag } from "./requests.ts";

/** A REST client. `url` is a function, since a restarted service has a new port. */
export function clientOf(url, models, key) {
  async function send(method, path, body, headers = {}) {
    const isForm = body instanceof FormData;
    const raw = isForm || typeof body === "string" || body instanceof Uint8Array;
    const response = await fetch(url() + path, {
      method,
      headers: {
        ...(body !== undefined && !isForm && { "content-type": "application/json" }),
        ...(key && { authorization: `Bearer ${key}` }),
        ...headers,
      },
      ...(body !== undefined && { body: raw ? body : JSON.stringify(body) }),
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = method !== "HEAD" && /[/+]json/.test(response.headers.get("content-type"));
    const { status, headers: answered } = response;
    return {
      status,
      headers: answered,
      bytes,
      body: isJson ? JSON.parse(bytes) : bytes.toString(),
    };
  }

  const block = async (cid, query = "") =>
    dagCbor.decode((await send("GET", `/v1/blocks/${cid}${query}`)).bytes);

  function handle(id, requests) {
    const path = `/v1/councils/${id}`;
    const get = async (rest = "") => (await send("GET", path + rest)).body;
    const council = {
      id,
      requests,
      get,
      send: (method, rest, body, headers) => send(method, path + rest, body, headers),
      post: (rest, body = {}, headers) => send("POST", path + rest, body, headers),
      rest: () => get("?wait=110"),
      revisions: async () => (await get("/revisions?limit=200")).items,
      of: (kind) => requests.filter((request) => request.kind === kind),
      /** Sends a command that must be accepted, and waits for the next rest. */
      async command(rest, body, headers) {
        const { status, body: answer } = await council.post(rest, body, headers);
        expect(status, answer.detail).toBe(200);
        return council.rest();
      },
      /** The call blocks that the chain links. */
      async calls() {
        const calls = await Promise.all(
          (await council.revisions()).flatMap(({ calls: cids, workspace }) =>
            cids.map((cid) => block(cid, workspace ? `?workspace=${workspace}` : "")),
          ),
        );
        return calls.toSorted(
          (a, b) => a.epoch - b.epoch || a.turn.localeCompare(b.turn) || a.try - b.try,
        );
      },
    };
    return council;
  }

  /** Creates a small council, whose model requests go to `script` first. */
  async function convene({ files, ...fields } = {}, script) {
    const { tag, requests } = models.expect(script);
    const request = withTag(smallRequest(fields), tag);
    const { question } = request;
    const { status, body } = await send(
      "POST",
      "/v1/councils",
      files ? form(request, files) : request,
    );
    expect(status, body.detail).toBe(201);
    return { ...handle(body.council_id, requests), created: body, question, tag };
  }

  return { send, block, handle, convene };
}
