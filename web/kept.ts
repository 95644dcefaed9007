// What a person has typed and not yet sent. It outlasts a reload, Back, and having to sign in again.
import { useEffect, useState } from "preact/hooks";

/** A browser may be set to refuse storage. What is kept then lasts until the page is closed. */
export function inStorage<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const inMemory = new Map<string, object>();

export function forgetTyping(): void {
  inMemory.clear();
  inStorage(() => sessionStorage.clear());
}

export interface Kept<T> {
  value: T;
  update: (change: (last: T) => Partial<T>) => void;
  /** The page keeps what it shows, and the next starts afresh. */
  forget: () => void;
}

const askBeforeLeaving = (event: Event): void => event.preventDefault();

export function useKept<T extends object>(name: string, blank: () => T): Kept<T> {
  const slot = `council.${name}`;
  const stored = (): object | undefined =>
    inMemory.get(slot) ?? inStorage(() => JSON.parse(sessionStorage.getItem(slot) ?? "") as object);
  const [value, setValue] = useState<T>(() => ({ ...blank(), ...stored() }));
  const [isStored, setStored] = useState(true);
  useEffect(() => {
    if (!isStored) addEventListener("beforeunload", askBeforeLeaving);
    return () => removeEventListener("beforeunload", askBeforeLeaving);
  }, [isStored]);

  return {
    value,
    update(change) {
      const last = { ...value, ...inMemory.get(slot) };
      const next = { ...last, ...change(last) };
      inMemory.set(slot, next);
      setStored(
        inStorage(() => sessionStorage.setItem(slot, JSON.stringify(next)) ?? true) ?? false,
      );
      setValue(next);
    },
    forget() {
      inMemory.delete(slot);
      inStorage(() => sessionStorage.removeItem(slot));
    },
  };
}
