const WORDS =
  `disk queue replica backup index latency cache shard vacuum failover alert patch audit quota
  region network ticket review deploy metric`.split(/\s+/);

/** Paragraphs of dull notes, with `planted` two thirds of the way in. */
export function haystack(bytes, planted) {
  const paragraphs = [];
  for (let size = 0, seed = 1; size < bytes; size += paragraphs.at(-1).length + 2) {
    const words = Array.from(
      { length: 50 },
      () => WORDS[(seed = (seed * 48271) % 2147483647) % WORDS.length],
    );
    paragraphs.push(`Note ${paragraphs.length + 1} on the database: ${words.join(" ")}.`);
  }
  const at = Math.floor((paragraphs.length * 2) / 3);
  return { text: paragraphs.toSpliced(at, 0, planted).join("\n\n"), number: at + 1 };
}
