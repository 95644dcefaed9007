// What a council is found by. Its words and a query's are folded alike, so that they match as people type them.
import { sql, type Expression, type SqlBool } from "kysely";
import type { Manifest } from "../core/record/council.ts";
import type { Tables } from "./sql/tables.ts";
import { forIndex } from "./sql/text.ts";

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

/** The columns of a council's row that only its manifest can fill. */
export const foundBy = ({
  brief,
  setup,
  follows,
  revision,
}: Manifest): Pick<Tables["councils"], "search" | "follows" | "indexed"> => ({
  search: [brief.question, ...brief.options, setup.reference ?? ""].map(folded).join("\n"),
  follows,
  indexed: revision,
});

/** Enough of an id that no word is taken for one by chance. */
const ID = /^[\da-f]{6}[\da-f-]*$/;

/** A condition for each word of a query, and for each phrase in quotes. */
export const matching = (query: string): Expression<SqlBool>[] =>
  query
    .split(QUOTES)
    .flatMap((part, at) => (at % 2 === 1 ? folded(part) : folded(part).split(" ")))
    .filter(Boolean)
    .concat(query.trim() && !folded(query) ? [query.trim()] : [])
    .map((term) => {
      const inText = sql<boolean>`search like ${`%${term.replace(/[!%_]/g, "!$&")}%`} escape '!'`;
      return ID.test(term) ? sql<boolean>`(${inText} or id like ${`${term}%`})` : inText;
    });
