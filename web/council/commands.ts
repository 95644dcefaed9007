// Every command of a council's page is sent here, for the revision that the person saw and for no other.
// What they typed, and why it was refused, belong to the page, since the card that had them may be gone.
import { createContext } from "preact";
import { useContext, useRef, useState } from "preact/hooks";
import { needOf } from "../../client/shown/needs.ts";
import { hasCode, type CommandOptions } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import type { Picked } from "../forms/picked.ts";
import { useKept, type Kept } from "../kept.ts";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { isByPerson, revisionsAfter } from "./history.ts";

export type Command = (options: CommandOptions) => Promise<Manifest>;

export interface Unsent {
  /** By each field's label. */
  typed: Record<string, string>;
  /** Evidence to add; and by id, items to change, or with null to remove. */
  added: Picked[];
  changed: Record<string, Picked | null>;
}

/** A command that was not carried out, and the revisions from the one that it was for. */
export interface Overtaken {
  name: string;
  revisions: Manifest[];
}

export interface Commands {
  head: Manifest;
  /** Undefined until it is known. */
  mayApprove: boolean | undefined;
  unsent: Kept<Unsent>;
  type: (label: string, value: string) => void;
  discard: (labels: string[]) => void;
  /** Notes the fields that are on the page, until what it gives is called. */
  show: (labels: string[]) => () => void;
  /** The labels of what was typed in fields that are gone. */
  orphans: string[];
  /** False if the council had moved on. `labels` are the fields that the command takes. */
  send: (name: string, command: Command, labels?: string[]) => Promise<boolean>;
  overtaken: Overtaken | null;
  dismiss: () => void;
}

const stopOf = (manifest: Manifest): string => JSON.stringify([manifest.status, needOf(manifest)]);

/** A running council makes revisions by itself, and those are no reason to refuse a Pause. */
const isAsSeen = (seen: Manifest, since: Manifest[]): boolean =>
  since.every((one) => !isByPerson(one) && stopOf(one) === stopOf(seen));

export function useNewCommands(head: Manifest, onHead: (head: Manifest) => void): Commands {
  const { client } = useSession();
  const id = head.council_id;
  const unsent = useKept<Unsent>(`unsent.${id}`, () => ({ typed: {}, added: [], changed: {} }));
  const [overtaken, setOvertaken] = useState<Overtaken | null>(null);
  const [shown, setShown] = useState<string[][]>([]);
  // Words are meant for the revision at which they were begun, though the page has kept up since.
  const begunAt = useRef(new Map<string, Manifest>()).current;
  const isStopped = needOf(head) !== null;
  const caller = useLoad(
    async (signal) => (isStopped ? client.caller({ council_id: id, signal }) : undefined),
    [isStopped && head.revision],
  );
  const orphans = Object.entries(unsent.value.typed).flatMap(([label, value]) =>
    value.trim() && !shown.flat().includes(label) ? label : [],
  );

  function discard(labels: string[]): void {
    for (const label of labels) begunAt.delete(label);
    unsent.update(({ typed }) => ({
      typed: Object.fromEntries(Object.entries(typed).filter(([label]) => !labels.includes(label))),
    }));
  }

  async function send(name: string, command: Command, labels: string[] = []): Promise<boolean> {
    setOvertaken(null);
    let [seen = head] = labels
      .flatMap((label) => begunAt.get(label) ?? [])
      .toSorted((a, b) => a.revision - b.revision);
    for (;;) {
      try {
        onHead(await command({ ifMatch: seen.manifest_id }));
        discard([...labels, ...orphans]);
        return true;
      } catch (error) {
        const since = hasCode(error, "stale", "not_allowed")
          ? await revisionsAfter(client, id, seen.revision)
          : [];
        const now = since.at(-1);
        if (!now) throw error;
        onHead(now);
        if (!isAsSeen(seen, since)) {
          for (const label of labels) begunAt.set(label, now);
          setOvertaken({ name, revisions: [seen, ...since] });
          return false;
        }
        seen = now;
      }
    }
  }

  return {
    head,
    mayApprove: caller.value?.may_approve ?? (caller.error && true),
    unsent,
    type(label, value) {
      if (value === "") begunAt.delete(label);
      else if (!begunAt.has(label)) begunAt.set(label, head);
      unsent.update(({ typed }) => ({ typed: { ...typed, [label]: value } }));
    },
    discard,
    show(labels) {
      setShown((all) => [...all, labels]);
      return () => setShown((all) => all.filter((one) => one !== labels));
    },
    orphans,
    send,
    overtaken,
    dismiss: () => setOvertaken(null),
  };
}

export const CommandsContext = createContext<Commands | null>(null);

export function useCommands(): Commands {
  const commands = useContext(CommandsContext);
  if (!commands) throw new Error("This is not on a council's page");
  return commands;
}
