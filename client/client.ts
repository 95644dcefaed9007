import { follow, type EventOptions } from "./events.ts";
import { resolvePrefix } from "./prefix.ts";
import {
  Transport,
  type CallOptions,
  type ClientOptions,
  type CommandOptions,
  type UploadOptions,
} from "./transport.ts";
import type * as api from "./types.ts";

type Noted = CommandOptions & { note?: string };
type AsOf = CallOptions & { revision?: number };
type ReportOptions = AsOf & { rounds?: boolean };

/** A URL takes `.` and `..` for steps, however they are escaped. */
const segment = (text: string | number): string =>
  encodeURIComponent(String(text).replace(/^\.*$/, "-"));

const pathOf = (id: string, ...rest: (string | number)[]): string =>
  `/v1/councils/${[id, ...rest].map(segment).join("/")}`;

/** The REST API, for Node and for browsers. Whatever fails throws a `CouncilError`. */
export class CouncilClient {
  readonly #http: Transport;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions = {}) {
    this.#http = new Transport(options);
    this.#options = options;
  }

  /** The same caller, in another of their workspaces. */
  within(workspace: string): CouncilClient {
    return new CouncilClient({ ...this.#options, workspace });
  }

  get url(): string {
    return this.#http.url;
  }

  #command(path: string, body: object, options: UploadOptions = {}): Promise<api.Manifest> {
    return this.#http.json("POST", path, { ...options, body });
  }

  create(request: api.CreateRequest, options?: UploadOptions): Promise<api.Manifest> {
    return this.#command("/v1/councils", request, options);
  }

  /** Spends nothing. */
  estimate(request: api.CreateRequest, options?: UploadOptions): Promise<api.Estimate> {
    return this.#http.json("POST", "/v1/estimates", { ...options, body: request });
  }

  list(query: api.ListQuery = {}, options?: CallOptions): Promise<api.Page<api.Listed>> {
    return this.#http.json("GET", "/v1/councils", { ...options, query: { ...query } });
  }

  /** The id of the one council, archived or not, whose id begins with this. */
  resolve(prefix: string, options?: CallOptions): Promise<string> {
    return resolvePrefix(prefix, async (id_prefix) => {
      const idsIn = async (client: CouncilClient): Promise<string[]> => {
        const pages = await Promise.all(
          [false, true].map((archived) => client.list({ id_prefix, archived, limit: 5 }, options)),
        );
        return pages.flatMap(({ items }) => items.map((one) => one.council_id));
      };
      const near = await idsIn(this);
      if (near.length > 0 || this.#options.workspace) return near;
      // A service of the first release has no workspaces.
      const workspaces = (await this.caller(options).catch(() => null))?.workspaces ?? [];
      return (await Promise.all(workspaces.map(({ name }) => idsIn(this.within(name))))).flat();
    });
  }

  /** With `wait`, holds for up to that many seconds while the council is in progress. */
  get(id: string, { wait, signal }: CallOptions & { wait?: number } = {}): Promise<api.Manifest> {
    return this.#http.json("GET", pathOf(id), { query: { wait }, signal });
  }

  /** Waits for as long as the council is in progress. */
  async wait(id: string, options?: CallOptions): Promise<api.Manifest> {
    for (;;) {
      const head = await this.get(id, { ...options, wait: 50 });
      if (head.status !== "in_progress") return head;
    }
  }

  /** Connects again when it is cut off, and ends once the council is complete or archived. */
  events(id: string, options: EventOptions = {}): AsyncGenerator<api.CouncilEvent> {
    return follow(this.#http, pathOf(id, "events"), options);
  }

  edit(id: string, request: api.EditRequest, options?: UploadOptions): Promise<api.Manifest> {
    return this.#http.json("PATCH", pathOf(id), { ...options, body: request });
  }

  start(id: string, { note, ...options }: Noted = {}): Promise<api.Manifest> {
    return this.#command(pathOf(id, "start"), { note }, options);
  }

  pause(id: string, { note, ...options }: Noted = {}): Promise<api.Manifest> {
    return this.#command(pathOf(id, "pause"), { note }, options);
  }

  archive(id: string, { note, ...options }: Noted = {}): Promise<api.Manifest> {
    return this.#command(pathOf(id, "archive"), { note }, options);
  }

  resume(
    id: string,
    request: api.ResumeRequest = {},
    options?: CommandOptions,
  ): Promise<api.Manifest> {
    return this.#command(pathOf(id, "resume"), request, options);
  }

  approve(id: string, approval: string, { note, ...options }: Noted = {}): Promise<api.Manifest> {
    return this.#command(pathOf(id, "approvals", approval), { decision: "approve", note }, options);
  }

  deny(id: string, approval: string, { note, ...options }: Noted = {}): Promise<api.Manifest> {
    return this.#command(pathOf(id, "approvals", approval), { decision: "deny", note }, options);
  }

  comment(id: string, text: string, options?: CommandOptions): Promise<api.Manifest> {
    return this.#command(pathOf(id, "comments"), { text }, options);
  }

  /** Gives a new council, which takes this one's place when it is complete. */
  reopen(
    id: string,
    request: api.ReopenRequest = {},
    options?: UploadOptions,
  ): Promise<api.Manifest> {
    return this.#command(pathOf(id, "reopen"), request, options);
  }

  annex(id: string, options?: CallOptions): Promise<api.Annex> {
    return this.#http.json("GET", pathOf(id, "annex"), options);
  }

  addToAnnex(id: string, request: api.AnnexRequest, options?: CommandOptions): Promise<api.Annex> {
    return this.#http.json("POST", pathOf(id, "annex"), { ...options, body: request });
  }

  trackRecord(options?: CallOptions): Promise<api.TrackRecord> {
    return this.#http.json("GET", "/v1/track-record", options);
  }

  /** The decisions whose right option is known, as a file for `council eval`. */
  cases(options?: CallOptions): Promise<Response> {
    return this.#http.open("/v1/track-record/cases", options);
  }

  templates(options?: CallOptions): Promise<{ items: api.Template[] }> {
    return this.#http.json("GET", "/v1/templates", options);
  }

  evidence(
    id: string,
    { signal, ...query }: AsOf & { passages?: boolean; file_text?: boolean } = {},
  ): Promise<api.Pack> {
    return this.#http.json("GET", pathOf(id, "evidence"), { query, signal });
  }

  /** An item (`E2`) with its text, or an item with one passage (`E2.7`). */
  cited(id: string, citation: string, { signal, ...query }: AsOf = {}): Promise<api.Item> {
    return this.#http.json("GET", pathOf(id, "evidence", citation), { query, signal });
  }

  /** The bytes that were sent for an item. */
  original(id: string, item: string, { signal, ...query }: AsOf = {}): Promise<Response> {
    return this.#http.open(pathOf(id, "evidence", item, "original"), { query, signal });
  }

  addEvidence(
    id: string,
    request: api.EvidenceRequest,
    options?: UploadOptions,
  ): Promise<api.Manifest> {
    return this.#command(pathOf(id, "evidence"), request, options);
  }

  replaceEvidence(
    id: string,
    request: api.EvidenceRequest,
    options?: UploadOptions,
  ): Promise<api.Manifest> {
    return this.#http.json("PUT", pathOf(id, "evidence"), { ...options, body: request });
  }

  revisions(
    id: string,
    { signal, ...query }: CallOptions & { cursor?: string; limit?: number } = {},
  ): Promise<api.Page<api.Manifest>> {
    return this.#http.json("GET", pathOf(id, "revisions"), { query, signal });
  }

  revision(id: string, number: number, options?: CallOptions): Promise<api.Manifest> {
    return this.#http.json("GET", pathOf(id, "revisions", number), options);
  }

  changes(id: string, number: number, options?: CallOptions): Promise<{ items: api.Change[] }> {
    return this.#http.json("GET", pathOf(id, "revisions", number, "changes"), options);
  }

  report(
    id: string,
    { signal, ...query }: ReportOptions & { format?: "markdown" | "adr" | "html" } = {},
  ): Promise<string> {
    return this.#http.send("GET", pathOf(id, "report"), { query, signal }, (got) => got.text());
  }

  /** The report as data. Each string in it is plain text, for you to escape. */
  reportBlocks(
    id: string,
    { signal, rounds, revision }: ReportOptions = {},
  ): Promise<{ blocks: api.ReportBlock[] }> {
    const query = { format: "json", rounds, revision };
    return this.#http.json("GET", pathOf(id, "report"), { query, signal });
  }

  /** The whole record as a CAR file. The answer's `ETag` is its head. */
  bundle(id: string, { signal, ...query }: CallOptions & api.BundleQuery = {}): Promise<Response> {
    return this.#http.open(pathOf(id, "bundle"), { query, signal });
  }

  /** What would go with these items. It changes nothing. */
  withholding(
    id: string,
    {
      signal,
      ...query
    }: CallOptions & { withhold: string[]; all_written?: boolean; others?: boolean },
  ): Promise<api.Withholding> {
    return this.#http.json("GET", pathOf(id, "withholding"), { query, signal });
  }

  /** It cannot be undone. */
  erase(id: string, request: api.ErasureRequest, options?: CallOptions): Promise<api.Withholding> {
    return this.#http.json("POST", pathOf(id, "erasures"), { ...options, body: request });
  }

  checkpoint({ signal, ...query }: CallOptions & { witnessed?: boolean } = {}): Promise<string> {
    return this.#http.send("GET", "/v1/log/checkpoint", { query, signal }, (answer) =>
      answer.text(),
    );
  }

  verify(
    id: string,
    { signal, ...query }: CallOptions & { key?: string[]; head?: string } = {},
  ): Promise<api.Verification> {
    return this.#http.json("GET", pathOf(id, "verify"), { query, signal });
  }

  webhooks(id: string, options?: CallOptions): Promise<api.Deliveries> {
    return this.#http.json("GET", pathOf(id, "webhooks"), options);
  }

  block(cid: string, options: CallOptions = {}): Promise<Uint8Array> {
    return this.#http.send(
      "GET",
      `/v1/blocks/${segment(cid)}`,
      options,
      async (got) => new Uint8Array(await got.arrayBuffer()),
    );
  }

  protocols(options?: CallOptions): Promise<api.Catalog> {
    return this.#http.json("GET", "/v1/protocols", options);
  }

  keys(options?: CallOptions): Promise<api.SigningKeys> {
    return this.#http.json("GET", "/v1/keys", options);
  }

  models(options?: CallOptions): Promise<api.Defaults> {
    return this.#http.json("GET", "/v1/models", options);
  }

  /** With a council, it also says whether you may approve in that one. */
  spend(options?: CallOptions): Promise<api.Spending> {
    return this.#http.json("GET", "/v1/spend", options);
  }

  /** Begins the device flow, on a service with `oidc`. */
  deviceCode(options?: CallOptions): Promise<api.DeviceCode> {
    return this.#http.json("POST", "/auth/device", { ...options, body: {} });
  }

  /** Until the person has signed in, it is refused with a `provider_error` of authorization_pending. */
  deviceSession(
    { device_code }: api.DeviceCode,
    options?: CallOptions,
  ): Promise<api.DeviceSession> {
    return this.#http.json("POST", "/auth/device/session", { ...options, body: { device_code } });
  }

  async signOut(options?: CallOptions): Promise<void> {
    await this.#http.json("POST", "/auth/sign-out", { ...options, body: {} });
  }

  caller({ signal, ...query }: CallOptions & { council_id?: string } = {}): Promise<api.Caller> {
    return this.#http.json("GET", "/v1/caller", { query, signal });
  }
}
