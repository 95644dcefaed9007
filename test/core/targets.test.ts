import fc from "fast-check";
import { expect, test } from "vitest";
import { assignTargets } from "../../core/protocols/evidence/targets.ts";

const OPTIONS = ["A", "B", "C"];

test("every seat gets an opponent, and every position an examiner; or all argue for another option", () => {
  const positions = fc.array(fc.constantFrom("A", "A", ...OPTIONS, "other"), {
    minLength: 3,
    maxLength: 7,
  });
  const property = fc.property(positions, fc.string(), (options, seed) => {
    const seats = options.map((option, index) => ({ persona_id: `S${index}`, option }));
    const targets = assignTargets(seats, OPTIONS, seed);
    const positionOf = (id) =>
      seats
        .filter((seat) => seat.persona_id === id)
        .map(({ option }) => (option === "other" ? id : option))[0];
    const held = new Set(seats.map(({ persona_id }) => positionOf(persona_id)));
    const examined = seats.map(({ persona_id }) => {
      const { peer, option } = targets.get(persona_id);
      expect(option ?? positionOf(peer)).not.toBe(positionOf(persona_id));
      return option ?? positionOf(peer);
    });
    expect(new Set(examined)).toEqual(
      held.size > 1 ? held : new Set(OPTIONS.filter((option) => !held.has(option))),
    );
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});
