// A refusal from the service, as a command line puts it.
import { CouncilError } from "../transport.ts";

export function problemInWords({ code, message, problem }: CouncilError): string {
  if (code === "unreachable") return `${message} Start it, or mend COUNCIL_URL.`;
  // A file's error names it, and its place in the upload means nothing to anyone.
  const fields = problem.errors?.map(({ pointer, detail }) =>
    /^(\/files\/\d+)?$/.test(pointer)
      ? detail
      : `${pointer.slice(1).replaceAll("/", ".")}: ${detail}`,
  );
  return fields?.join("\n") || message;
}
