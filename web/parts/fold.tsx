import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

interface Props {
  name: string;
  /** As when it holds words that were typed before a reload. */
  startsOpen?: boolean;
  children: ComponentChildren;
}

export function Fold({ name, startsOpen = false, children }: Props): JSX.Element {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{name}</summary>
      {children}
    </details>
  );
}
