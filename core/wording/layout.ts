/** Whether a passage's lines mean something, as in code, a list or a table. Prose that was only wrapped has long ones. */
export function isLaidOut(text: string): boolean {
  const lines = text.split(/\r\n?|\n/).filter((one) => one.trim() !== "");
  const isShaped = (one: string): boolean =>
    /^\s|^([-*+•>|]|\d+[.)]) |^(```|~~~)|\t|\S {3,}\S| \| |[{};]$|\S,\S.*,\S/.test(
      one.replace(/(?<=\d),(?=\d{3}\b)/g, ""),
    );
  return lines.length > 1 && lines.some(isShaped);
}
