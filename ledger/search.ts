// What a council is found by. Its words and a query's are folded alike, so that they match as people type them.
import { sql, type Expression, type RawBuilder, type SqlBool } from "kysely";
import { hash } from "../core/base/seeded.ts";
import { keywords, stringsIn } from "../core/base/text.ts";
import { groundsIn } from "../core/claims/marks.ts";
import type { Addition } from "../core/record/annex.ts";
import { answersOf } from "../core/record/comments.ts";
import type { Manifest } from "../core/record/council.ts";
import type { Engine } from "./sql/engine.ts";
import type { Database } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";
import { WITHHELD } from "../core/record/gaps.ts";

/** Letters that Unicode does not take apart into a plain one and a mark. */
// prettier-ignore
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };

const QUOTES = /["“”„«»]/;

/** What ends a word or stands around one. Within 1,000, v1.2 and customer's, it is part of the word. */
const PUNCTUATION =
  /[;!?¿¡()[\]{}"“”„«»、。]|[,.:'](?![\p{L}\p{N}])|(?<![\p{L}\p{N}])[,:']|,(?!\d)/gu;

const folded = (text: string): string =>
  forIndex(text)
    .replace(/[‘’ʼ`´]/g, "'")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\p{Cf}]/gu, "")
    .normalize("NFC")
    .replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter)
    .replace(/\p{Pd}/gu, "-")
    .replace(PUNCTUATION, " ")
    .replace(/\s+/g, " ")
    .trim();

/** The fields of a ruling that are its prose. */
// prettier-ignore
const RULED = ["option", "decision", "rationale", "uncertainty", "required_output", "assumptions", "next_actions", "revisit_if", "against_majority", "override"];

/** The question is its first line. */
function wordsOf({ brief, setup, ruling, dissent }: Manifest, annex: Addition[]): string {
  const texts = [
    brief.question,
    brief.options,
    setup.reference,
    RULED.map((field) => ruling?.[field]),
    groundsIn(ruling).map(({ claim }) => claim),
    answersOf(ruling).map(({ answer }) => answer),
    dissent.map(({ option, rationale, recommendation }) => [option, rationale, recommendation]),
    annex.map((entry) => [entry.kind === "outcome" && entry.result, entry.note]),
  ];
  return [
    folded(brief.question),
    ...new Set(
      stringsIn(texts)
        .slice(1)
        .filter((text) => text !== WITHHELD)
        .map(folded),
    ),
  ].join("\n");
}

/** Each run of so many characters. They are hashed, so that both databases take them as they are. */
function runsOf(text: string, length: number): string[] {
  const runs = new Set<string>();
  for (let at = 0; at + length <= text.length; at++) runs.add(text.slice(at, at + length));
  return [...runs].map((run) => (hash(run) % 36 ** 4).toString(36));
}

/** A search finds any part of a word, so the index holds each run of up to three characters. */
const indexOf = (text: string): Set<string> =>
  new Set([1, 2, 3].flatMap((length) => runsOf(text, length)));

const gramsOf = (term: string): string[] => runsOf(term, Math.min(3, term.length));

/** Enough of an id that no word is taken for one by chance. */
const ID = /^[\da-f]{6}[\da-f-]*$/;

/** Each word of a query, and each phrase in quotes. */
function termsOf(query: string): string[] {
  const terms = query
    .split(QUOTES)
    .flatMap((part, at) => (at % 2 === 1 ? folded(part) : folded(part).split(" ")))
    .filter(Boolean);
  return terms.length > 0 || !query.trim() ? terms : [forIndex(query.trim())];
}

/** With more candidates than this, the newest councils soon give a page of matches. */
const MOST_CANDIDATES = 1000;

/** For look-alikes: how many of a question's words are looked up, and the share of words that two must have in common. */
const [MOST_KEYWORDS, LEAST_ALIKE] = [8, 0.4];

export class Search {
  readonly #db: Database;
  readonly #isFts: boolean;
  readonly #workspace: string;
  /** It stands among each council's grams, so that another workspace's words change no result. */
  readonly #mark: string;

  constructor(db: Database, { types }: Engine, workspace: string) {
    this.#workspace = workspace;
    this.#mark = `in${Buffer.from(workspace).toString("hex")}`;
    this.#db = db;
    this.#isFts = types.fullText === "fts5";
  }

  async put(manifest: Manifest, annex: Addition[]): Promise<void> {
    const text = wordsOf(manifest, annex);
    const words = { text, grams: [this.#mark, ...indexOf(text)].join(" ") };
    await this.#db
      .insertInto("words")
      .values({ council_id: manifest.council_id, ...words })
      .onConflict((conflict) => conflict.column("council_id").doUpdateSet(words))
      .execute();
  }

  /** The councils that have all of these, and so may have the words that they are from. */
  #candidates(wanted: string[], limit: number): RawBuilder<{ council_id: string }> {
    const grams = [...wanted, this.#mark];
    return this.#isFts
      ? sql`select council_id from words where n in (select rowid from words_index where words_index match ${grams.join(" ")} order by rowid desc limit ${limit})`
      : sql`select council_id from words where grams @@ ${grams.join(" & ")}::tsquery limit ${limit}`;
  }

  /** The conditions on a row of `councils` for a query. */
  async matching(query: string): Promise<Expression<SqlBool>[]> {
    const terms = termsOf(query);
    const conditions = terms.map((term) => {
      const pattern = `%${term.replace(/[!%_]/g, "!$&")}%`;
      const inText = sql<boolean>`(select text like ${pattern} escape '!' from words where council_id = councils.id)`;
      return ID.test(term) ? sql<boolean>`(${inText} or id like ${`${term}%`})` : inText;
    });
    const grams = [...new Set(terms.flatMap(gramsOf))];
    if (grams.length === 0) return conditions;
    const { rows } = await this.#candidates(grams, MOST_CANDIDATES + 1).execute(this.#db);
    if (rows.length > MOST_CANDIDATES) return conditions;
    const ids = rows.map(({ council_id }) => council_id);
    for (const prefix of terms.filter((term) => ID.test(term))) {
      const begun = this.#db
        .selectFrom("councils")
        .select("id")
        .where("id", ">=", prefix)
        .where("id", "<", `${prefix}~`);
      ids.push(...(await begun.execute()).map(({ id }) => id));
    }
    return [sql<boolean>`id in (${sql.join(["", ...ids])})`, ...conditions];
  }

  /** The ids of complete councils whose questions have most of this one's words, the likest first. */
  async lookAlikes(question: string, most: number): Promise<string[]> {
    const own = keywords(folded(question));
    const votes = new Map<string, number>();
    for (const word of [...own].toSorted((a, b) => b.length - a.length).slice(0, MOST_KEYWORDS)) {
      const grams = gramsOf(word.slice(0, 20));
      const rows =
        grams.length > 0 ? (await this.#candidates(grams, 200).execute(this.#db)).rows : [];
      // A word that few have says more.
      for (const { council_id } of rows)
        votes.set(council_id, (votes.get(council_id) ?? 0) + 1 / Math.log2(rows.length + 1));
    }
    const likeliest = [...votes]
      .toSorted((a, b) => b[1] - a[1])
      .slice(0, 100)
      .map(([id]) => id);
    const rows = await this.#db
      .selectFrom("words")
      .innerJoin("councils", "councils.id", "council_id")
      .select(["id", "text"])
      .where("workspace", "=", this.#workspace)
      .where("status", "=", "complete")
      .where("id", "in", ["", ...likeliest])
      .orderBy("created_at", "desc")
      .execute();
    return rows
      .map(({ id, text }) => {
        const theirs = keywords(text.split("\n", 1)[0] ?? "");
        return {
          id,
          share:
            [...own].filter((word) => theirs.has(word)).length / new Set([...own, ...theirs]).size,
        };
      })
      .filter(({ share }) => share >= LEAST_ALIKE)
      .toSorted((a, b) => b.share - a.share)
      .slice(0, most)
      .map(({ id }) => id);
  }
}
