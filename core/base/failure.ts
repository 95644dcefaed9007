/** Something that the user can mend. It is shown without a stack. */
export class Failure extends Error {}

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EACCES: "permission is denied",
  EISDIR: "it is a folder",
};

export function fileFailure(doing: string, error: unknown): Error {
  const { code, message } = error as NodeJS.ErrnoException;
  return code ? new Failure(`Cannot ${doing}: ${REASONS[code] ?? message}.`) : (error as Error);
}
