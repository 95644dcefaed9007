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
import type { Workflows } from "./workflows.ts";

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
  version: string;
  /** Fires when the server begins to close. */
  closing: AbortSignal;
}
