import type { Council } from "../council.ts";
import type { Protocol } from "../protocol.ts";
import { evidence } from "./evidence/index.ts";

export const PROTOCOLS: Protocol[] = [evidence];

export function protocolNamed(name: string): Protocol {
  const protocol = PROTOCOLS.find((candidate) => candidate.name === name);
  if (!protocol) throw new Error(`This release has no protocol named ${name}`);
  return protocol;
}

export function protocolOf({ protocol: { name, version } }: Council): Protocol {
  const protocol = protocolNamed(name);
  if (protocol.version !== version) {
    throw new Error(`This release has no version ${version} of the ${name} protocol`);
  }
  return protocol;
}
