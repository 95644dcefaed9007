// A council is read, audited and carried on by the format and the protocol version that it names.
import { invalidField, Refusal } from "../base/refusal.ts";
import { PROTOCOLS } from "../protocols/index.ts";
import type { Protocol } from "../protocols/protocol.ts";
import { stampOf } from "../record/attempts.ts";
import { lateComments } from "../record/comments.ts";
import type { Council } from "../record/council.ts";
import { NEWEST_FORMAT, type Feature, type Format } from "../record/format.ts";
import { EARLIER_FORMATS, EARLIER_PROTOCOLS } from "../released/index.ts";
import { askedBefore } from "../wording/phrases.ts";
import { isPartial } from "../record/stand-ins.ts";

/** Oldest first. */
export const FORMATS: Format[] = [...EARLIER_FORMATS, NEWEST_FORMAT];

export function formatOf({ format: name }: Pick<Council, "format">): Format {
  const format = FORMATS.find((one) => one.name === name);
  if (!format) throw new Error(`This release lists the format ${name}, and does not define it`);
  return format;
}

export const supports = (council: Pick<Council, "format">, feature: Feature): boolean =>
  !formatOf(council).lacks.includes(feature);

/** Undefined for a record that a later release made. */
export const findProtocol = ({ protocol }: Pick<Council, "protocol">): Protocol | undefined =>
  [...PROTOCOLS, ...EARLIER_PROTOCOLS].find(
    ({ name, version }) => name === protocol.name && version === protocol.version,
  );

export function protocolOf(council: Pick<Council, "protocol">): Protocol {
  const protocol = findProtocol(council);
  if (protocol) return protocol;
  const { name, version } = council.protocol;
  throw new Refusal(
    "not_allowed",
    `This release has no version ${version} of the ${name} protocol. Upgrade Council.`,
  );
}

/** The newest version of a protocol that a council of this format can take. */
export function newestVersion(name: string, { protocols }: Format): Council["protocol"] {
  const version = protocols ? protocols[name] : PROTOCOLS.find((one) => one.name === name)?.version;
  if (version !== undefined) return { name, version };
  throw invalidField(
    "/protocol",
    "is newer than this draft's format. Create another council for it",
  );
}

export function noticesOf(council: Council): string[] {
  const protocol = findProtocol(council);
  const hasNoEffect = protocol && !protocol.takesEffort && council.setup.effort === "thorough";
  return [
    ...((isPartial(council) ? undefined : protocol?.notices?.(council)) ?? []),
    ...askedBefore(council.earlier_councils),
    ...lateComments(council).map(
      ({ id }) => `Comment ${id} came after the ruling was written, and is unanswered.`,
    ),
    ...(hasNoEffect
      ? [
          `The turns of the ${protocol.name} protocol have fixed lengths, so effort changes nothing.`,
        ]
      : []),
  ];
}

export const attemptStamp = (council: Council): string | null =>
  findProtocol(council)?.attempts ? stampOf(council) : null;

/** What a ruling could have named. */
export const choicesOf = (council: Council): string[] =>
  findProtocol(council)?.outcomes ?? council.panel.options;
