// One request to the service: its headers, its retries, and its problem as an error.
import type { Problem, Role, Upload } from "./types.ts";

export interface ClientOptions {
  /** By default http://127.0.0.1:8787. */
  url?: string;
  apiKey?: string | null;
  /** For a caller who is in several. A council's own routes need none. */
  workspace?: string | null;
  /** Who is acting, on a service with no API keys. Printable ASCII. */
  actor?: string;
  /** Act with none of the caller's roles but these. */
  roles?: Role[];
  /** Further tries after no answer, a 503 or a 429. By default 3. */
  retries?: number;
  /** A refusal that asks for a longer wait than this is thrown at once. By default none is. */
  longestWaitMs?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface CommandOptions extends CallOptions {
  /** By default a random one, so that the client's own retries act once. */
  idempotencyKey?: string;
  /** The `manifest_id` that the command is meant for. */
  ifMatch?: string;
}

export interface UploadOptions extends CommandOptions {
  files?: Upload[];
}

/** A refusal by the service; or, with the code `unreachable` and the status 0, no answer. */
export class CouncilError extends Error {
  override readonly name = "CouncilError";
  readonly status: number;
  readonly code: string;
  readonly problem: Problem;

  constructor(problem: Problem, options?: ErrorOptions) {
    super(problem.detail, options);
    this.status = problem.status;
    this.code = problem.code;
    this.problem = problem;
  }
}

export const errorOf = (status: number, code: string, detail: string, cause?: unknown) =>
  new CouncilError({ type: "about:blank", title: code, status, code, detail }, { cause });

export const hasCode = (error: unknown, ...codes: string[]): error is CouncilError =>
  error instanceof CouncilError && codes.includes(error.code);

/** The same request may succeed later. */
export const mayPass = (error: unknown): boolean =>
  hasCode(error, "unreachable", "unavailable", "rate_limited");

/** Rejects as soon as the signal fires. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(end, ms);
    function end(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(signal.reason as Error);
      else resolve();
    }
    signal?.addEventListener("abort", end);
  });
}

/** A page that is served without TLS has no `randomUUID`. */
export const randomKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A form would escape some characters, and the name would no longer be that of its item. */
export const sendableName = (name: string): string => name.replace(/["\\\p{Cc}]/gu, "_");

type Query = Record<string, string | number | boolean | string[] | undefined>;

export interface Sending extends UploadOptions {
  query?: Query;
  body?: object;
}

function bodyOf({ body, files = [] }: Sending): FormData | string | undefined {
  if (files.length === 0) return body && JSON.stringify(body);
  const form = new FormData();
  // As a Blob, since a form changes the line ends of a string.
  form.append("request", new Blob([JSON.stringify(body ?? {})]));
  for (const { name, content } of files) form.append("files", content, name);
  return form;
}

async function refusal(response: Response, url: string): Promise<CouncilError> {
  const { status } = response;
  const problem = (await response.json().catch(() => null)) as Problem | null;
  if (typeof problem?.detail === "string" && problem.code) return new CouncilError(problem);
  const code = [502, 503, 504].includes(status) ? "unreachable" : "unexpected";
  return errorOf(status, code, `${url} answered ${status}, and not as Council does.`);
}

export class Transport {
  readonly url: string;
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.url = (options.url ?? "http://127.0.0.1:8787").replace(/\/+$/, "");
    this.#options = options;
  }

  #request(method: string, sending: Sending): RequestInit {
    const { apiKey, actor, roles, workspace } = this.#options;
    const body = bodyOf(sending);
    const headers = Object.entries({
      authorization: apiKey && `Bearer ${apiKey}`,
      "content-type": typeof body === "string" && "application/json",
      "council-actor": actor,
      "council-roles": roles?.join(","),
      "council-workspace": workspace,
      "idempotency-key": method !== "GET" && (sending.idempotencyKey ?? randomKey()),
      "if-match": sending.ifMatch && `"${sending.ifMatch}"`,
    }).filter((entry): entry is [string, string] => Boolean(entry[1]));
    const [unfit] = headers.find(([, value]) => /[^\x20-\x7e]/.test(value)) ?? [];
    if (unfit) throw errorOf(0, "invalid", `The ${unfit} header must be printable ASCII.`);
    return { method, headers: new Headers(headers), body, signal: sending.signal };
  }

  #addressOf(path: string, query: Query = {}): string {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      [value ?? []].flat().map((one): [string, string] => [name, String(one)]),
    );
    return `${this.url}${path}${pairs.length > 0 ? "?" : ""}${new URLSearchParams(pairs).toString()}`;
  }

  /** `read` takes the answer's body. A connection that breaks under it counts as no answer. */
  async send<T>(
    method: string,
    path: string,
    sending: Sending,
    read: (response: Response) => T | Promise<T>,
  ): Promise<T> {
    const [address, request] = [
      this.#addressOf(path, sending.query),
      this.#request(method, sending),
    ];
    for (let tried = 0; ; tried++) {
      let error: CouncilError;
      let waitMs = 250 * 2 ** tried;
      try {
        const response = await fetch(address, request);
        if (response.ok) return await read(response);
        error = await refusal(response, this.url);
        waitMs = 1000 * Math.min(60, Number(response.headers.get("retry-after"))) || waitMs;
      } catch (cause) {
        sending.signal?.throwIfAborted();
        error =
          cause instanceof SyntaxError
            ? errorOf(0, "unexpected", `${this.url} does not answer as Council does.`, cause)
            : errorOf(0, "unreachable", `No service answers at ${this.url}.`, cause);
      }
      const { retries = 3, longestWaitMs = Infinity } = this.#options;
      if (!mayPass(error) || tried >= retries || waitMs > longestWaitMs) throw error;
      await sleep(waitMs, sending.signal);
    }
  }

  json<T>(method: string, path: string, sending: Sending = {}): Promise<T> {
    return this.send(method, path, sending, (response) => response.json() as Promise<T>);
  }

  /** For a body that the caller reads as it comes. */
  open(path: string, sending: Sending = {}): Promise<Response> {
    return this.send("GET", path, sending, (response) => response);
  }
}
