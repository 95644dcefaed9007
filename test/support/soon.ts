import { expect, vi } from "vitest";

/**
 * `await expectSoon(read).toBe(1)` reads until the matcher passes. Vitest's own `expect.poll` needs a current test,
 * and has none from the moment that any concurrent test ends. The timeout only bounds a hang.
 */
export function expectSoon(read, { timeout = 60_000, interval = 20 } = {}) {
  const until = (matcher, args) =>
    // oxlint-disable-next-line vitest/valid-expect -- the matcher is called by its name
    vi.waitFor(async () => expect(await read())[matcher](...args), { timeout, interval });
  return new Proxy(
    {},
    {
      get:
        (_, matcher) =>
        (...args) =>
          until(matcher, args),
    },
  );
}
