import type { Listed } from "../types.ts";

/** A stall's message is one of the notices too, so that whatever shows those shows it. */
export function withStall<Head extends Listed>(head: Head, stall: Listed["stall"]): Head {
  const others = head.notices.filter((notice) => notice !== head.stall?.message);
  return { ...head, stall, notices: stall ? [...others, stall.message] : others };
}
