import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  hint?: string;
  value: string;
  onInput: (value: string) => void;
  /** With rows, it takes several lines. */
  rows?: number;
  type?: "text" | "number" | "password";
  required?: boolean;
  placeholder?: string;
  error?: string;
}

export function Field({
  label,
  hint,
  onInput,
  rows,
  type = "text",
  error,
  ...rest
}: Props): JSX.Element {
  const id = useId();
  const shared = {
    ...rest,
    id,
    "aria-describedby": hint || error ? `${id}-about` : undefined,
    "aria-invalid": error ? true : undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onInput(currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows ? (
        <textarea {...shared} rows={rows} dir="auto" />
      ) : type === "number" ? (
        <input {...shared} type="number" min="0" step="any" inputMode="decimal" />
      ) : type === "password" ? (
        <input {...shared} type="password" autocomplete="current-password" />
      ) : (
        <input {...shared} type="text" dir="auto" />
      )}
      {(hint || error) && (
        <p id={`${id}-about`} class={error ? "hint bad" : "hint"}>
          {error ?? hint}
        </p>
      )}
    </div>
  );
}

interface CheckProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export const Check = ({ label, checked, onChange }: CheckProps): JSX.Element => (
  <label class="check">
    <input
      type="checkbox"
      checked={checked}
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
}

export function Choice({ label, value, choices, onChange, isBare }: ChoiceProps): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={isBare ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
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
