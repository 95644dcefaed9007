import { errorOf } from "./transport.ts";

/** The one id that begins with what a person typed. `candidates` may give others too. */
export async function resolvePrefix(
  typed: string,
  candidates: (prefix: string) => Promise<string[]>,
): Promise<string> {
  const prefix = typed.trim().toLowerCase();
  if (prefix.length === 36) return prefix;
  const known = /^[\da-f-]{1,35}$/.test(prefix) ? await candidates(prefix) : [];
  const [id, ...others] = known.filter((one) => one.startsWith(prefix));
  if (!id) throw errorOf(404, "not_found", "There is no council with that id.");
  if (others.length === 0) return id;
  const ids = [id, ...others.slice(0, 4)].join(", ");
  throw errorOf(409, "ambiguous", `More than one id begins with ${prefix}, such as ${ids}.`);
}
