// Whatever a person or a model wrote goes to a model inside a fence.

/** Text that can neither close a fence nor open one. */
const escapeFences = (text: string): string =>
  text.replace(/<(?=[\s\p{Cf}]{0,20}\/?[\s\p{Cf}]{0,20}material)/giu, "&lt;");

/** `title` is ours. */
export const fence = (title: string, body: string): string =>
  `<material title="${title}">\n${escapeFences(body)}\n</material>`;

export type Fields = Record<string, string | string[] | null | undefined>;

/** Labelled lines and lists. What is empty is left out. */
export function labelled(fields: Fields): string {
  const lines = Object.entries(fields).flatMap(([label, value]) => {
    if (!value || value.length === 0) return [];
    return Array.isArray(value)
      ? [`${label}:`, ...value.map((item) => `- ${item}`)]
      : [`${label}: ${value}`];
  });
  return lines.join("\n");
}
