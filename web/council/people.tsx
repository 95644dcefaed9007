import type { JSX } from "preact";
import type { Manifest } from "../../client/types.ts";
import { Prose, Said, When } from "../parts/text.tsx";
import { actsIn, type Act } from "./history.ts";

export const Acts = ({ acts }: { acts: Act[] }): JSX.Element => (
  <dl class="terms acts">
    {acts.map(({ what, about, said, by, at }) => (
      <>
        <dt>
          <Said>{what}</Said>
        </dt>
        <dd>
          {about && <Prose>{about}</Prose>}
          {said && <Prose class="said">{said}</Prose>}
          <small>
            <Said>{by}</Said>, <When time={at} />
          </small>
        </dd>
      </>
    ))}
  </dl>
);

/** What people decided along the way. A ruling that rests on an accepted risk must say so. */
export function People({ chain }: { chain: Manifest[] }): JSX.Element | null {
  const acts = actsIn(chain).filter(({ isRoutine }) => !isRoutine);
  if (acts.length === 0) return null;
  return (
    <section class="stack tight">
      <h2>People</h2>
      <Acts acts={acts} />
    </section>
  );
}
