import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { Said } from "../parts/text.tsx";
import { MistakesContext, mistakesIn, useMistake } from "./mistakes.ts";

export interface FieldProps {
  label: string;
  /** The request's pointer to it, by which it is marked when it is wrong. */
  field?: string;
  hint?: string;
  value: string;
  onInput: (value: string) => void;
  /** With rows, it takes several lines. */
  rows?: number;
  type?: "text" | "amount" | "password";
  required?: boolean;
  placeholder?: string;
}

export function Field({
  label,
  field,
  hint,
  onInput,
  rows,
  type = "text",
  ...rest
}: FieldProps): JSX.Element {
  const [id, error, box] = [useId(), useMistake(field), useRef<HTMLDivElement>(null)];
  useEffect(() => {
    if (error) box.current?.closest("details")?.setAttribute("open", "");
  }, [error]);
  const about = error ?? hint;
  const shared = {
    ...rest,
    id,
    "aria-describedby": about && `${id}-about`,
    "aria-invalid": error ? true : undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onInput(currentTarget.value),
  };
  return (
    <div class="field" ref={box}>
      <label for={id}>{label}</label>
      {rows ? (
        <textarea {...shared} rows={rows} dir="auto" />
      ) : type === "amount" ? (
        <input {...shared} type="text" inputMode="decimal" autocomplete="off" />
      ) : type === "password" ? (
        <input {...shared} type="password" autocomplete="current-password" />
      ) : (
        <input {...shared} type="text" dir="auto" />
      )}
      {about && (
        <p id={`${id}-about`} class={error ? "hint bad" : "hint"}>
          <Said>{about}</Said>
        </p>
      )}
    </div>
  );
}

interface FieldsProps {
  error?: Error | null;
  isSending: boolean;
  class: string;
  children: ComponentChildren;
}

/** A form's fields. They take no edit while it is sent, since that would be dropped, and mark what was wrong. */
export const Fields = ({ error, isSending, children, ...rest }: FieldsProps): JSX.Element => (
  <MistakesContext.Provider value={mistakesIn(error)}>
    <fieldset {...rest} role="none" disabled={isSending}>
      {children}
    </fieldset>
  </MistakesContext.Provider>
);

interface FileButtonProps {
  /** For a screen reader, where its text does not say enough. */
  name?: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
  children: string;
}

export const FileButton = ({ name, multiple, onFiles, children }: FileButtonProps): JSX.Element => (
  <label class="button">
    {children}
    <input
      class="unseen"
      type="file"
      aria-label={name}
      multiple={multiple}
      onChange={({ currentTarget }) => {
        onFiles([...(currentTarget.files ?? [])]);
        currentTarget.value = "";
      }}
    />
  </label>
);

interface CheckProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
}

export const Check = ({ label, checked, onChange, disabled }: CheckProps): JSX.Element => (
  <label class="check">
    <input
      type="checkbox"
      checked={checked}
      disabled={disabled}
      onChange={(event) => onChange(event.currentTarget.checked)}
    />
    {label}
  </label>
);

interface ChoiceProps {
  label: string;
  value: string;
  /** Each value, with its name. */
  choices: [string, string][];
  onChange: (value: string) => void;
  /** Its place says what it is, so only a screen reader gets the label. */
  isBare?: boolean;
  required?: boolean;
}

export function Choice({
  label,
  value,
  choices,
  onChange,
  isBare,
  required,
}: ChoiceProps): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={isBare ? "unseen" : undefined}>
        {label}
      </label>
      <select
        id={id}
        required={required}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {choices.map(([one, name]) => (
          <option value={one}>{name}</option>
        ))}
      </select>
    </div>
  );
}

export const submitting =
  (submit: () => void) =>
  (event: Event): void => {
    event.preventDefault();
    submit();
  };
