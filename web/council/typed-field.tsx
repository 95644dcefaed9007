import type { JSX } from "preact";
import { Field, type FieldProps } from "../forms/field.tsx";
import { useCommands } from "./commands.ts";

/** A field whose words the page keeps, under its label, until a command takes them. */
export function TypedField(props: Omit<FieldProps, "value" | "onInput">): JSX.Element {
  const { unsent, type } = useCommands();
  const value = unsent.value.typed[props.label] ?? "";
  return <Field {...props} value={value} onInput={(typed) => type(props.label, typed)} />;
}
