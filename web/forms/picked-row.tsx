// One file or note in a form, with its label and its date.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { fileSize } from "../../client/shown/words.ts";
import { Said } from "../parts/text.tsx";
import { Choice, FileButton } from "./field.tsx";
import { releaseFiles } from "./files.ts";
import { useMistake } from "./mistakes.ts";
import { takeFile, whileAdding, type Picked } from "./picked.ts";

const LABELS: [string, string][] = [
  ["", "No label"],
  ["fact", "Fact"],
  ["assumption", "Assumption"],
  ["disputed", "Disputed"],
  ["missing", "Missing"],
];

interface Props {
  item: Picked;
  name: string;
  onChange: (fields: Partial<Picked>) => void;
  /** Its last buttons. */
  children: ComponentChildren;
}

export function PickedRow({ item, name, onChange, children }: Props): JSX.Element {
  const { key, id, file, text, label, asOf, encoding } = item;
  const [refusal, setRefusal] = useState<string>();
  const [wrong, wrongDate, wrongEncoding] = [
    useMistake(key),
    useMistake(`${key}/as_of`),
    useMistake(`${key}/encoding`),
  ];

  async function replace(chosen: File): Promise<void> {
    const taken = await takeFile(chosen);
    setRefusal(typeof taken === "string" ? taken : undefined);
    if (typeof taken === "string") return;
    releaseFiles([item]);
    onChange(taken);
  }

  return (
    <div class="picked">
      {id && <strong class="what">{id}</strong>}
      {file ? (
        <span class={wrong ? "what bad" : "what"}>
          <Said>{file.name}</Said> <small>{fileSize(file.size)}</small>
        </span>
      ) : (
        <textarea
          class="what"
          aria-label={`Text of ${name}`}
          aria-invalid={wrong ? true : undefined}
          placeholder="A figure, a quotation, or something that is not known"
          rows={2}
          dir="auto"
          value={text}
          onInput={({ currentTarget }) => onChange({ text: currentTarget.value })}
        />
      )}
      <Choice
        isBare
        label={`Label of ${name}`}
        value={label}
        choices={LABELS}
        onChange={(value) => onChange({ label: value })}
      />
      <input
        type="text"
        aria-label={`Date of ${name}`}
        aria-invalid={wrongDate ? true : undefined}
        placeholder="Date"
        value={asOf}
        onInput={({ currentTarget }) => onChange({ asOf: currentTarget.value })}
      />
      {encoding !== undefined && (
        <input
          type="text"
          aria-label={`Encoding of ${name}`}
          aria-invalid={wrongEncoding ? true : undefined}
          placeholder="Encoding"
          title="If it is not Windows-1252, such as shift_jis"
          value={encoding}
          onInput={({ currentTarget }) => onChange({ encoding: currentTarget.value })}
        />
      )}
      {file && (id ?? wrong) && (
        <FileButton
          name={`Replace ${name}`}
          onFiles={([chosen]) => chosen && void whileAdding(replace(chosen))}
        >
          Replace
        </FileButton>
      )}
      {children}
      {[wrong, wrongDate, wrongEncoding, refusal].map(
        (line) =>
          line && (
            <p class="hint bad">
              <Said>{line}</Said>
            </p>
          ),
      )}
    </div>
  );
}
