// What one revision changed, under the names that the rest of the page uses.
import type { ComponentChildren, JSX } from "preact";
import { stateInWords } from "../../client/shown/needs.ts";
import { inWords, LIMITS, limitValue, roundName, type Limit } from "../../client/shown/words.ts";
import type { Change, Edit, Manifest } from "../../client/types.ts";
import { Once } from "../parts/states.tsx";
import { Said, shown } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Cite, PackContext } from "./citations.tsx";
import { seatLabel } from "./names.ts";

function valueInWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(valueInWords).join(", ") || "none";
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value)
    .filter(([name, inner]) => inner !== null && name !== "cid")
    .map(
      ([name, inner]) =>
        `${name === "as_of" ? "date" : name.replaceAll("_", " ")}: ${valueInWords(inner)}`,
    )
    .join("; ");
}

/** The state says all that these do. */
const IN_THE_STATE = ["status", "archived", "exhausted_on", "epoch"];

function roundIn({ rounds, ...manifest }: Manifest, [epoch, number]: string[]): string | null {
  const round = rounds.find((one) => String(one.epoch) === epoch && String(one.number) === number);
  if (!round) return null;
  const seats = round.submissions.map(({ persona_id }) => seatLabel(manifest, persona_id));
  return `${roundName(round.kind)}, by ${seats.join(", ")}${round.superseded ? " (superseded)" : ""}`;
}

type Revisions = [parent: Manifest, now: Manifest];

function named(
  { field, before, after }: Change,
  revisions: Revisions,
): [name: string, ...values: (string | null)[]] {
  const [group = "", ...rest] = field.split(".");
  const part = rest.join(" ");
  const each = (words: (value: never, manifest: Manifest) => string): (string | null)[] =>
    revisions.map((manifest, at) =>
      [before, after][at] === null ? null : words([before, after][at] as never, manifest),
    );
  const limit = (Object.keys(LIMITS) as Limit[]).find((one) =>
    [one, LIMITS[one].spend].includes(part as Limit),
  );
  if (limit && group === "budget")
    return [
      `Limit on ${LIMITS[limit].name.toLowerCase()}`,
      ...[before, after].map((value) => limitValue(limit, value as number | null)),
    ];
  if (limit && group === "spend")
    return [`${LIMITS[limit].name} used`, ...each(LIMITS[limit].shown)];
  switch (group) {
    case "blocker":
      return ["Why it stopped", ...each(({ message }) => message)];
    case "rounds":
      return [`Round ${rest[1]}`, ...revisions.map((manifest) => roundIn(manifest, rest))];
    case "personas":
      return [`Seat ${seatLabel(revisions[after === null ? 0 : 1], part)}`, ...each(valueInWords)];
    case "dissent":
      return [
        "Dissent",
        ...each((ids: string[], manifest) =>
          valueInWords(ids.map((id) => seatLabel(manifest, id))),
        ),
      ];
    case "brief":
      return [inWords(part), ...each(valueInWords)];
    default:
      return [
        inWords(`${group.replace(/(?<=approval|answer)s/, "")} ${part}`),
        ...each(valueInWords),
      ];
  }
}

const Row = ({ name, children }: { name: string; children: ComponentChildren }): JSX.Element => (
  <>
    <dt>
      <Said>{name}</Said>
    </dt>
    <dd>{children}</dd>
  </>
);

const FromTo = ({ from, to }: { from?: string | null; to?: string | null }): JSX.Element => (
  <p class="from-to">
    {from && (
      <del>
        <span class="unseen">From </span>
        <Said>{from}</Said>
      </del>
    )}{" "}
    {to && (
      <ins>
        <span class="unseen">to </span>
        <Said>{to}</Said>
      </ins>
    )}
  </p>
);

const Edits = ({ edits }: { edits: Edit[] }): JSX.Element => (
  <p class="prose edits" dir="auto">
    {edits.map(({ type, text }) => {
      if (type === "left_out") return <em> More changed than is shown here.</em>;
      return type === "same" ? (
        shown(text)
      ) : type === "added" ? (
        <ins>{shown(text)}</ins>
      ) : (
        <del>{shown(text)}</del>
      );
    })}
  </p>
);

/** An item that is in both packs has only what differs. Either version of it can be opened. */
function ItemChange({ change, revisions }: { change: Change; revisions: Revisions }): JSX.Element {
  const id = change.field.slice("evidence.".length);
  const sides = [change.before, change.after] as (Record<string, unknown> | null)[];
  const [before, after] = sides;
  const differing = ["label", "source", "as_of"].filter((name) => before?.[name] !== after?.[name]);
  const [from, to] = sides.map(
    (side) =>
      side &&
      valueInWords(
        before && after
          ? Object.fromEntries(differing.map((name) => [name, side[name] ?? "none"]))
          : side,
      ),
  );
  return (
    <Row name={`Evidence ${id}${!before ? " added" : !after ? " removed" : ""}`}>
      <FromTo from={from} to={to} />
      {change.edits && <Edits edits={change.edits} />}
      <p class="facts">
        {revisions.map(
          ({ evidence_pack_id }, at) =>
            sides[at] && (
              <PackContext.Provider value={evidence_pack_id}>
                <span>
                  {at === 0 ? "Before" : "After"} <Cite citation={id} />
                </span>
              </PackContext.Provider>
            ),
        )}
      </p>
    </Row>
  );
}

function Difference({
  change,
  revisions,
}: {
  change: Change;
  revisions: Revisions;
}): JSX.Element | null {
  if (change.field.startsWith("evidence."))
    return <ItemChange change={change} revisions={revisions} />;
  const [name, from, to] = named(change, revisions);
  if (from === to) return null;
  return (
    <Row name={name}>
      {change.edits && !change.field.startsWith("rounds.") ? (
        <Edits edits={change.edits} />
      ) : (
        <FromTo from={from} to={to} />
      )}
    </Row>
  );
}

export function Changes({ revisions }: { revisions: Revisions }): JSX.Element {
  const { client } = useSession();
  const [, { council_id, revision }] = revisions;
  const loaded = useLoad((signal) => client.changes(council_id, revision, { signal }), []);
  const [from, to] = revisions.map(stateInWords);
  return (
    <Once loaded={loaded}>
      {({ items }) => (
        <dl class="changes">
          {from !== to && (
            <Row name="State">
              <FromTo from={from} to={to} />
            </Row>
          )}
          {items
            .filter(({ field }) => !IN_THE_STATE.includes(field))
            .map((change) => (
              <Difference change={change} revisions={revisions} />
            ))}
        </dl>
      )}
    </Once>
  );
}
