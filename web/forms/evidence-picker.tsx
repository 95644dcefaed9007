// Where files are dropped and notes are written.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Said } from "../parts/text.tsx";
import { FileButton } from "./field.tsx";
import { contentOf, releaseFiles } from "./files.ts";
import { PickedRow } from "./picked-row.tsx";
import { nameOf, picked, takeFile, whileAdding, type Picked, type Taken } from "./picked.ts";

/** The item that a file is a second copy of: the same again, or one of its name that can no longer be sent. */
async function earlierCopy(
  { name, size, lastModified }: File,
  items: Picked[],
): Promise<Picked | undefined> {
  for (const item of items.filter(({ file }) => file?.name === name)) {
    const isSame = item.file?.size === size && item.file.lastModified === lastModified;
    if (isSame || typeof (await contentOf(item.key)) === "string") return item;
  }
  return undefined;
}

const withTaken = (items: Picked[], taken: Taken, earlier?: Picked): Picked[] =>
  items.some(({ key }) => key === earlier?.key)
    ? items.map((one) => (one.key === earlier?.key ? { ...one, ...taken } : one))
    : [...items, picked(taken)];

interface Props {
  items: Picked[];
  /** The list may change while a file is being read, so it is given the list as it then is. */
  onChange: (change: (items: Picked[]) => Picked[]) => void;
}

export function EvidencePicker({ items, onChange }: Props): JSX.Element {
  const [isOver, setOver] = useState(false);
  const [refusals, setRefusals] = useState<string[]>([]);

  async function add(files: File[], folders: string[] = []): Promise<void> {
    const refused = folders.map((name) => `${name} is a folder. Drop the files in it.`);
    for (const file of files.filter(({ name }) => !folders.includes(name))) {
      const [earlier, taken] = [await earlierCopy(file, items), await takeFile(file)];
      if (typeof taken === "string") refused.push(taken);
      else {
        onChange((had) => withTaken(had, taken, earlier));
        releaseFiles(earlier ? [earlier] : []);
      }
    }
    setRefusals(refused);
  }

  function onDrop({ dataTransfer, currentTarget }: JSX.TargetedDragEvent<HTMLElement>): void {
    setOver(false);
    if (currentTarget.closest("fieldset:disabled")) return;
    const entries = [...(dataTransfer?.items ?? [])].map((one) => one.webkitGetAsEntry());
    const folders = entries.flatMap((entry) => (entry?.isDirectory ? entry.name : []));
    void whileAdding(add([...(dataTransfer?.files ?? [])], folders));
  }

  function remove(item: Picked): void {
    onChange((had) => had.filter(({ key }) => key !== item.key));
    releaseFiles([item]);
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
          <FileButton multiple onFiles={(files) => void whileAdding(add(files))}>
            Choose files
          </FileButton>
          <button type="button" onClick={() => onChange((had) => [...had, picked({})])}>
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
        <ul class="items">
          {items.map((item, at) => (
            <li key={item.key}>
              <PickedRow
                item={item}
                name={nameOf(item, at)}
                onChange={(fields) =>
                  onChange((had) =>
                    had.map((one) => (one.key === item.key ? { ...one, ...fields } : one)),
                  )
                }
              >
                <button
                  type="button"
                  class="quiet"
                  aria-label={`Remove ${nameOf(item, at)}`}
                  onClick={() => remove(item)}
                >
                  Remove
                </button>
              </PickedRow>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
