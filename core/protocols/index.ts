import type { Council } from "../council.ts";
import type { Protocol } from "../protocol.ts";
import { evidence } from "./evidence/index.ts";
import { fourVoice } from "./four-voice/index.ts";
import { majority } from "./majority.ts";
import { panel } from "./panel/index.ts";
import { vote } from "./vote/index.ts";

export const PROTOCOLS: Protocol[] = [evidence, panel, vote, fourVoice, majority];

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
