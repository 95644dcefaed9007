import { LRUCache } from "lru-cache";

/** Remembers what `make` gives for an object, for as long as that object lives. It must never change. */
export function memo<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}

/** The same by a key, such as a pack's id, for the last `most` keys. */
export function memoByKey<Value extends object>(
  most: number,
): (key: string, make: () => Value) => Value {
  const made = new LRUCache<string, Value>({ max: most });
  return (key, make) => {
    const value = made.get(key) ?? make();
    made.set(key, value);
    return value;
  };
}

/** Both: the last `most` keys of each object, for as long as that object lives. */
export const memoByKeyOf = <Owner extends object, Value extends object>(
  most: number,
): ((owner: Owner) => (key: string, make: () => Value) => Value) =>
  memo(() => memoByKey<Value>(most));
