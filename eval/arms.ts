// The ways of deciding that are compared.
import { isSame } from "../client/shown/words.ts";
import type { CreateRequest } from "../client/types.ts";
import { Failure } from "../core/base/failure.ts";
import { PROTOCOLS } from "../core/protocols/index.ts";
import { MOST_ASKINGS } from "../core/protocols/majority.ts";
import type { Case } from "./cases.ts";

export interface Arm {
  name: string;
  protocol: string;
  panel: NonNullable<CreateRequest["panel"]>;
}

export const ONE_CALL: Arm = {
  name: "one call",
  protocol: "majority",
  panel: { size: 1 },
};

export const CHECKS: Arm = { name: "the checks", protocol: "claim", panel: {} };

export function majorityOf(calls: number): Arm {
  const size = Math.min(Math.round(calls), MOST_ASKINGS);
  if (size <= 1) return ONE_CALL;
  return { ...ONE_CALL, name: `majority of ${size}`, panel: { size } };
}

const COUNCILS = PROTOCOLS.filter(({ isBaseline }) => !isBaseline).map(({ name }) => name);

/** `panels` has the settings that were given for each protocol. */
export function councilArms(named: string[], panels: Map<string, object>): Arm[] {
  const isSet = (protocol: string): boolean => Object.keys(panels.get(protocol) ?? {}).length > 0;
  const protocols = named.length > 0 ? named : [isSet("panel") ? "panel" : "evidence"];
  if (!protocols.every((name) => COUNCILS.includes(name)))
    throw new Failure(
      `--protocol takes any of ${COUNCILS.join(", ")}. A majority is always compared.`,
    );
  for (const [protocol, panel] of panels) {
    if (isSet(protocol) && !protocols.includes(protocol))
      throw new Failure(`--${Object.keys(panel)[0]} needs ${protocol} in --protocol.`);
  }
  return [...new Set(protocols)].map((protocol) => ({
    name: protocol,
    protocol,
    panel: { ...panels.get(protocol) },
  }));
}

/** A vote takes the question for its proposition. */
export function requestFor({ protocol, panel }: Arm, { request }: Case): CreateRequest {
  if (protocol !== "vote") return { ...request, protocol, panel };
  if (request.options.every((option) => isSame(option, "yes") || isSame(option, "no")))
    return { ...request, protocol, options: [] };
  throw new Failure('A vote can answer only a question whose options are "Yes" and "No".');
}

const VOTES = new Map([
  ["accept", "yes"],
  ["PRO", "yes"],
  ["reject", "no"],
  ["CON", "no"],
]);

/** The case's option that a ruling or a seat stands for, if any. */
export function optionMeant(
  { protocol }: Arm,
  { request }: Case,
  said: string | null,
): string | null {
  if (protocol !== "vote") return request.options.find((option) => option === said) ?? null;
  return request.options.find((option) => isSame(option, VOTES.get(said ?? "") ?? "")) ?? null;
}
