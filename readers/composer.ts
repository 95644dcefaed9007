// Builds the text of a document that is not text itself, one heading, paragraph or table at a time.
import { byteLength } from "../core/base/text.ts";
import type { Span } from "../core/evidence/pack.ts";
import {
  asHeading,
  LONGEST,
  pieces,
  placeOf,
  requireWithinLimit,
  SHORTEST,
  type Extraction,
} from "./extraction.ts";

/** Where in the original something is, such as page 3. */
export type Place = [unit: string, number: number];

export interface Row {
  cells: string[];
  place: Place;
  /** The cells that span columns. */
  spans?: { column: number; width: number; isLabel: boolean }[];
}

export interface TableBody {
  add: (row: Row) => void;
  end: () => void;
}

interface Open {
  span: Span;
  first: Place;
  length: number;
}

const inCell = (text: string): string => text.replaceAll("|", "\\|");

const lineOf = (cells: string[]): string => `| ${cells.map(inCell).join(" | ")} |`;

export class Composer {
  readonly #written: string[] = [];
  /** Joined now and then, since a string takes far more memory than its letters do. */
  readonly #parts: string[] = [];
  readonly #spans: Span[] = [];
  #bytes = 0;
  #heading: string | null = null;
  /** The last passage, while more may join it. */
  #open: Open | null = null;
  #onlyHeadings = false;

  #write(gap: string, text: string): Pick<Span, "start" | "end"> {
    const before = this.#bytes > 0 ? gap : "";
    const start = this.#bytes + before.length;
    if (this.#parts.push(before, text) > 1000) this.#written.push(this.#parts.splice(0).join(""));
    this.#bytes = start + byteLength(text);
    requireWithinLimit(this.#bytes);
    return { start, end: this.#bytes };
  }

  /** Adds to the open passage while that is shorter than `enough`, and has room. */
  #add(
    gap: string,
    whole: string,
    place: Place,
    enough: number,
    header: Span["header"] = null,
  ): void {
    const text = whole.toWellFormed().normalize("NFC");
    const [unit, number] = place;
    let ended: number | undefined;
    for (const [from, to] of pieces(text, [0, text.length])) {
      const between =
        ended === undefined
          ? gap
          : text.slice(ended, from).replace(/\s+/, (space) => (space.includes("\n") ? "\n" : " "));
      const range = this.#write(between, text.slice(from, to));
      const [open, length] = [this.#open, to - from];
      const fits = open && open.length + length <= LONGEST + (this.#onlyHeadings ? SHORTEST : 0);
      if (open && fits && (this.#onlyHeadings || open.length < enough)) {
        if (open.first[0] !== unit) open.first = place;
        open.length += length + between.length;
        const where = placeOf(unit, open.first[1], number);
        Object.assign(open.span, { end: range.end, place: where, heading: this.#heading });
      } else {
        const span = {
          ...range,
          place: placeOf(unit, number, number),
          heading: this.#heading,
          header,
        };
        this.#spans.push(span);
        this.#open = { span, first: place, length };
      }
      [ended, this.#onlyHeadings] = [to, false];
    }
  }

  /** Nothing more joins the last passage, unless that is a heading alone. */
  #close(): void {
    if (!this.#onlyHeadings) this.#open = null;
  }

  /** No passage runs over from one page to the next. */
  newPage(withoutHeading: boolean): void {
    [this.#open, this.#onlyHeadings] = [null, false];
    if (withoutHeading) this.#heading = null;
  }

  heading(text: string, place: Place): void {
    if (!text.trim()) return;
    this.#close();
    this.#heading = asHeading(text.toWellFormed().normalize("NFC"));
    this.#add("\n\n", text, place, 0);
    this.#onlyHeadings = true;
  }

  paragraph(text: string, place: Place): void {
    this.#add("\n\n", text, place, SHORTEST);
  }

  /** An entry of a list, which stays with its neighbours. */
  entry(text: string, place: Place): void {
    this.#add("\n", text, place, LONGEST / 2);
  }

  /** Writes a header, and gives what writes the rows under it. */
  table(head: Row): TableBody {
    const header = lineOf(head.cells).toWellFormed().normalize("NFC");
    this.#close();
    this.#add("\n\n", header, head.place, 0);
    // A header that would crowd out its rows is spread over their cells instead.
    const spread = header.length > LONGEST / 2;
    const carried = spread ? null : { start: this.#bytes - byteLength(header), end: this.#bytes };
    const named = (cell: string, at: number): string[] =>
      cell ? [`${head.cells[at] || at + 1}: ${cell}`] : [];
    return {
      add: ({ cells, place }) =>
        this.#add("\n", lineOf(spread ? cells.flatMap(named) : cells), place, LONGEST, carried),
      end: () => this.#close(),
    };
  }

  /** Another document, whole, with `where` before each of its places. */
  embed({ text, spans }: Extraction, where: string): void {
    this.newPage(true);
    const { start: by } = this.#write("\n\n", text);
    const moved = ({ start, end }: Pick<Span, "start" | "end">): Pick<Span, "start" | "end"> => ({
      start: start + by,
      end: end + by,
    });
    for (const span of spans) {
      const header = span.header && moved(span.header);
      this.#spans.push({ ...span, ...moved(span), header, place: `${where}, ${span.place}` });
    }
  }

  finish(notes: string[] = []): Extraction {
    return { text: [...this.#written, ...this.#parts].join(""), spans: this.#spans, notes };
  }
}
