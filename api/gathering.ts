import { setTimeout as sleep } from "node:timers/promises";

/**
 * Those who ask under one key within `windowMs` share one run of the work. It begins after the last of them
 * has asked, so nobody is given what was read before they did.
 */
export function gathering<T>(
  windowMs: number,
): (key: unknown[], work: () => Promise<T>) => Promise<T> {
  const forming = new Map<string, Promise<T>>();
  return (parts, work) => {
    const key = JSON.stringify(parts);
    const shared =
      forming.get(key) ??
      sleep(windowMs).then(() => {
        forming.delete(key);
        return work();
      });
    forming.set(key, shared);
    return shared;
  };
}
