import type { JSX } from "preact";
import { shortId } from "../../client/shown/words.ts";
import type { Manifest, Verification } from "../../client/types.ts";
import { plural } from "../../core/base/text.ts";
import { Once, Problem } from "../parts/states.tsx";
import { Prose } from "../parts/text.tsx";
import { save, useDoing, useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { Chain } from "./chain.tsx";

const VERDICTS = { sound: "Sound", intact: "Intact, but not fully checked", faulty: "Faulty" };

const Verified = ({
  verdict,
  findings,
  unchecked,
  signed_by,
  summary,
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
    {[...findings.map(({ finding, detail }) => `${finding}: ${detail}`), ...unchecked].map(
      (line) => (
        <Prose>{line}</Prose>
      ),
    )}
    {signed_by.map((did) => (
      <p class="soft">
        Signed by <code>{did}</code>
      </p>
    ))}
    <p class="soft">
      That is the service's own word. To check it yourself, download the bundle and run{" "}
      <code>council verify</code>.
    </p>
  </>
);

function Downloads({ id }: { id: string }): JSX.Element {
  const { client } = useSession();
  const { run, isBusy, error } = useDoing();
  const files: [label: string, ending: string, fetch: () => Promise<Blob | string>][] = [
    ["Bundle, the whole record", ".car", async () => (await client.bundle(id)).blob()],
    ["Report in Markdown", ".md", () => client.report(id)],
    ["Report as a page", ".html", () => client.report(id, { format: "html", rounds: true })],
    ["Decision record (ADR)", "-adr.md", () => client.report(id, { format: "adr" })],
  ];
  return (
    <section class="stack tight">
      <h2>Downloads</h2>
      {files.map(([label, ending, content]) => (
        <button
          type="button"
          aria-busy={isBusy}
          onClick={() => run(async () => save(`council-${shortId(id)}${ending}`, await content()))}
        >
          {label}
        </button>
      ))}
      <Problem error={error} />
    </section>
  );
}

export function Record({ head }: { head: Manifest }): JSX.Element {
  const { client } = useSession();
  const loaded = useLoad((signal) => client.verify(head.council_id, { signal }), [head.revision]);
  return (
    <div class="columns">
      <div class="stack">
        <section class="card stack tight">
          <h2 class="eyebrow">Verifier</h2>
          <Once loaded={loaded}>{Verified}</Once>
        </section>
        <section class="stack tight">
          <h2>Revisions</h2>
          <Chain head={head} />
        </section>
      </div>
      <div class="side">
        <Downloads id={head.council_id} />
      </div>
    </div>
  );
}
