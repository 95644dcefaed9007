// What a tiny council's calls show of its model.
import { plural } from "../../core/base/text.ts";
import type { Call } from "../../core/record/call.ts";
import type { Journalled } from "../../core/record/council.ts";
import type { PinnedModel } from "../../core/record/models.ts";
import { whyStopped } from "../../core/reports/stops.ts";
import type { Finding } from "./finding.ts";

function onCouncil({ council }: Journalled): Finding {
  const { model_calls, cost_micros } = council.spend;
  const spent = `${plural(model_calls, "call")}${cost_micros === null ? "" : ` and ${cost_micros / 1e6} USD`}`;
  const isStopped =
    council.status === "exhausted" ||
    (council.status === "blocked" && council.blocker.kind !== "missing_evidence");
  return isStopped
    ? { state: "fault", detail: `It stopped after ${spent}. ${whyStopped(council)}` }
    : { state: "ok", detail: `Every turn was answered, with ${spent}.` };
}

const FORMATS = {
  json_schema: "Strict schemas are taken",
  json_object: "It has JSON mode, and no schemas",
  prompt: "It goes by the prompt alone",
};

function onSchemas(model: PinnedModel, calls: Call[], replies: Call[]): Finding {
  const format = replies.at(-1)?.settings.format ?? model.dialect.format;
  const refusal = calls.find(({ outcome }) => outcome === "unsupported_format")?.problems[0];
  const valid = replies.filter(
    ({ outcome }) => outcome !== "invalid" && outcome !== "truncated",
  ).length;
  return {
    state: format === model.dialect.format && valid === replies.length ? "ok" : "note",
    detail: `${FORMATS[format]}, and ${valid} of ${replies.length} replies were valid.${refusal ? ` ${refusal}` : ""}`,
  };
}

function onCache(model: PinnedModel, { council: { cache } }: Journalled, replies: Call[]): Finding {
  const input = replies.reduce((sum, { usage }) => sum + (usage?.input ?? 0), 0);
  if (cache?.read_tokens) {
    const hits = replies.filter(({ usage }) => usage?.cached_input).length;
    const saved = cache.saved_micros > 0 ? `, which saved ${cache.saved_micros / 1e6} USD` : "";
    return {
      state: "ok",
      detail: `${hits} of ${replies.length} calls hit it, for ${Math.round((100 * cache.read_tokens) / input)}% of the input${saved}.`,
    };
  }
  if (model.cache === "none")
    return { state: "ok", detail: "No hit was reported, and none is counted on." };
  const refused = replies.some(({ settings }) => !settings.cache_marks)
    ? "The server refused the marks. "
    : "";
  return {
    state: "note",
    detail: `${refused}No call hit it${cache ? `, though ${plural(cache.written_tokens, "token")} were written` : ""}, so councils will cost more than their estimates.`,
    mend: "Set cache for this model in the config file, to the rule that its server follows, or to none.",
  };
}

function onCuts({ council, calls }: Journalled, replies: Call[]): Finding {
  const cut = calls.find(({ outcome }) => outcome === "overflow");
  if (cut) {
    const mend =
      "Raise the server's context, with OLLAMA_CONTEXT_LENGTH for Ollama, and state it as context_window.";
    return { state: "fault", detail: cut.problems.join(" "), mend };
  }
  const longest = Math.max(0, ...replies.map(({ usage }) => usage?.input ?? 0));
  if (longest === 0)
    return { state: "note", detail: "It reports no usage, so a cut request would go unnoticed." };
  const indexed = council.index
    ? " Its stated context is too small for the trial's evidence, which went as an index."
    : "";
  return {
    state: "ok",
    detail: `No request was cut. The longest had ${plural(longest, "token")}.${indexed}`,
  };
}

export function findingsOn(model: PinnedModel, trial: Journalled): (Finding & { check: string })[] {
  const { calls } = trial;
  const replies = calls
    .filter(({ reply }) => reply)
    .toSorted((a, b) => a.started_at - b.started_at);
  const wasCut = calls.some(({ outcome }) => outcome === "overflow");
  const found = {
    Council: onCouncil(trial),
    ...(replies.length > 0 &&
      !wasCut && {
        Schemas: onSchemas(model, calls, replies),
        Cache: onCache(model, trial, replies),
      }),
    ...((replies.length > 0 || wasCut) && { Context: onCuts(trial, replies) }),
  };
  return Object.entries(found).map(([what, finding]) => ({
    check: `${what}, ${model.name}`,
    ...finding,
  }));
}
