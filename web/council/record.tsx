import type { JSX } from "preact";
import { Link } from "wouter-preact";
import type { CouncilClient } from "../../client/client.ts";
import { shortId } from "../../client/shown/words.ts";
import { CouncilError } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import { Once, Problem } from "../parts/states.tsx";
import { save, useDoing, useLoad, type Loaded } from "../requests.ts";
import { useSession } from "../session.ts";
import { Chain } from "./chain.tsx";
import { Verified } from "./verified.tsx";
import { Withholding } from "./withholding.tsx";

const fileOf = (id: string, ending: string): string => `council-${shortId(id)}${ending}`;

function Verifier({
  head: { council_id: id, manifest_id, revision },
}: {
  head: Manifest;
}): JSX.Element {
  const { client } = useSession();
  const loaded = useLoad((signal) => client.verify(id, { signal }), [revision]);
  const keys = useLoad((signal) => client.keys({ signal }), []);
  const trusted = (keys.value?.items ?? [{ did: "DID" }]).map(({ did }) => `--key ${did}`);
  // An earlier verdict says nothing of the record now.
  const isCurrent = !loaded.isLoading && !loaded.error;
  return (
    <section class="card stack tight">
      <div class="row apart">
        <h2 class="eyebrow">Verifier</h2>
        <button type="button" class="quiet" onClick={loaded.reload}>
          Verify again
        </button>
      </div>
      <Once loaded={{ ...loaded, value: isCurrent ? loaded.value : undefined }}>{Verified}</Once>
      <p class="soft">
        That is the service's own word. To check it yourself, have its operator confirm the key,
        download the bundle, and <Link href="/verify">verify it in the browser</Link> or run:
      </p>
      <pre>{`council verify ${fileOf(id, ".car")} ${trusted.join(" ")} --head ${manifest_id}`}</pre>
    </section>
  );
}

/** The service breaks a bundle off at a damaged block, which to a browser is a failed connection. */
async function bundleOf(client: CouncilClient, id: string): Promise<Blob> {
  try {
    return await (await client.bundle(id)).blob();
  } catch (error) {
    const [finding] = (await client.verify(id)).findings;
    if (finding)
      throw new Error(`There is no bundle, because the record is damaged. ${finding.detail}`, {
        cause: error,
      });
    throw error instanceof CouncilError
      ? error
      : new Error("The download broke off. Try again.", { cause: error });
  }
}

interface DownloadProps {
  label: string;
  name: string;
  content: () => Promise<Blob | string>;
}

function Download({ label, name, content }: DownloadProps): JSX.Element {
  const { run, isBusy, error } = useDoing();
  return (
    <>
      <button
        type="button"
        aria-busy={isBusy}
        onClick={() => run(async () => save(name, await content()))}
      >
        {label}
      </button>
      <Problem error={error} />
    </>
  );
}

function Downloads({ id }: { id: string }): JSX.Element {
  const { client } = useSession();
  const files: [label: string, ending: string, content: DownloadProps["content"]][] = [
    ["Bundle, the whole record", ".car", () => bundleOf(client, id)],
    ["Report in Markdown", ".md", () => client.report(id)],
    ["Report as a page", ".html", () => client.report(id, { format: "html", rounds: true })],
    ["Decision record (ADR)", "-adr.md", () => client.report(id, { format: "adr" })],
  ];
  return (
    <section class="stack tight">
      <h2>Downloads</h2>
      {files.map(([label, ending, content]) => (
        <Download label={label} name={fileOf(id, ending)} content={content} />
      ))}
    </section>
  );
}

export const Record = ({
  head,
  chain,
}: {
  head: Manifest;
  chain: Loaded<Manifest[]>;
}): JSX.Element => (
  <div class="columns">
    <div class="stack">
      <Verifier head={head} />
      <section class="stack tight">
        <h2>Revisions</h2>
        <Once loaded={chain}>{Chain}</Once>
      </section>
    </div>
    <div class="side stack">
      <Downloads id={head.council_id} />
      <Withholding head={head} name={fileOf(head.council_id, "-withheld.car")} />
    </div>
  </div>
);
