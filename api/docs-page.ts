// The OpenAPI document as one page, with no script and nothing loaded from elsewhere.
import { escapeHtml } from "../core/wording/html.ts";

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
}

interface Operation {
  summary?: string;
  parameters?: { name: string; in: string; description?: string; schema: Schema }[];
  requestBody?: { content: Record<string, { schema: Schema }> };
}

interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

const STYLE = `:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
details { border-top: 1px solid #8884; padding: .5rem 0 } summary { cursor: pointer }
summary code { font-weight: 600; overflow-wrap: anywhere } small { opacity: .75 }`;

function typeOf({ type, enum: values, items, anyOf }: Schema): string {
  if (items) return `list of ${typeOf(items)}`;
  return (
    anyOf?.map(typeOf) ??
    values?.map((value) => JSON.stringify(value)) ??
    [type ?? "any"].flat()
  ).join(" | ");
}

function fieldList(schema: Schema): string {
  const inner = schema.anyOf?.[0] ?? schema;
  const fields = Object.entries((inner.items ?? inner).properties ?? {}).map(
    ([name, field]) =>
      `<li><code>${escapeHtml(name)}</code> <small>${escapeHtml(typeOf(field))}</small> ` +
      `${escapeHtml(field.description ?? "")}${fieldList(field)}</li>`,
  );
  return fields.length > 0 ? `<ul>${fields.join("")}</ul>` : "";
}

const entry = (name: string, summary: string, body: string): string =>
  `<details><summary><code>${escapeHtml(name)}</code> ${escapeHtml(summary)}</summary>${body}</details>`;

function operation(
  name: string,
  { summary = "", parameters = [], requestBody }: Operation,
): string {
  const given = parameters.map((one) => [
    `${one.name} (${one.in})`,
    { ...one.schema, description: one.description },
  ]);
  const body = requestBody?.content["application/json"]?.schema ?? {};
  return entry(
    name,
    summary,
    fieldList({ properties: Object.fromEntries(given) }) + fieldList(body),
  );
}

export function docsPage(document: object): string {
  const { paths, components } = document as OpenApi;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, one]) =>
      operation(`${method.toUpperCase()} ${path}`, one),
    ),
  );
  const answers = ["Manifest", "Problem"].map((name) =>
    entry(name, "", fieldList(components.schemas[name] ?? {})),
  );
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Council API</title>
<meta name="viewport" content="width=device-width"><style>${STYLE}</style>
<h1>Council API</h1><p>For tools: <a href="openapi.json">openapi.json</a>.</p>
${routes.join("\n")}<h2>Answers</h2>${answers.join("\n")}</html>`;
}
