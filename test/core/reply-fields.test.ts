import { expect, test } from "vitest";
import { z } from "zod";
import { boundedSchema, schemaInWords, wireSchema } from "../../core/engine/turn/wire.ts";
import { groundsField } from "../../core/protocols/shared/grounds.ts";
import { optionsField } from "../../core/protocols/shared/options.ts";
import { proseList } from "../../core/protocols/shared/reply-fields.ts";

const grounds = (most, least) => groundsField({ items: [] }, most, "Facts.", least);
const ground = { claim: "It is so.", citation: "brief" };

test.each([
  ["Steps. (From 1 to 3 entries, never none.)", proseList(1, 3, "Steps."), "Go.", [1, 6]],
  ["Risks. (Exactly 3.)", proseList(3, 3, "Risks."), "Fire.", [3, 3]],
  ["Facts. (From 1 to 2 entries, never none.)", grounds(2, 1), ground, [1, 4]],
  ["Facts. (Exactly 3.)", grounds(3, 3), ground, [3, 3]],
  ["The courses of action. (From 2 to 5.)", optionsField, "Wait.", [2, 5]],
])("the lengths that are accepted for: %s", (told, list, entry, [least, most]) => {
  const accepted = [...Array(12).keys()].filter(
    (length) => list.safeParse(Array(length).fill(entry)).success,
  );
  expect([accepted[0], accepted.at(-1)]).toEqual([least, most]);
  expect(schemaInWords(z.object({ list }))).toContain(`): ${told}`);
  expect(wireSchema(list).description).toBe(told.slice(told.indexOf("(")));
  expect(boundedSchema(list)).toMatchObject({ minItems: least });
  expect(wireSchema(list)).not.toHaveProperty("minItems");
});
