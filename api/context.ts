import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Caller, Role } from "../core/contract/roles.ts";
import type { Template } from "../core/contract/templates.ts";
import type { Roster } from "../core/protocols/panel/roster.ts";
import type { ResolveModels } from "../core/record/models.ts";
import type { WorkspaceRules } from "../core/record/workspace.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Authenticator } from "./access/authenticator.ts";
import type { Backlog } from "./backlog.ts";
import type { Upload } from "./intake/multipart.ts";
import type { Workflows } from "./workflows.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The files of a multipart request. */
    uploads?: Upload[];
    /** Set on every route but a public one. */
    caller: Caller;
    /** Likewise. It is the only way from a route to the ledger, and sees one workspace. */
    context: Context;
  }
  interface FastifyContextConfig {
    takesFiles?: boolean;
    /** Any one of them will do. By default a GET needs read, and all else run. */
    roles?: Role[] | "public";
    /** It is public, and yet under the rate limit. */
    isCounted?: boolean;
  }
  interface FastifyInstance {
    site: Pick<Service, "publicUrl">;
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

export interface Workspace {
  rules: WorkspaceRules;
  templates: Map<string, HouseTemplate>;
  /** With its own defaults. */
  resolveModels: ResolveModels;
}

/** What is the same for every caller. It holds nothing of any council. */
export interface Service {
  /** Rejects if the ledger does not answer. */
  checkLedger: () => Promise<void>;
  workflows: Pick<Workflows, "requireUp" | "start" | "wake">;
  backlog: Backlog;
  /** What this process would download for a council on the local model, if anything. */
  download: () => string | null;
  roster: Roster;
  authenticator: Authenticator;
  webhookHosts: string[];
  /** Where people reach the service, if not where the request came to. */
  publicUrl: string | null;
  /** In Prometheus's text format. */
  metrics: (workspace: string) => Promise<string>;
  /** Told of each answer, by its route's pattern. */
  onAnswer: (workspace: string, route: string, status: number, ms: number) => void;
  /** The DID of the signing key, and then of each that it replaced. */
  keys: () => string[];
  backOffMs: number;
  /** How long the reading of one file may take. */
  readingMs: number;
  version: string;
  /** Fires when the server begins to close. */
  closing: AbortSignal;
}

export type Context = Service & Workspace & { ledger: Ledger };

/** What a server is built from. */
export type Assembly = Omit<Service, "closing" | "checkLedger" | "backlog"> & {
  ledger: Ledger;
  workspaceNamed: (name: string) => Workspace;
};
