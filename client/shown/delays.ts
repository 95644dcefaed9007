import type { Listed } from "../types.ts";

/** What holds a council up, where no revision says so. */
export type Delays = Pick<Listed, "stall" | "waiting">;

const messagesOf = ({ stall, waiting }: Delays): string[] =>
  [stall, waiting].flatMap((one) => one?.message ?? []);

/** Their messages are among the notices too, so that whatever shows those shows them. */
export function withDelays<Head extends Listed>(head: Head, delays: Delays): Head {
  const next = { ...head, ...delays };
  const others = head.notices.filter((notice) => !messagesOf(head).includes(notice));
  return { ...next, notices: [...others, ...messagesOf(next)] };
}
