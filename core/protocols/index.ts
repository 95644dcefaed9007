import type { Council } from "../council.ts";
import type { Protocol } from "../protocol.ts";
import { evidence } from "./evidence/index.ts";
import { fourVoice } from "./four-voice/index.ts";
import { panel } from "./panel/index.ts";
import { vote } from "./vote/index.ts";

export const PROTOCOLS: Protocol[] = [evidence, panel, vote, fourVoice];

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

export const noticesOf = (council: Council): string[] =>
  protocolOf(council).notices?.(council) ?? [];
