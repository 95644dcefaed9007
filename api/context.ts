import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { ResolveModels } from "../core/models.ts";
import type { Roster } from "../core/protocols/panel/roster.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Upload } from "./intake/multipart.ts";
import type { Workflows } from "./workflows.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The files of a multipart request. */
    uploads?: Upload[];
  }
  interface FastifyContextConfig {
    takesFiles?: boolean;
  }
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface Context {
  ledger: Ledger;
  workflows: Workflows;
  resolveModels: ResolveModels;
  roster: Roster;
  /** The DID of the signing key, and then of each that it replaced. */
  keys: () => string[];
  backOffMs: number;
  /** How long the reading of one file may take. */
  readingMs: number;
  version: string;
  /** Fires when the server begins to close. */
  closing: AbortSignal;
}
