// A span for each call, in OpenTelemetry's conventions for generative AI. The SDK reads its own OTEL_ variables.
import { randomBytes } from "node:crypto";
import { ROOT_CONTEXT, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { HttpsProxyAgent } from "https-proxy-agent";
import { FROM_ENVIRONMENT, type ModelSettings } from "../../activities/models/config.ts";
import type { ObservedCall } from "../../activities/observer.ts";
import { proxyFor } from "../../activities/proxy.ts";
import { VERSION } from "../version.ts";

export interface Traces {
  call: (call: ObservedCall) => void;
  close: () => Promise<void>;
}

export function openTraces(endpoint: string, { providers }: ModelSettings): Traces {
  // A council's id is its trace's, so its calls are one trace on any worker, with nothing passed through Temporal.
  let traceId = "";
  const proxy = URL.canParse(endpoint) && proxyFor(endpoint);
  const exporter = new OTLPTraceExporter(
    proxy ? { httpAgentOptions: () => new HttpsProxyAgent(proxy) } : {},
  );
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({
      "service.name": "council",
      "service.version": VERSION,
    }).merge(detectResources({ detectors: [envDetector] })),
    idGenerator: {
      generateTraceId: () => traceId,
      generateSpanId: () => randomBytes(8).toString("hex"),
    },
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const tracer = provider.getTracer("council", VERSION);

  function call({ council_id, model, usage, settings, outcome, ...facts }: ObservedCall): void {
    const failed = !["answered", "flawed", "looks_up"].includes(outcome);
    const attributes = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name":
        providers.get(model.provider)?.profile.traced_as ??
        (model.provider === FROM_ENVIRONMENT ? "openai" : model.provider),
      "gen_ai.conversation.id": council_id,
      "gen_ai.output.type": "json",
      "gen_ai.request.model": model.model,
      "gen_ai.request.max_tokens": settings.output_cap,
      "gen_ai.request.temperature": settings.temperature ?? undefined,
      "gen_ai.response.model": facts.answered_by ?? undefined,
      "gen_ai.usage.input_tokens": usage?.input,
      "gen_ai.usage.output_tokens": usage?.output,
      "gen_ai.usage.cache_read.input_tokens": usage?.cached_input,
      "gen_ai.usage.cache_creation.input_tokens": usage?.cache_write,
      "error.type": failed ? outcome : undefined,
      "council.provider": model.provider,
      "council.epoch": facts.epoch,
      "council.turn": facts.turn,
      "council.try": facts.try,
      "council.outcome": outcome,
      "council.is_repair": facts.is_repair,
      "council.cost_micros": facts.charged.cost_micros ?? undefined,
    };
    traceId = council_id.replaceAll("-", "");
    const options = { kind: SpanKind.CLIENT, startTime: new Date(facts.started_at), attributes };
    const span = tracer.startSpan(`chat ${model.model}`, options, ROOT_CONTEXT);
    if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(facts.ended_at));
  }

  return { call, close: () => provider.shutdown() };
}
