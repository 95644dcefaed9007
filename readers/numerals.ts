// The ways in which a list counts.
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(count: number): string {
  const [letters = "", worth = 0] = ROMAN.find(([, value]) => value <= count) ?? [];
  return worth > 0 ? letters + roman(count - worth) : "";
}

/** `style` is how the first entry is written: 1, 01, a, A, i or I. */
export function numeral(style: string, count: number): string {
  if (!/^[ai]$/i.test(style) || count < 1 || count > 4000)
    return String(count).padStart(style === "01" ? 2 : 1, "0");
  const letter = String.fromCharCode(97 + ((count - 1) % 26));
  const lower = /i/i.test(style) ? roman(count) : letter.repeat(Math.ceil(count / 26));
  return style === style.toLowerCase() ? lower : lower.toUpperCase();
}
