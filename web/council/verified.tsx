import type { JSX } from "preact";
import { withheldInWords, witnessedInWords } from "../../client/shown/withholding.ts";
import type { Verification } from "../../client/types.ts";
import { plural } from "../../core/base/text.ts";
import { Prose } from "../parts/text.tsx";

const VERDICTS = { sound: "Sound", intact: "Intact, but not fully checked", faulty: "Faulty" };

export const Verified = ({
  verdict,
  findings,
  unchecked,
  signed_by,
  summary,
  withheld,
  witnessed,
}: Verification): JSX.Element => (
  <>
    <p class={`verified ${verdict}`} role="status">
      {VERDICTS[verdict]}
    </p>
    {verdict === "sound" && (
      <p>
        The blocks, receipts and process of {plural(summary?.revisions ?? 0, "revision")} passed
        every check.
      </p>
    )}
    {[
      ...findings.map(({ finding, detail }) => `${finding}: ${detail}`),
      ...unchecked,
      ...withheldInWords({ withheld }),
      ...(verdict === "faulty" ? [] : witnessedInWords({ witnessed })),
    ].map((line) => (
      <Prose>{line}</Prose>
    ))}
    {signed_by.map((did) => (
      <p class="soft">
        Signed by <code>{did}</code>
      </p>
    ))}
  </>
);
