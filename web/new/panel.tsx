// The choice of a protocol, and of who sits.
import type { JSX } from "preact";
import { inWords } from "../../client/shown/words.ts";
import type { Catalog } from "../../client/types.ts";
import { Choice } from "../forms/field.tsx";
import type { Draft } from "./draft.ts";

interface Props {
  catalog: Catalog;
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
}

const SIZES = ["3", "4", "5", "6", "7"].map((size): [string, string] => [size, `${size} seats`]);

const EFFORTS: [string, string][] = [
  ["", "Automatic"],
  ["brief", "Brief"],
  ["thorough", "Thorough"],
];

function groupsIn({ triads, profiles }: Catalog): [string, string][] {
  const firsts = triads.filter((triad) => triads.find(({ name }) => name === triad.name) === triad);
  return [
    ["", "Chosen by the question"],
    ...firsts.map(({ name, members }): [string, string] => [
      `triad:${name}`,
      `${inWords(name)}: ${members.join(", ")}`,
    ]),
    ...profiles.map(({ name, members }): [string, string] => [
      `profile:${name}`,
      `All ${members.length} of ${name}`,
    ]),
  ];
}

export const PanelFields = ({ catalog, draft, change }: Props): JSX.Element => (
  <fieldset class="stack tight">
    <legend>Protocol</legend>
    <div class="protocols">
      {catalog.protocols
        .filter(({ baseline }) => !baseline)
        .map(({ name, use_for }) => (
          <label>
            <input
              type="radio"
              name="protocol"
              checked={draft.protocol === name}
              onChange={() => change({ protocol: name })}
            />
            <strong>{inWords(name)}</strong>
            <span>{use_for}.</span>
          </label>
        ))}
    </div>
    {draft.protocol === "vote" && draft.options.trim() !== "" && (
      <p class="note" role="status">
        A vote answers only yes or no to the question. It will not choose among your options: for
        that, take another protocol.
      </p>
    )}
    {draft.protocol === draft.seatsFor && <p class="soft">The template seats its own panel.</p>}
    {draft.protocol === "evidence" && (
      <>
        {draft.seatsFor !== "evidence" && (
          <Choice
            label="Panel size"
            value={draft.size}
            choices={SIZES}
            onChange={(size) => change({ size })}
          />
        )}
        <Choice
          label="Effort"
          value={draft.effort}
          choices={EFFORTS}
          onChange={(effort) => change({ effort })}
        />
      </>
    )}
    {draft.protocol === "panel" && draft.seatsFor !== "panel" && (
      <Choice
        label="Members"
        value={draft.members}
        choices={groupsIn(catalog)}
        onChange={(members) => change({ members })}
      />
    )}
  </fieldset>
);
