// JSON lines on standard error. They hold ids and figures, and no word of a person's or a model's.
import { pino, type DestinationStream, type Logger } from "pino";

/** Errors whose messages quote what they were given. */
const QUOTING = /^(SyntaxError|\$?ZodError|Refusal)$/;

/** Without the further fields of an error, in which a database quotes a row. */
function plainError(error: unknown, depth = 0): object | undefined {
  if (!(error instanceof Error) || depth > 2) return undefined;
  const type = error.constructor.name;
  const { code, kind } = error as { code?: unknown; kind?: unknown };
  return {
    type,
    code: code ?? kind,
    message: QUOTING.test(type) ? undefined : error.message,
    stack: error.stack?.replace(error.message, "").match(/(?<=\n {4})at .*/g) ?? undefined,
    cause: plainError(error.cause, depth + 1),
  };
}

export function logFor(
  { logLevel }: { logLevel: string },
  // A full disk must not end the process by way of its log.
  destination: DestinationStream = pino
    .destination({ dest: 2, sync: true, maxLength: 1e6 })
    .on("error", () => undefined),
): Logger {
  const options = {
    level: logLevel,
    formatters: { level: (level: string) => ({ level }) },
    timestamp: pino.stdTimeFunctions.isoTime,
    serializers: { err: (error: unknown) => plainError(error) },
  };
  return pino(options, destination);
}
