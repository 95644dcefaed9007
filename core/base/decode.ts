/** Windows editors save UTF-16 as readily as UTF-8. With `fatal`, bytes that are neither throw. */
export function textOf(bytes: Buffer, { fatal = false }: { fatal?: boolean } = {}): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return new TextDecoder(encoding ?? "utf-8", { fatal }).decode(bytes);
}
