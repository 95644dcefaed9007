// Every command of a council's page is sent here, for the revision that the person saw and for no other.
// What they typed, and why it was refused, belong to the page, since the card that had them may be gone.
import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { needOf } from "../../client/shown/needs.ts";
import { hasCode, mayPass, type CommandOptions } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import type { Picked } from "../forms/picked.ts";
import { useKept, type Kept } from "../kept.ts";
import { useLoad } from "../requests.ts";
import { useSession } from "../session.ts";
import { isByPerson, revisionsAfter } from "./history.ts";

export type Command = (options: CommandOptions) => Promise<Manifest>;

export interface Unsent {
  /** By each field's label: its words, and the revision at which they were begun, which is the one that they are meant for. */
  typed: Record<string, string>;
  begunAt: Record<string, number>;
  /** Evidence to add; and by id, the fields to change in an item, or null to remove it. */
  added: Picked[];
  changed: Record<string, Partial<Picked> | null>;
}

/** A command that was not carried out, or got no answer; and the revisions from the one that it was for. */
export interface Overtaken {
  name: string;
  isUnanswered?: boolean;
  revisions: Manifest[];
}

export interface Commands {
  head: Manifest;
  /** Undefined until it is known. */
  mayApprove: boolean | undefined;
  unsent: Kept<Unsent>;
  type: (label: string, value: string) => void;
  /** Notes that the work under this label is meant for the council as it now is, unless it was begun earlier. */
  begin: (label: string) => void;
  discard: (labels: string[]) => void;
  /** Notes the fields that are on the page, until what it gives is called. */
  show: (labels: string[]) => () => void;
  /** The labels of what was typed in fields that are gone. */
  orphans: string[];
  /** `labels` are the fields that the command takes. */
  send: (name: string, command: Command, labels?: string[]) => Promise<void>;
  overtaken: Overtaken | null;
  dismiss: () => void;
}

const stopOf = (manifest: Manifest): string => JSON.stringify([manifest.status, needOf(manifest)]);

/** A running council makes revisions by itself, and those are no reason to refuse a Pause. Nor is a comment. */
const isAsSeen = (seen: Manifest, since: Manifest[]): boolean =>
  since.every(
    (one) => (!isByPerson(one) || one.cause.type === "commented") && stopOf(one) === stopOf(seen),
  );

const without = <T>(fields: Record<string, T>, names: string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));

/** As after a reload that came before the command's answer. */
const isOnRecord = (words: string, revisions: Manifest[]): boolean =>
  revisions.some(({ cause, answers, comments, brief }) =>
    [cause.note, answers.at(-1)?.answer, comments.at(-1)?.text, brief.question].includes(words),
  );

export function useNewCommands(
  head: Manifest,
  chain: Manifest[],
  onHead: (head: Manifest) => void,
): Commands {
  const { client } = useSession();
  const id = head.council_id;
  const unsent = useKept<Unsent>(`unsent.${id}`, () => ({
    typed: {},
    begunAt: {},
    added: [],
    changed: {},
  }));
  const { typed, begunAt } = unsent.value;
  const [refused, setRefused] = useState<Overtaken | null>(null);
  const [shown, setShown] = useState<string[][]>([]);
  const isStopped = needOf(head) !== null;
  const caller = useLoad(
    async (signal) => (isStopped ? client.caller({ council_id: id, signal }) : undefined),
    [isStopped && head.revision],
  );

  function show(labels: string[]): () => void {
    const own = [...labels];
    setShown((all) => [...all, own]);
    return () => setShown((all) => all.filter((one) => one !== own));
  }
  const discard = (labels: string[]): void =>
    unsent.update((last) => ({
      typed: without(last.typed, labels),
      begunAt: without(last.begunAt, labels),
    }));
  const begin = (label: string): void =>
    unsent.update((last) => ({ begunAt: { [label]: head.revision, ...last.begunAt } }));

  async function sendFor(
    seen: Manifest,
    name: string,
    command: Command,
    labels: string[],
  ): Promise<void> {
    try {
      onHead(await command({ ifMatch: seen.manifest_id }));
      discard(labels);
    } catch (error) {
      if (mayPass(error)) setRefused({ name, isUnanswered: true, revisions: [seen] });
      const since = hasCode(error, "stale", "not_allowed")
        ? await revisionsAfter(client, id, seen.revision)
        : [];
      const now = since.at(-1);
      if (!now) throw error;
      onHead(now);
      if (isAsSeen(seen, since)) return sendFor(now, name, command, labels);
      unsent.update((last) => ({
        begunAt: {
          ...last.begunAt,
          ...Object.fromEntries(labels.map((label) => [label, now.revision])),
        },
      }));
      setRefused({ name, revisions: [seen, ...since] });
    }
  }

  async function send(name: string, command: Command, labels: string[] = []): Promise<void> {
    setRefused(null);
    const first = Math.min(head.revision, ...labels.flatMap((label) => begunAt[label] ?? []));
    const seen =
      first === head.revision ? head : (chain[first - 1] ?? (await client.revision(id, first)));
    // Its own revision may take its fields away before its answer comes.
    return sendFor(seen, name, command, labels).finally(show(labels));
  }

  /** One that got no answer is its form's to tell of, until the council has moved on. */
  function overtaken(): Overtaken | null {
    const [seen] = refused?.revisions ?? [];
    if (!refused?.isUnanswered || !seen) return refused;
    const since = chain.slice(seen.revision);
    return isAsSeen(seen, since) ? null : { ...refused, revisions: [seen, ...since] };
  }

  return {
    head,
    mayApprove: caller.value?.may_approve ?? (caller.error && true),
    unsent,
    type(label, value) {
      if (value === "") discard([label]);
      else begin(label);
      unsent.update((last) => ({ typed: { ...last.typed, [label]: value } }));
    },
    begin,
    discard,
    show,
    orphans: Object.keys(typed).filter((label) => {
      const words = typed[label]?.trim();
      return (
        words && !shown.flat().includes(label) && !isOnRecord(words, chain.slice(begunAt[label]))
      );
    }),
    send,
    overtaken: overtaken(),
    dismiss: () => setRefused(null),
  };
}

export const CommandsContext = createContext<Commands | null>(null);

export function useCommands(): Commands {
  const commands = useContext(CommandsContext);
  if (!commands) throw new Error("This is not on a council's page");
  return commands;
}
