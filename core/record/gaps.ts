// The blocks of a council that are withheld or erased, and a count of how often what stands in for one was looked at.
export const WITHHELD = "[withheld]";

export const HAS_GAPS = `Parts of this record are withheld or erased. Each is marked ${WITHHELD}.`;

export class Gaps {
  readonly #blocks: Set<string>;
  readonly #standIns = new WeakSet<object>();
  /** A check during which this rises has seen no real record, and counts for nothing. */
  looks = 0;

  constructor(statements: { blocks: string[] }[]) {
    this.#blocks = new Set(statements.flatMap(({ blocks }) => blocks));
  }

  /** Undefined if they leave nothing out. */
  static of(statements: { blocks: string[] }[]): Gaps | undefined {
    return statements.length > 0 ? new Gaps(statements) : undefined;
  }

  has(cid: string): boolean {
    return this.#blocks.has(cid);
  }

  /** The fields that are `known` are true, so a look at one of those does not count. */
  standIn<T extends object>(value: T, ...known: (keyof T)[]): T {
    const free = new Set<PropertyKey>([...known, "then"]);
    const noting =
      <Result>(reflect: (target: T, key: string | symbol) => Result) =>
      (target: T, key: string | symbol = ""): Result => {
        if (!free.has(key)) this.looks++;
        return reflect(target, key);
      };
    const standIn = new Proxy(value, {
      get: noting(Reflect.get),
      has: noting(Reflect.has),
      ownKeys: noting(Reflect.ownKeys),
    });
    this.#standIns.add(standIn);
    return standIn;
  }

  standsIn(value: object | null): boolean {
    return value !== null && this.#standIns.has(value);
  }
}
