import type { JSX } from "preact";
import type { Manifest } from "../../client/types.ts";
import { capitalised } from "../../core/base/text.ts";
import { Prose } from "../parts/text.tsx";

export function Brief({
  head: { brief },
  withQuestion,
}: {
  head: Manifest;
  withQuestion?: boolean;
}): JSX.Element {
  const parts: [string, string | string[] | null][] = [
    [
      brief.options_by === "controller" ? "Options, framed by the controller" : "Options",
      brief.options,
    ],
    ["Success criteria", brief.success_criteria],
    ["Constraints", brief.constraints],
    ["Authority boundary", brief.authority_boundary],
    ["Required output", brief.required_output],
  ];
  if (withQuestion) parts.unshift(["Question", brief.question]);
  const unstated = parts.filter(([, said]) => !said?.length).map(([name]) => name.toLowerCase());
  return (
    <dl class="terms">
      {parts.map(([name, said]) =>
        said?.length ? (
          <>
            <dt>{name}</dt>
            {[said].flat().map((text) => (
              <dd>
                <Prose>{text}</Prose>
              </dd>
            ))}
          </>
        ) : null,
      )}
      {unstated.length > 0 && (
        <>
          <dt>Not stated</dt>
          <dd class="soft">{capitalised(unstated.join(", "))}</dd>
        </>
      )}
    </dl>
  );
}
