// The rate is found at each kind of limiter, on a clock of the test's own, with a queue that is never empty.
import { expect, test } from "vitest";
import { hash } from "../../core/base/seeded.ts";
import { afterRefusal, afterSending, statedGap, unpaced } from "../../core/engine/pace.ts";

/** Each gives null to take a request, or the wait that it asks for. */
function windowOf(most, ms, told = (left) => Math.ceil(left / 1000) * 1000) {
  let [window, used] = [0, 0];
  return (now) => {
    if (Math.floor(now / ms) > window) [window, used] = [Math.floor(now / ms), 0];
    return ++used <= most ? null : told(ms - (now % ms));
  };
}

function bucketOf(most, ms) {
  let [left, at] = [most, 0];
  return (now) => {
    [left, at] = [Math.min(most, left + ((now - at) * most) / ms), now];
    return left >= 1 ? (left--, null) : Math.ceil(((1 - left) * ms) / most);
  };
}

function serve(limiter, wanted) {
  let [pace, now, taken, refused] = [unpaced("a"), 1, 0, 0];
  while (taken < wanted) {
    now = Math.max(now + 1, pace.next_at, pace.held_until);
    pace = afterSending(pace, 0, now);
    const wait = limiter(now);
    if (wait === null) taken++;
    else {
      refused++;
      pace = afterRefusal(
        pace,
        { started_at: now, ended_at: now, retry_after_ms: wait || null },
        500,
      );
    }
  }
  return { refusedShare: refused / (refused + taken), perMinute: (60_000 * taken) / now };
}

test.each([
  ["5 a second", windowOf(5, 1000, () => 1000), 300],
  ["50 a second", windowOf(50, 1000), 3000],
  ["60 a minute", windowOf(60, 60_000), 60],
  ["60 a minute, with no Retry-After", windowOf(60, 60_000, () => 0), 60],
  ["3 a minute", windowOf(3, 60_000), 3],
  ["a bucket of 500 a minute", bucketOf(500, 60_000), 500],
  ["a bucket of 10 a minute", bucketOf(10, 60_000), 10],
])("at %s, few are refused and most of the rate is used", (_, limiter, limit) => {
  const { refusedShare, perMinute } = serve(limiter, 3000);
  expect(refusedShare).toBeLessThanOrEqual(0.25);
  expect(perMinute).toBeGreaterThan(limit * 0.6);
});

test("refusals that come at random do not slow it without end", () => {
  let count = 0;
  expect(
    serve(() => (hash(`r${count++}`) % 10 === 0 ? 1000 : null), 3000).perMinute,
  ).toBeGreaterThan(45);
});

test("a limit that is lifted is soon forgotten", () => {
  const limiter = windowOf(5, 1000);
  expect(serve((now) => (now < 10_000 ? limiter(now) : null), 3000).perMinute).toBeGreaterThan(
    6000,
  );
});

test("stated tokens a minute hold in every minute", () => {
  const gap = statedGap({ tokens_per_minute: 100_000 }, 15_000);
  expect((Math.floor(60_000 / gap) + 1) * 15_000).toBe(90_000);
  expect(statedGap({}, 15_000)).toBe(0);
});
