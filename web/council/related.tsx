// The council that this one follows, and those that follow it.
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import { upTo } from "../../client/shown/listing.ts";
import { stateInWords } from "../../client/shown/needs.ts";
import { rulingTitle } from "../../client/shown/words.ts";
import type { Listed, Manifest } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { Problem } from "../parts/states.tsx";
import { Said } from "../parts/text.tsx";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";

const Relation = ({ how, council }: { how: string; council: Listed }): JSX.Element => (
  <p class="related">
    {how}{" "}
    <Link href={`/councils/${council.council_id}`}>
      <Said>{clip(council.brief.question, 120)}</Said>
    </Link>{" "}
    (<Said>{council.ruling ? clip(rulingTitle(council.ruling), 60) : stateInWords(council)}</Said>)
  </p>
);

export function Related({
  head: { follows, supersedes, standing, status, manifest_id },
}: {
  head: Manifest;
}): JSX.Element {
  const { client } = useSession();
  const { value, error, reload } = useLoad(
    async (signal) => {
      const followers = [false, true].map((archived) => ({ follows: manifest_id, archived }));
      return {
        before: await upTo(1, client, follows ? [{ manifest_id: follows }] : [], signal),
        after: await upTo(200, client, status === "complete" ? followers : [], signal),
      };
    },
    [follows, status === "complete", standing?.superseded_by],
  );
  return (
    <>
      {follows && value?.before.items.length === 0 && (
        <p class="related">Follows a council that is no longer here.</p>
      )}
      {value?.before.items.map((council) => (
        <Relation
          how={supersedes && status === "complete" ? "Supersedes" : "Follows"}
          council={council}
        />
      ))}
      {value?.after.items.map((council) => (
        <Relation
          how={council.council_id === standing?.superseded_by ? "Superseded by" : "Followed by"}
          council={council}
        />
      ))}
      <Problem error={error} retry={reload} />
    </>
  );
}
