// Takes a council from a command to its next rest, and says how it ended.
import { isFetched } from "../../activities/local/weights.ts";
import { withDelays } from "../../client/shown/delays.ts";
import { liveOf, tellingDelays, withEvent } from "../../client/shown/live.ts";
import { needOf } from "../../client/shown/needs.ts";
import { isSame, shortId } from "../../client/shown/words.ts";
import { CouncilError, hasCode, sleep } from "../../client/transport.ts";
import type { Manifest } from "../../client/types.ts";
import { Failure } from "../../core/base/failure.ts";
import { rehearsalNotes } from "../../core/wording/phrases.ts";
import { withConnection, type Connection } from "../connection.ts";
import { askedToStop } from "../signals.ts";
import { toTerminal } from "../terminal/report.ts";
import { asJson, isTerminal, tell } from "../terminal/style.ts";
import type { OutputFlags } from "./flags.ts";
import { standingInWords, waysOnInWords } from "./hints.ts";
import { progressFor, type Progress } from "./progress.ts";

const { stdin, stdout, stderr } = process;

/** Long enough for a service to be restarted. */
const OUTAGE_MS = 120_000;

export const canAsk = ({ input = true, json }: OutputFlags): boolean =>
  input && !json && !process.env.CI && isTerminal(stdin) && isTerminal(stderr);

/** The head at its next rest, or as it stands when the signal fires. */
async function toRest(
  connection: Connection,
  head: Manifest,
  progress: Progress,
  signal: AbortSignal,
): Promise<Manifest> {
  const id = head.council_id;
  let [live, lostAt] = [liveOf(head), Infinity];
  const end = progress.show(() => live);
  try {
    while (live.head.status === "in_progress" && !signal.aborted) {
      await connection
        .use(async (client) => {
          for await (const event of client.events(id, {
            after: live.head.revision,
            signal,
            ...tellingDelays((change) => (live = change(live))),
          })) {
            [live, lostAt] = [withEvent(live, event), Infinity];
            if (live.head.status !== "in_progress") return;
          }
          // It had ended already, as a store that was restored may say.
          live = liveOf(await client.get(id));
        })
        .catch(async (error: unknown) => {
          if (signal.aborted) return;
          if (!hasCode(error, "unreachable", "unavailable", "rate_limited")) throw error;
          lostAt = Math.min(lostAt, Date.now());
          if (Date.now() - lostAt < OUTAGE_MS) return sleep(1000);
          throw new Failure(
            `${error.message} Nothing is lost. To go on: council watch ${shortId(id)}`,
          );
        });
    }
    return live.head;
  } finally {
    end();
  }
}

/** The head after the person's choice, or after someone else's; null if it is to be left. */
async function askPerson(
  connection: Connection,
  head: Manifest,
  stop: AbortSignal,
): Promise<Manifest | null> {
  const [need, id] = [needOf(head), head.council_id];
  if (!need) return null;
  const { choose, proposalInWords } = await import("./prompts.ts");
  if (need.kind === "approval")
    console.error(
      `\n${await connection.use((client) => proposalInWords(client, head, need.approval))}`,
    );
  console.error(`\n${standingInWords(head, stderr)}`);

  const current = (): Promise<Manifest> => connection.use((client) => client.get(id));
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, stop]);
  let hasMoved = false;
  void connection
    .use(async (client) => {
      for await (const { type } of client.events(id, { after: head.revision, signal })) {
        hasMoved ||= type === "revision";
        if (hasMoved) return over.abort();
      }
    })
    .catch(() => undefined);
  try {
    const choice = await choose(head, need, signal).finally(() => over.abort());
    console.error();
    if (choice) return await connection.use(choice);
    if (!hasMoved) return null;
    tell("It has moved on meanwhile.", "dim");
  } catch (error) {
    if (!(error instanceof CouncilError || error instanceof Failure)) throw error;
    tell(error.message, "red");
  }
  return current();
}

async function print(connection: Connection, head: Manifest, flags: OutputFlags): Promise<void> {
  const [id, rounds] = [head.council_id, flags.showRounds];
  if (flags.json) return console.log(asJson(head));
  if (flags.format || !isTerminal(stdout)) {
    const report = await connection.use((client) =>
      client.report(id, { format: flags.format, rounds }),
    );
    return console.log(report.trimEnd());
  }
  // The progress above has already said what a stopped council's report would.
  if (!head.ruling && !rounds && (canAsk(flags) || needOf(head)?.kind !== "approval")) return;
  const { blocks } = await connection.use((client) => client.reportBlocks(id, { rounds }));
  console.log(`\n${toTerminal(blocks, stdout)}`);
}

function exitCodeOf({ status, ruling }: Manifest, expected: string | undefined): number {
  if (status === "in_progress") return 130;
  if (status === "exhausted") return 11;
  if (status === "draft") return expected === undefined ? 0 : 10;
  if (!ruling) return 10;
  if (expected === undefined || (ruling.option !== null && isSame(ruling.option, expected)))
    return 0;
  tell(
    `The ruling is ${ruling.option === null ? "for no listed option" : `"${ruling.option}"`}, and not "${expected}".`,
    "red",
  );
  return 12;
}

function introduce(head: Manifest, { quiet }: OutputFlags): void {
  const models = head.models.pinned.map(({ name }) => name).join(", ");
  if (!quiet) tell(`Council ${shortId(head.council_id)} · ${head.protocol} · ${models}`, "dim");
  for (const note of [...rehearsalNotes(head), ...withDelays(head, { waiting: null }).notices])
    tell(note, "yellow");
}

async function progressOf(
  connection: Connection,
  head: Manifest,
  { quiet }: OutputFlags,
): Promise<Progress> {
  // A download draws a bar of its own.
  const downloads =
    head.models.pinned.some(({ provider }) => provider === "local") &&
    (await connection.isOwn()) &&
    !isFetched(connection.settings.local);
  return progressFor(quiet ? "none" : isTerminal(stderr) && !downloads ? "redrawn" : "lines");
}

/** Sends the command that `begin` stands for, and follows its council. `onStop` is what Ctrl-C does to it. */
export function run(
  flags: OutputFlags,
  onStop: "pause" | "leave",
  begin: (connection: Connection) => Promise<Manifest>,
  report = print,
): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  void askedToStop().then(() => stopping.abort());

  return withConnection("work", async (connection) => {
    await connection.isOwn();
    if (signal.aborted) return void (process.exitCode = 130);
    let head = await begin(connection);
    const id = head.council_id;
    introduce(head, flags);
    // A repeated command is answered with its first result, however far the council has come since.
    head = await connection.use((client) => client.get(id));
    const progress = await progressOf(connection, head, flags);
    let wasAsked = false;
    for (let next: Manifest | null = head; next;) {
      head =
        next.status === "in_progress" ? await toRest(connection, next, progress, signal) : next;
      wasAsked = canAsk(flags) && !signal.aborted;
      next = wasAsked ? await askPerson(connection, head, signal) : null;
    }
    if (head.status === "in_progress" && onStop === "pause") {
      head = await connection.use((client, idempotencyKey) =>
        client.pause(id, { idempotencyKey }).catch((error: unknown) => {
          if (!hasCode(error, "not_allowed")) throw error;
          return client.get(id);
        }),
      );
    }
    await report(connection, head, flags);
    if (!head.ruling) {
      const standing = wasAsked && needOf(head) ? [] : ["", standingInWords(head, stderr)];
      console.error([...standing, ...waysOnInWords(head, stderr)].join("\n"));
    }
    process.exitCode = exitCodeOf(head, flags.expect);
  });
}
