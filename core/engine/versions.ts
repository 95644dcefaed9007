// Finds the protocol that a council names.
import { PROTOCOLS } from "../protocols/index.ts";
import type { Protocol } from "../protocols/protocol.ts";
import { stampOf } from "../record/attempts.ts";
import type { Council } from "../record/council.ts";

export function protocolNamed(name: string): Protocol {
  const protocol = PROTOCOLS.find((candidate) => candidate.name === name);
  if (!protocol) throw new Error(`This release has no protocol named ${name}`);
  return protocol;
}

/** A record may come from another release. */
export const findProtocol = ({ protocol: { name, version } }: Council): Protocol | undefined =>
  PROTOCOLS.find((one) => one.name === name && one.version === version);

export function protocolOf(council: Council): Protocol {
  const protocol = findProtocol(council);
  if (protocol) return protocol;
  const { name, version } = council.protocol;
  throw new Error(`This release has no version ${version} of the ${name} protocol`);
}

export const noticesOf = (council: Council): string[] =>
  findProtocol(council)?.notices?.(council) ?? [];

export const attemptStamp = (council: Council): string | null =>
  findProtocol(council)?.attempts ? stampOf(council) : null;
