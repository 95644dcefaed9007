const WIDTH = 24;

export const megabytes = (bytes: number): string =>
  `${Math.round(bytes / 1e6).toLocaleString("en-US")} MB`;

/** Draws on standard error: in place in a terminal, and a line for each tenth elsewhere. */
export function progressBar(label: string): (share: number) => void {
  let shown = -1;
  return (share) => {
    const percent = Math.floor(Math.min(share, 1) * 100);
    const step = process.stderr.isTTY ? percent : Math.floor(percent / 10);
    if (step <= shown) return;
    shown = step;
    const bar = "#".repeat(Math.floor((percent * WIDTH) / 100)).padEnd(WIDTH, "-");
    const end = process.stderr.isTTY && percent < 100 ? "\r" : "\n";
    process.stderr.write(`${label} [${bar}] ${percent}%${end}`);
  };
}
