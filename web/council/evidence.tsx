// A pack's items, the way to change them, and the packs before it.
import type { ComponentChildren, JSX } from "preact";
import { Link } from "wouter-preact";
import { fileSize, originOf } from "../../client/shown/words.ts";
import type { Item, Manifest, Pack } from "../../client/types.ts";
import { clip } from "../../core/base/text.ts";
import { checkoutInWords } from "../../core/wording/phrases.ts";
import { releaseFiles } from "../forms/files.ts";
import { asMistakes } from "../forms/mistakes.ts";
import { PickedRow } from "../forms/picked-row.tsx";
import { offering, pickedFrom, requireAdded } from "../forms/picked.ts";
import { Empty, Once } from "../parts/states.tsx";
import { Prose, Said, timeInWords } from "../parts/text.tsx";
import { useLoad, type Loaded } from "../requests.ts";
import { useSession } from "../session.ts";
import { AddEvidence } from "./add-evidence.tsx";
import { Cite } from "./citations.tsx";
import { CommandForm } from "./command-form.tsx";
import { useCommands, type Command, type Unsent } from "./commands.ts";
import { pathTo } from "./names.ts";
import { WITHHELD } from "../../core/record/gaps.ts";

const RESTARTS = "The seats then start their rounds again, which is paid for anew.";

export function usePack({ council_id, revision, evidence_pack_id }: Manifest): Loaded<Pack> {
  const { client } = useSession();
  const loaded = useLoad(
    (signal) => client.evidence(council_id, { revision, file_text: false, signal }),
    [evidence_pack_id],
  );
  return loaded.value?.evidence_pack_id === evidence_pack_id
    ? loaded
    : { ...loaded, value: undefined };
}

function Row({ item, children }: { item: Item; children?: ComponentChildren }): JSX.Element {
  const { id, label, as_of, git, about, text } = item;
  const origin = originOf(item);
  return (
    <li class="item">
      <Cite citation={id} />
      <div>
        {origin && <Prose class="name">{origin}</Prose>}
        {text && <Prose>{clip(text, 240)}</Prose>}
        <p class="facts">
          <span>{label ?? "unlabelled"}</span>
          <span>{as_of ?? "undated"}</span>
          {about && <span>{fileSize(about.size)}</span>}
          {item.sealed && <span>sealed</span>}
          {item.withheld && <span>{WITHHELD}</span>}
          {git && <span>{checkoutInWords(git)}</span>}
        </p>
        {about?.notes.map((note) => (
          <Prose class="warned">{note}</Prose>
        ))}
      </div>
      {children && <span class="row">{children}</span>}
    </li>
  );
}

export const Items = ({ evidence }: Pack): JSX.Element =>
  evidence.length > 0 ? (
    <ul class="items">
      {evidence.map((item) => (
        <Row key={item.id} item={item} />
      ))}
    </ul>
  ) : (
    <Empty title="No evidence">
      <p>The seats can cite only the brief.</p>
    </Empty>
  );

/** What changes to items are begun and sent under. */
const CHANGES = "Changes to the evidence";

type Changed = Unsent["changed"][string];

function useChange(id: string): (change: (last: Changed) => Changed | undefined) => void {
  const { unsent, begin, discard } = useCommands();
  return (change) => {
    if (Object.keys(unsent.value.changed).length === 0) discard([CHANGES]);
    begin(CHANGES);
    unsent.update(({ changed: { [id]: last = {}, ...others } }) => {
      const next = change(last);
      return { changed: next === undefined ? others : { ...others, [id]: next } };
    });
  };
}

function ChangeButton({
  id,
  name,
  to,
}: {
  id: string;
  name: string;
  to: Changed | undefined;
}): JSX.Element {
  const change = useChange(id);
  return (
    <button
      type="button"
      class="quiet"
      aria-label={`${name} ${id}`}
      onClick={() => change(() => to)}
    >
      {name}
    </button>
  );
}

