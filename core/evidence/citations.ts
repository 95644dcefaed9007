/** The value of every field named `citation` or `citations`, at any depth. A condition that is not shown has none. */
export function citationsIn(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    name === "citation" || name === "citations" ? [inner ?? []].flat() : citationsIn(inner),
  );
}
