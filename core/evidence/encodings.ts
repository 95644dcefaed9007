// The names of text encodings.

/** Windows's numbers for those that the Encoding Standard knows by other names. */
const CODE_PAGES: Record<string, string> = {
  932: "shift_jis",
  936: "gbk",
  949: "euc-kr",
  950: "big5",
  874: "windows-874",
  20866: "koi8-r",
  28592: "iso-8859-2",
  50220: "iso-2022-jp",
  65001: "utf-8",
};

/** The standard name for a label such as latin2, CP932 or UTF16. Undefined if there is no such encoding. */
export function encodingNamed(label: string): string | undefined {
  const [, page = ""] = /^(?:cp|windows)-?(\d+)$/i.exec(label.trim()) ?? [];
  try {
    return new TextDecoder(CODE_PAGES[page] ?? label.replace(/^utf_?16-?/i, "utf-16")).encoding;
  } catch {
    return undefined;
  }
}