function EditableRow({ item }: { item: Item }): JSX.Element {
  const { id } = item;
  const [edited, change] = [useCommands().unsent.value.changed[id], useChange(id)];
  if (edited === undefined) {
    return (
      <Row item={item}>
        <ChangeButton id={id} name="Edit" to={{}} />
        <ChangeButton id={id} name="Remove" to={null} />
      </Row>
    );
  }
  const undo = <ChangeButton id={id} name="Undo" to={undefined} />;
  return (
    <li>
      {edited ? (
        <PickedRow
          item={{ ...pickedFrom(item), ...edited }}
          name={id}
          onChange={(fields) => change((last) => ({ ...last, ...fields }))}
        >
          {undo}
        </PickedRow>
      ) : (
        <p class="row apart">
          <span>
            <del>
              {id} <Said>{originOf(item) ?? clip(item.text ?? "", 60)}</Said>
            </del>{" "}
            will be removed.
          </span>
          {undo}
        </p>
      )}
    </li>
  );
}

/** Only the fields that were changed are laid over the pack as it now is, so that they undo nobody else's. */
function EditableItems({ evidence }: Pack): JSX.Element {
  const { client } = useSession();
  const { head, unsent } = useCommands();
  const { changed } = unsent.value;
  const isChanged = evidence.some(({ id }) => changed[id] !== undefined);
  const gone = Object.entries(changed).filter(([id]) => !evidence.some((item) => item.id === id));
  const command: Command = async (options) => {
    requireAdded();
    const items = evidence.flatMap((item) =>
      changed[item.id] === null ? [] : { ...pickedFrom(item), ...changed[item.id] },
    );
    const { files, sent, ...request } = await offering(items);
    const saved = await client
      .replaceEvidence(head.council_id, request, { ...options, files })
      .catch(asMistakes(sent));
    releaseFiles(items);
    unsent.update(() => ({ changed: Object.fromEntries(gone.filter(([, edit]) => edit)) }));
    return saved;
  };
  return (
    <CommandForm
      role="run"
      labels={[CHANGES]}
      buttons={isChanged ? [{ name: "Save the changes", command }] : []}
    >
      <ul class="items">
        {evidence.map((item) => (
          <EditableRow key={item.id} item={item} />
        ))}
      </ul>
      {gone.map(
        ([id, edit]) =>
          edit && (
            <div class="note" role="alert">
              <Prose>{`${id} has been removed, so your change to it was not sent. ${edit.text ?? edit.file?.name ?? ""}`}</Prose>
              <ChangeButton id={id} name="Discard" to={undefined} />
            </div>
          ),
      )}
      {isChanged && head.status !== "draft" && <p class="soft">{RESTARTS}</p>}
    </CommandForm>
  );
}

function Packs({ chain, shown }: { chain: Manifest[]; shown: string }): JSX.Element | null {
  const firsts = chain.filter(
    (one, at) => one.evidence_pack_id !== chain[at - 1]?.evidence_pack_id,
  );
  if (firsts.length < 2) return null;
  return (
    <section class="stack tight">
      <h2>Every pack</h2>
      <ol>
        {firsts.map((first, at) => (
          <li>
            <Link href={pathTo(first, "evidence", first.revision)}>
              {at === firsts.length - 1 ? "The present pack" : "The pack"}, from revision{" "}
              {first.revision}
            </Link>{" "}
            <small>
              <Said>{first.cause.actor}</Said>, {timeInWords(first.created_at)}
              {first.evidence_pack_id === shown && ". Shown above"}
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}

interface Props {
  head: Manifest;
  chain: Manifest[];
  isPast: boolean;
}

export function Evidence({ head, chain, isPast }: Props): JSX.Element {
  const { may } = useSession();
  const isOpen = !isPast && head.status !== "complete" && !head.archived && may("run");
  return (
    <div class="reading stack">
      <Once loaded={usePack(head)}>
        {(pack) =>
          isOpen && pack.evidence.length > 0 ? <EditableItems {...pack} /> : <Items {...pack} />
        }
      </Once>
      {isOpen && (
        <section class="stack tight">
          <h2>Add evidence</h2>
          {head.status !== "draft" && <p class="soft">{RESTARTS}</p>}
          <AddEvidence />
        </section>
      )}
      <Packs chain={chain} shown={head.evidence_pack_id} />
    </div>
  );
}
