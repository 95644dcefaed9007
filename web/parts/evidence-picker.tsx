// Files and notes that are about to become evidence, each with its label.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { fileSize } from "../../client/shown/words.ts";
import { randomKey, sendableName } from "../../client/transport.ts";
import type { OfferedItem, Upload } from "../../client/types.ts";
import { hasSecretName, secretIn } from "../../core/evidence/secrets.ts";
import { Choice } from "./field.tsx";
import { Said } from "./text.tsx";

export interface Picked {
  key: string;
  label: string;
  asOf: string;
  source?: string | null;
  /** A file; or with none, a note. */
  file?: File;
  /** Only for a text file that is not UTF-8, whose encoding may need naming. */
  encoding?: string;
  text: string;
}

export const picked = (fields: Partial<Picked>): Picked => ({
  key: randomKey(),
  label: "",
  asOf: "",
  text: "",
  ...fields,
});

export function offered(items: Picked[]): { evidence: OfferedItem[]; files: Upload[] } {
  const filled = items.filter(({ file, text }) => file ?? text.trim());
  return {
    evidence: filled.map(({ file, text, label, asOf, source, encoding }) => ({
      ...(file ? { file: sendableName(file.name) } : { text }),
      label,
      as_of: asOf,
      source,
      encoding,
    })),
    files: filled.flatMap(({ file }) =>
      file ? { name: sendableName(file.name), content: file } : [],
    ),
  };
}

const LABELS: [string, string][] = [
  ["", "No label"],
  ["fact", "Fact"],
  ["assumption", "Assumption"],
  ["disputed", "Disputed"],
  ["missing", "Missing"],
];

async function whyNot(file: File, folders: string[]): Promise<string | null> {
  const { name, size } = file;
  if (folders.includes(name)) return "is a folder. Drop the files in it";
  if (hasSecretName(name)) return "may hold secrets, so it was left out";
  if (size > 25e6) return "is over the limit of 25 MB";
  if (size === 0) return "is empty";
  const content = await file.text().catch(() => null);
  if (content === null) return "cannot be read";
  const secret = secretIn(content);
  return secret ? `seems to hold ${secret}, so it was left out` : null;
}

async function isLegacyText(file: File): Promise<boolean> {
  const start = await file
    .slice(0, 1e6)
    .text()
    .catch(() => "");
  return start.slice(0, -3).includes("\ufffd") && !/^(%PDF|PK)|\0{3}/.test(start);
}

interface RowProps {
  item: Picked;
  name: string;
  onChange: (item: Picked | null) => void;
}

function Row({ item, name, onChange }: RowProps): JSX.Element {
  const { file, text, label, asOf, encoding } = item;
  return (
    <li>
      {file ? (
        <span class="what">
          <Said>{file.name}</Said> <small>{fileSize(file.size)}</small>
        </span>
      ) : (
        <textarea
          class="what"
          aria-label={`Text of ${name}`}
          placeholder="A figure, a quotation, or something that is not known"
          rows={2}
          dir="auto"
          value={text}
          onInput={({ currentTarget }) => onChange({ ...item, text: currentTarget.value })}
        />
      )}
      <Choice
        isBare
        label={`Label of ${name}`}
        value={label}
        choices={LABELS}
        onChange={(value) => onChange({ ...item, label: value })}
      />
      <input
        type="text"
        class="date"
        aria-label={`Date of ${name}`}
        placeholder="Date"
        value={asOf}
        onInput={({ currentTarget }) => onChange({ ...item, asOf: currentTarget.value })}
      />
      <button
        type="button"
        class="quiet"
        aria-label={`Remove ${name}`}
        onClick={() => onChange(null)}
      >
        Remove
      </button>
      {encoding !== undefined && (
        <input
          type="text"
          aria-label={`Encoding of ${name}`}
          placeholder="Encoding, if not Windows-1252"
          value={encoding}
          onInput={({ currentTarget }) => onChange({ ...item, encoding: currentTarget.value })}
        />
      )}
    </li>
  );
}

export function EvidencePicker({
  items,
  onChange,
}: {
  items: Picked[];
  onChange: (items: Picked[]) => void;
}): JSX.Element {
  const [isOver, setOver] = useState(false);
  const [refusals, setRefusals] = useState<string[]>([]);
  // The list may change while a file is being read.
  const latest = useRef(items);
  latest.current = items;

  async function add(files: File[], folders: string[] = []): Promise<void> {
    const whys = await Promise.all(files.map((file) => whyNot(file, folders)));
    const isNew = (file: File): boolean =>
      !latest.current.some(
        ({ file: had }) =>
          had?.name === file.name &&
          had.size === file.size &&
          had.lastModified === file.lastModified,
      );
    setRefusals(files.flatMap(({ name }, at) => (whys[at] ? `${name} ${whys[at]}.` : [])));
    const taken = files.filter((file, at) => !whys[at] && isNew(file));
    const legacy = await Promise.all(taken.map(isLegacyText));
    const added = taken.map((file, at) => picked({ file, encoding: legacy[at] ? "" : undefined }));
    onChange([...latest.current, ...added]);
  }

  function onDrop({ dataTransfer }: DragEvent): void {
    setOver(false);
    const entries = [...(dataTransfer?.items ?? [])].map((one) => one.webkitGetAsEntry());
    void add(
      [...(dataTransfer?.files ?? [])],
      entries.flatMap((entry) => (entry?.isDirectory ? entry.name : [])),
    );
  }

  return (
    <div class="stack tight">
      <div
        class={isOver ? "drop over" : "drop"}
        onDragOver={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={onDrop}
      >
        <p>
          <strong>Drop files here.</strong> PDF, documents, sheets, slides, mail, web pages, text
          and code.
        </p>
        <div class="row">
          <label class="button">
            Choose files
            <input
              class="unseen"
              type="file"
              multiple
              onChange={({ currentTarget }) => {
                void add([...(currentTarget.files ?? [])]);
                currentTarget.value = "";
              }}
            />
          </label>
          <button type="button" onClick={() => onChange([...items, picked({})])}>
            Write a note
          </button>
        </div>
      </div>
      {refusals.length > 0 && (
        <div class="note" role="alert">
          <div>
            {refusals.map((line) => (
              <p>
                <Said>{line}</Said>
              </p>
            ))}
          </div>
        </div>
      )}
      {items.length > 0 && (
        <ul class="picked">
          {items.map((item, at) => (
            <Row
              key={item.key}
              item={item}
              name={item.file?.name ?? `note ${at + 1}`}
              onChange={(next) =>
                onChange(items.flatMap((one) => (one === item ? (next ?? []) : one)))
              }
            />
          ))}
        </ul>
      )}
    </div>
  );
}
