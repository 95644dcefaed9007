// A turn on an indexed pack. It is shown what the others have cited, may look things up, and then answers.
// Look-ups are made for the call after the one that asks, are recorded with it, and are never made again.
import { z } from "zod";
import { clip, oneLine } from "../../base/text.ts";
import { citationsIn } from "../../evidence/citations.ts";
import { passagesNamed } from "../../evidence/pack.ts";
import { search, type Ranking } from "../../evidence/search.ts";
import type { Inputs, Prompt, ReplyFinding } from "../../protocols/protocol.ts";
import { passageParts } from "../../protocols/shared/parts.ts";
import {
  askedSchema,
  callsOfTurn,
  seesPack,
  type Asked,
  type Call,
  type LookUp,
  type Part,
} from "../../record/call.ts";
import { submissionsOf, type Index, type State } from "../../record/council.ts";
import { fence } from "../../record/fences.ts";
import type { Step } from "../replay.ts";
import { acceptedValue } from "../turn/judge.ts";
import type { Retrieval } from "../turn/request.ts";
import { hasField, wireSchema } from "../turn/wire.ts";
import { formatOf, supports } from "../versions.ts";
import { TokenAllowance } from "./allowance.ts";
import { PICKS_BYTES_PER_TOKEN } from "./reading.ts";
import { lookUp, resultInWords, type SearchedPack } from "./tools.ts";

export const MOST_ASKS = 2;
const MOST_AN_ASK = 3;

/** In tokens: the words around a turn's look-ups, apart from the passages. */
const TALK = 700;

/** Format 1 cannot record a choice of two replies, so there a seat is asked for its look-ups apart. */
const WORDS = {
  apart: {
    first: `Do not answer yet. You have seen only a little of the evidence, and the fact that decides the question
may be in the rest. Read the brief again, with its criteria and constraints. Then look up what the
passages above do not tell you.`,
    again: `You may look up more, once. If you have what you need, leave look_ups empty.`,
  },
  together: {
    first: `You have been shown only part of the evidence, and the fact that decides the question may be in the rest.
If the brief turns on something that the passages above do not tell you, look it up. Otherwise do your task now.`,
    again: `You may look up more, once. If you have what you need, do your task now.`,
  },
};

const ANSWER = `The look-ups are over. Now do your task, with all the passages that you have been shown.`;

const askSchema = z.object({
  need: z
    .string()
    .describe(
      "One short sentence: a fact that you need in order to answer the brief, and have not seen.",
    ),
  look_ups: z
    .array(
      z.object({
        tool: askedSchema.shape.tool.describe(
          '"search" finds the passages that best match some words. "read" gives a passage and those after it.',
        ),
        input: z
          .string()
          .describe(
            "For search, two to six key words of what you need. For read, the id of a passage.",
          ),
      }),
    )
    .max(MOST_AN_ASK)
    .describe("The look-ups to make, each for something else."),
});

/** A small model that may leave the list empty says what it needs and looks nothing up. Yet that is worth no repair. */
const firstAskSchema = askSchema.extend({
  look_ups: askSchema.shape.look_ups.meta({ minItems: 1 }),
});

export const ASK_SCHEMAS = [firstAskSchema, askSchema];

const LONGEST_INPUT = 200;

export function askedBy({ reply }: Call): Asked[] {
  const { look_ups } = askSchema.parse(
    reply?.accepted && acceptedValue(reply.text, reply.accepted),
  );
  const asked = look_ups.map(({ tool, input }) => ({
    tool,
    input: clip(oneLine(input), LONGEST_INPUT),
  }));
  return [...new Map(asked.map((one) => [`${one.tool} ${one.input}`, one])).values()];
}

export type Searched<S extends State = State> = S & SearchedPack;

/** Runs the searches that the turns have asked for and not yet been shown, so that no rule has to go through a pack. */
export async function withSearches<S extends State>(state: S): Promise<Searched<S>> {
  const { council, pack, calls } = state;
  const lastTries = new Map(
    calls.filter(({ epoch }) => epoch === council.epoch).map((call) => [call.turn, call]),
  );
  const due = [...lastTries.values()].filter(({ outcome }) => outcome === "looks_up");
  const rankings = new Map<string, Ranking>();
  for (const { tool, input } of due.flatMap(askedBy))
    if (tool === "search") rankings.set(input, await search(pack, input));
  return { ...state, rankings };
}

/** One asking, and its look-ups if they have been made. */
interface Ask {
  call: Call;
  asked: Asked[];
  made: LookUp[] | null;
}

function asksIn(tries: Call[]): Ask[] {
  return tries.flatMap((call, at) => {
    if (call.outcome !== "looks_up") return [];
    const asked = askedBy(call);
    // The next call may have gone without them, if the budget had come to allow none.
    return { call, asked, made: tries[at + 1]?.look_ups ?? (asked.length > 0 ? null : []) };
  });
}

/** How far a turn has got. Nothing is searched to tell. */
export interface LookUpProgress {
  asks: Ask[];
  /** The look-ups that the next call must make. */
  due: number;
  /** How many more times it may ask, and how many look-ups that may come to. */
  asksLeft: number;
  mostLookUps: number;
  /** The most tokens that its passages and look-ups add to a request. */
  spare: number;
}

const basePrompt = ({ turn }: Step): Prompt => turn.prompt({ digest: true, extra: false });

/** Only a turn that brings evidence of its own has a use for look-ups. */
const cites = ({ schema }: Prompt): boolean => hasField(wireSchema(schema), "citation");

