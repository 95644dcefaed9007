// A request on top of its template.
import type { EditRequest } from "../contract/requests.ts";
import type { Template } from "../contract/templates.ts";
import type { PinnedTemplate } from "../record/council.ts";
import { covers } from "../record/locks.ts";

type Fields = Record<string, unknown>;

/** The template's entries first, and then the caller's. An entry of the caller's that says as much takes its place. */
const joined = (house: unknown[], own: unknown[]): unknown[] => [
  ...new Set([...house.map((one) => own.find((other) => covers(other, one)) ?? one), ...own]),
];

function added(house: unknown, own: unknown): unknown {
  if (Array.isArray(house) && Array.isArray(own)) return joined(house, own);
  if (typeof house !== "object" || typeof own !== "object" || !house || !own) return own;
  const fields = Object.entries(own).map(([name, value]) => [
    name,
    added((house as Fields)[name], value),
  ]);
  return { ...house, ...Object.fromEntries(fields) };
}

/** A list that is given for a locked one is added to it. Whatever else would weaken a lock is refused later. */
export function withLockedLists<Request extends EditRequest>(
  { request: house, locked }: Pick<PinnedTemplate, "request" | "locked">,
  request: Request,
): Request {
  const fields = Object.entries(request).map(([name, value]) => [
    name,
    locked.includes(name) && !["evidence", "budget", "models"].includes(name)
      ? added(house[name], value)
      : value,
  ]);
  return Object.fromEntries(fields) as Request;
}

/** Without the standing evidence, which is read apart. */
export function underTemplate<Request extends EditRequest>(
  template: Template,
  request: Request,
): Request {
  const { evidence: _standing, panel, ...house } = template.request;
  const isSameProtocol =
    (request.protocol ?? house.protocol ?? "evidence") === (house.protocol ?? "evidence");
  return {
    ...house,
    ...(panel && isSameProtocol && { panel }),
    ...withLockedLists(template, request),
    budget: { ...house.budget, ...request.budget },
    models:
      request.models?.default && !template.locked.includes("models")
        ? request.models
        : { ...house.models, ...request.models },
  };
}

/** The address of a callback may hold a secret, and so is no part of any record. */
export function pinOf(
  name: string,
  { request, locked }: Template,
  standing: PinnedTemplate["standing"],
): PinnedTemplate {
  const { evidence: _standing, callback_url: _url, ...pinned } = request;
  return { name, request: JSON.parse(JSON.stringify(pinned)) as Fields, locked, standing };
}
