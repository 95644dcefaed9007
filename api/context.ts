import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { KeyHolder, Role } from "../core/contract/roles.ts";
import type { Template } from "../core/contract/templates.ts";
import type { Roster } from "../core/protocols/panel/roster.ts";
import type { Ceiling } from "../core/record/ceiling.ts";
import type { ResolveModels } from "../core/record/models.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Authenticator } from "./access.ts";
import type { Upload } from "./intake/multipart.ts";
import type { Workflows } from "./workflows.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The files of a multipart request. */
    uploads?: Upload[];
    /** Set on every route but a public one. */
    caller: KeyHolder;
  }
  interface FastifyContextConfig {
    takesFiles?: boolean;
    /** Any one of them will do. By default a GET needs read, and all else run. */
    roles?: Role[] | "public";
  }
  interface FastifyInstance {
    site: Pick<Context, "publicUrl" | "ceiling">;
  }
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** With the files that its standing evidence names. */
export type HouseTemplate = Template & { uploads: Upload[] };

export interface Context {
  ledger: Ledger;
  workflows: Pick<Workflows, "requireUp" | "start" | "wake">;
  resolveModels: ResolveModels;
  /** What this process would download for a council on the local model, if anything. */
  download: () => string | null;
  roster: Roster;
  templates: Map<string, HouseTemplate>;
  authenticator: Authenticator;
  ceiling: Ceiling;
  webhookHosts: string[];
  /** Where people reach the service, if not where the request came to. */
  publicUrl: string | null;
  /** In Prometheus's text format. */
  metrics: () => Promise<string>;
  /** Told of each answer, by its route's pattern. */
  onAnswer: (route: string, status: number, ms: number) => void;
  /** The DID of the signing key, and then of each that it replaced. */
  keys: () => string[];
  backOffMs: number;
  /** How long the reading of one file may take. */
  readingMs: number;
  version: string;
  /** Fires when the server begins to close. */
  closing: AbortSignal;
}