export function lookUpProgress({ council, calls }: State, step: Step): LookUpProgress {
  const { index, epoch, budget } = council;
  if (!index || !seesPack(step)) return { asks: [], due: 0, asksLeft: 0, mostLookUps: 0, spare: 0 };
  const asks = asksIn(callsOfTurn(calls, epoch, step.key));
  const last = asks.at(-1);
  const toCome = step.picks === null ? (index.reading?.room ?? 0) : 0;
  const offered = budget.tool_calls > 0 && cites(basePrompt(step));
  const due = offered && last?.made === null ? last.asked.length : 0;
  const asksLeft = offered && last?.made?.length !== 0 ? MOST_ASKS - asks.length : 0;
  return {
    asks,
    due,
    asksLeft,
    mostLookUps: due + asksLeft * MOST_AN_ASK,
    spare: index.room + TALK + Math.ceil(toCome / PICKS_BYTES_PER_TOKEN),
  };
}

/** The passages that are cited by the answers that a turn is shown, the most cited first. */
function citedTo({ council }: State, { parts, own = [] }: Prompt): string[] {
  const sources = new Set([...parts, ...own].map(({ source }) => source));
  const counts = new Map<string, number>();
  for (const { id, reply } of submissionsOf(council).toReversed()) {
    for (const cited of new Set(sources.has(id) ? citationsIn(reply).map(String) : []))
      counts.set(cited, (counts.get(cited) ?? 0) + 1);
  }
  return [...counts].toSorted((a, b) => b[1] - a[1]).map(([id]) => id);
}

/** An item as a whole may be cited by one who has seen any of it. */
export const unseenIn = (reply: unknown, seen: string[]): string[] =>
  [...new Set(citationsIn(reply).map(String))].filter(
    (id) => id !== "brief" && !seen.some((one) => one === id || one.startsWith(`${id}.`)),
  );

const said = (role: Part["role"], text: string, source: string | null = null): Part => ({
  role,
  kind: "look_up",
  source,
  text,
});

/** Each request of a turn begins with the one before it, so that a provider's cache hits. */
function conversation(
  evidence: Pick<Inputs, "material" | "pack">,
  asks: (Ask & { made: LookUp[] })[],
  goesOn: boolean,
  { first, again }: (typeof WORDS)["apart"],
): Part[] {
  const exchanges = asks.flatMap(({ call, made }, at) => [
    said(
      "assistant",
      JSON.stringify(acceptedValue(call.reply?.text ?? "", call.reply?.accepted ?? [0, 0])),
      call.id,
    ),
    ...(made.length > 0
      ? [said("user", fence("Your look-ups", made.map(resultInWords).join("\n")), call.id)]
      : []),
    ...passageParts(
      evidence,
      made.flatMap(({ found }) => found),
    ),
    said("user", goesOn || at < asks.length - 1 ? again : ANSWER),
  ]);
  return [said("user", first), ...exchanges];
}

export function retrievalFor(
  state: Searched,
  index: Index,
  step: Step,
  lookUps: LookUpProgress,
): Retrieval {
  const { pack } = state;
  const { material } = formatOf(state.council);
  const picks = step.picks ?? [];
  const seen = new Set([...index.passages, ...picks]);
  const looks = lookUps.asksLeft > 0 || lookUps.asks.length > 0;

  const forCited = new TokenAllowance(looks ? index.room / 2 : index.room);
  const cited = passagesNamed(pack, citedTo(state, basePrompt(step)))
    .filter((one) => !seen.has(one.id) && forCited.tryTake(material.passage(one)))
    .map(({ id }) => id);
  for (const id of cited) seen.add(id);

  const room = new TokenAllowance(looks ? index.room / 2 + forCited.left : 0);
  const asks = lookUps.asks.map((ask, at) => {
    // The first asking leaves a third for the second.
    const share = new TokenAllowance(at < MOST_ASKS - 1 ? (room.left * 2) / 3 : room.left);
    const made =
      ask.made ?? (lookUps.due > 0 ? lookUp({ ...state, material }, ask.asked, seen, share) : []);
    for (const passage of passagesNamed(
      pack,
      made.flatMap(({ found }) => found),
    )) {
      seen.add(passage.id);
      room.tryTake(material.passage(passage));
    }
    return { ...ask, made };
  });

  const look_ups = asks.flatMap(({ made }) => made);
  const goesOn = lookUps.asksLeft > 0;
  const check = (reply: never): ReplyFinding[] =>
    unseenIn(reply, [...seen]).map((id) => ({
      weight: "hard",
      message: `You cite ${id}, which you have not been shown. Cite only passages that are shown above.`,
    }));
  const isApart = !supports(state.council, "optional_look_ups");
  const words = isApart ? WORDS.apart : WORDS.together;
  return {
    asks: goesOn && isApart,
    mayAsk: goesOn && !isApart ? firstAskSchema : null,
    fresh: lookUps.due > 0 ? (asks.at(-1)?.made ?? []) : [],
    look_ups,
    shown: [...picks, ...cited, ...look_ups.flatMap(({ found }) => found)],
    adapt(prompt) {
      const own = [...passageParts({ material, pack }, cited), ...(prompt.own ?? [])];
      const shown = {
        parts: prompt.parts,
        own,
        later: looks ? conversation({ material, pack }, asks, goesOn, words) : undefined,
      };
      if (goesOn && isApart)
        return { ...shown, schema: asks.length === 0 ? firstAskSchema : askSchema, mostWords: 80 };
      return {
        ...prompt,
        ...shown,
        check: (reply) => [...check(reply), ...(prompt.check?.(reply) ?? [])],
      };
    },
  };
}
