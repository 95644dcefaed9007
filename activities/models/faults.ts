// Sorts a provider's error into the outcome that says what to do about it.
import { z } from "zod";
import type { Outcome } from "../../core/record/call.ts";

export interface Fault {
  outcome: Outcome;
  status: number | null;
  message: string;
  retryAfterMs: number | null;
  /** It was refused for the rate of requests, so others will be too. */
  isRateLimit: boolean;
  /** Set when the model did write something, which the provider may bill. */
  written: string | null;
}

const maybeText = z.string().optional().catch(undefined);
const codeField = z.union([z.string(), z.number()]).optional().catch(undefined);

const errorSchema = z.object({
  message: maybeText,
  detail: z.unknown().optional(),
  param: maybeText,
  type: maybeText,
  code: codeField,
  status: codeField,
  failed_generation: maybeText,
  metadata: z.object({ raw: maybeText, reason: maybeText }).optional().catch(undefined),
});

/** An error may be nested, flat, a bare string, or the first of an array. */
function errorIn(body: unknown): z.infer<typeof errorSchema> {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  const inner = typeof first === "object" && first && "error" in first ? first.error : first;
  if (typeof inner !== "string") return errorSchema.safeParse(inner).data ?? {};
  const flat = errorSchema.safeParse(first).data;
  return { ...flat, message: [inner, flat?.message].filter(Boolean).join(": ") };
}

function waitAsked(headers: Headers, body: string): number | null {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    /^\d+(\.\d+)?$/.test(after)
      ? Number(after) * 1000
      : Math.max(0, Date.parse(after) - Date.now()),
    Number(/retryDelay\\*": ?\\*"([\d.]+)s/.exec(body)?.[1]) * 1000,
  ];
  const wait = readings.find((reading) => Number.isFinite(reading) && reading >= 0);
  return wait === undefined ? null : Math.min(Math.ceil(wait), 1e10);
}

const FILTERED =
  /content[_ ](filter|policy|management)|ResponsibleAI|moderation|prohibited_content/i;
const OVERFLOW =
  /context[_ ](length|window|size)|maximum context|prompt is too long|(input|prompt) token count|too many (input )?tokens|max_model_len/i;
const CAP_FIELD = /max_(completion_)?tokens/i;
const FORMAT =
  /response[_ .]?(format|schema|mime)|json[_ ](schema|object|mode)|structured[_ ]output|output_(config\.)?format|grammar|\bschemas?\b/i;
const CAP_REACHED =
  /could not finish the message|higher max_(completion_)?tokens|output limit was reached|max(imum)?[_ ](completion[_ ])?tokens (was |were )?reached/i;
/** The request alone, with its cap, is over a minute's allowance. No wait mends that. */
const OVER_ALLOWANCE = /request too large.*(tokens per|\b[IO]?TP[MD]\b)/i;
const RATE = /rate[_ ]limit|in[_-]flight[_ ](budget|request)/i;
const MARKS =
  /prompt_cache_(options|breakpoint)|cache_control|content.*(must|should) be (a )?(valid )?string/i;
const UNSUPPORTED =
  /not support|unsupported|not implemented|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed)|extra (inputs|fields)|invalid JSON schema/i;
const NO_CREDIT =
  /insufficient[_ ](quota|balance|credit|funds)|exceeded your current quota|credit balance|out of credit|billing_(hard_limit|not_active)|spend(ing)? (limit|cap)|credits are depleted/i;
const WILL_NOT_PASS =
  /api[_ ]?key|authenticat|unauthori[sz]ed|permission|not[_ ]found|invalid_request/i;

const isForRate = (status: number | null, words: string): boolean =>
  status === 429 || ([null, 402, 413].includes(status) && RATE.test(words));

function outcomeOf(status: number | null, words: string, wait: number | null): Outcome {
  if (OVER_ALLOWANCE.test(words)) return "cap_too_high";
  if ([null, 400, 422].includes(status) && CAP_REACHED.test(words)) return "truncated";
  // Some providers word a per-minute limit like spent credit, but then they also say how long to wait.
  if (/insufficient_quota/.test(words) || (NO_CREDIT.test(words) && wait === null))
    return "rejected";
  if (isForRate(status, words) || [408, 409, 425, 498].includes(status ?? 0)) return "failed";
  if (status !== null && status >= 500) {
    // Some servers answer 500 to a request that they will never take.
    if (OVERFLOW.test(words)) return "overflow";
    return FORMAT.test(words) && UNSUPPORTED.test(words) ? "unsupported_format" : "failed";
  }
  if (status === 401 || status === 402) return "rejected";
  if (/json_validate_failed/.test(words)) return "invalid";
  if (FILTERED.test(words)) return "refused";
  if (status === 413 || OVERFLOW.test(words)) return "overflow";
  if (MARKS.test(words)) return "unsupported_marks";
  if (FORMAT.test(words)) return "unsupported_format";
  // The other field may be ignored in silence, so it is tried only when this one is unknown.
  if (CAP_FIELD.test(words)) {
    return UNSUPPORTED.test(words) && !/too (large|high|big)|range/i.test(words)
      ? "unsupported_cap"
      : "cap_too_high";
  }
  return status === null && !WILL_NOT_PASS.test(words) ? "failed" : "rejected";
}

/** For an error inside a 200, the code that it carries stands in for the status. */
export function faultOf(httpStatus: number, headers: Headers, body: unknown): Fault {
  const error = errorIn(body);
  const embedded = [error.code, error.status].map(Number).find((code) => code >= 400 && code < 600);
  const status = httpStatus >= 300 ? httpStatus : (embedded ?? null);
  const whole = JSON.stringify(body) ?? "";
  const detail = typeof error.detail === "string" ? error.detail : JSON.stringify(error.detail);
  const said = [error.message, detail, error.metadata?.raw].filter(Boolean).join(" ") || whole;
  const retryAfterMs = waitAsked(headers, whole);
  // Groq says there that the cap was reached. Anything longer is the model's own words.
  const generation = error.failed_generation ?? "";
  const why = /^[^{]{1,200}$/.test(generation) && CAP_REACHED.test(generation) ? generation : "";
  const words = [said, error.code, error.type, error.param, error.metadata?.reason, why].join(" ");
  const outcome = outcomeOf(status, words, retryAfterMs);
  return {
    outcome,
    status,
    message: `${status === null ? "An error in the reply" : `HTTP ${status}`}: ${said}`,
    retryAfterMs: outcome === "failed" ? retryAfterMs : null,
    isRateLimit: outcome === "failed" && isForRate(status, words),
    written: outcome === "invalid" || outcome === "truncated" ? generation.replace(why, "") : null,
  };
}
