// What code can tell of a claim: whether its figures, dates and quoted phrases are in its passage.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { missingFrom } from "../../core/claims/missing.ts";
import { sourceOf } from "../../core/claims/source.ts";
import { hasPublicData, publicFile } from "../support/files.ts";

const missing = (claim, passage, context) => missingFrom(claim, sourceOf(passage), { context });

const FORMS = [
  "1,900",
  "1900",
  "1.9k",
  "1.900",
  "1 900",
  "1\u202f900",
  "1'900",
  "1,9k",
  "1.9 thousand",
  "١٩٠٠",
  "١٬٩٠٠",
  "१,९००",
  "１９００",
  "nineteen hundred",
  "one thousand nine hundred",
];

test.each(FORMS)("%s is every other form of itself, and no other figure", (form) => {
  for (const other of FORMS)
    expect(missing(`It held ${form} jobs.`, `We saw ${other} jobs.`), other).toEqual([]);
  expect(missing(`It held ${form} jobs.`, "We saw 2,300 jobs.")).toHaveLength(1);
});

test.each([
  ["It takes 3.5 days.", "Es dauert 3,5 Tage."],
  ["It costs 1,234.56.", "Es kostet 1.234,56 €."],
  ["It costs $2.5 million.", "The price is 2,500,000 dollars."],
  ["It has 190,000 users.", "It has 1,90,000 users, or 1.9 lakh."],
  ["It held 19,000 jobs.", "它处理了1.9万个任务。"],
  ["It held 1,900 jobs.", "它处理了一千九百个任务。"],
  ["There are 12 teams.", "Es gibt zwölf Teams."],
  ["There are twenty-one teams.", "21 teams took part."],
  ["It was their 7th win.", "It was their seventh win."],
  ["It stalled 2 times.", "It stalled twice."],
  ["Traffic will grow by 20%.", "Traffic will grow by a fifth."],
  ["The wall is 5 metres high.", "The wall is 5m high."],
  ["The price is $40.", "The price is $40¹."],
  ["Row two has 212.", "id,count\n14,212,7"],
  ["It needs Python 3.11.", "It was run on Python 3.11.7."],
  ["It ran in the 2016–17 season.", "It ran from 2016 to 2017."],
  ["It began in the 1990s.", "It began in 1994."],
  ["About 6,000 jobs were held.", "It held 5,980 jobs."],
  ["It held 1.9k jobs.", "It held 1,912 jobs."],
  ["One of the stalls was the first of its kind.", "There were stalls."],
  ["Three formats are read.", "It reads PDF, Word and Excel."],
  ["It is kept in S3.", "It is kept in object storage."],
  ["Staging had 120 errors.", "staging,45,120"],
  ["It cost 499 euros.", "2026-03-04,499,EUR"],
  ["It cost $5 million.", "It cost $5 M."],
  ["It cost $5 million.", "It cost $5MM."],
  ["It has 500,000 users.", "It has half a million users."],
  ["It stalled at 3 pm.", "It stalled at 15:00."],
  ["Half of the jobs failed.", "Of the jobs, 48% failed."],
  [
    "A third option runs 24/7, on third-party code, with a four-eyes review.",
    "Another option always runs.",
  ],
  // Dates.
  ["It opened on March 3, 2021.", "It opened on 2021-03-03."],
  ["It opened on 2021-03-04.", "It opened on 4th March 2021."],
  ["It opened on 4 March 2021.", "Opened: 3/4/2021"],
  ["It opened on 4 March 2021.", "Eröffnet am 4. März 2021."],
  ["It opened on 4 March 2021.", "2021年3月4日に開業した。"],
  ["They won in 2019.", "Fri 15 Feb 19\nThey won."],
  ["It stalled in November.", "It stalled on Nov. 12."],
  ["May the best team win, and march on.", "The best team should win."],
  // Quotations.
  ["It calls the format “easy to  Parse”.", "The format is easy\nto parse, they say."],
  ['It says "the queue … ran out of memory".', "The queue stalled, and ran out of memory."],
  ["The team's view isn't that the users' queue is slow.", "The queue is fast."],
  // Worked out.
  ["198 of the queries were accepted.", "The service refused 14 of our 212 queries."],
  ["It refused 6.6% of the queries.", "The service refused 14 of our 212 queries."],
  [
    "The stalls took 135 minutes in all.",
    "It stalled twice in November, for 40 and 95 minutes, at 1,100 jobs a second.",
  ],
  ["It has 290 reads to spare.", "It served 900 reads, and the busiest hour needed 610."],
  [
    "At 6,000 against 1,900, it is about three times as fast.",
    "One held 1,900 jobs. The other held 6,000.",
  ],
  ["It took 1900 ms.", "It took 1.9 seconds."],
  ["It took 1.9 s.", "It took 1900ms."],
  ["It needs 1.5 GB.", "It needs 1536 MB."],
  ["It costs $1,200 a year.", "It costs $100 a month."],
  ["It ran for 120 minutes.", "It ran for two hours."],
  ["It ran for 14 years.", "It opened in 2004, and closed in 2018."],
])("no fault in %j, by %j", (claim, passage) => expect(missing(claim, passage)).toEqual([]));

test.each([
  [
    "Tools parsed 97% of 4,200 test scripts identically.",
    "Tools may parse the block in their own ways.",
    ["97%", "4,200"],
  ],
  ["It held 19,000 jobs.", "It held 1,900 jobs.", ["19,000"]],
  ["It held 1,900,000 jobs.", "It held 1,900 jobs.", ["1,900,000"]],
  ["Each node needs 8GB.", "Each node needs 2GB.", ["8"]],
  ["100% of the jobs passed.", "Of all jobs, 62% passed.", ["100%"]],
  ["Only 1% of jobs failed.", "In a test, 40% of jobs failed.", ["1%"]],
  ["It costs $50k.", "It costs $50.", ["50k"]],
  ["Two thirds of the jobs failed.", "5% of the jobs failed.", ["Two thirds"]],
  ["It needs 2.4.1.", "It needs 2.4.7, which is a patch.", ["2.4.1"]],
  ["It held 190 jobs.", "It held 1,900 jobs.", ["190"]],
  ["It costs $2.5 billion.", "It costs $2.5 million.", ["2.5 billion"]],
  ["It has 70% of the customers.", "It has 71% of the customers.", ["70%"]],
  ["It refused 15 queries.", "It refused 14 of our 212 queries.", ["15"]],
  ["It needs seven engineers.", "It needs two engineers, for ten weeks.", ["seven"]],
  ["It held ٤٢٠٠ jobs.", "It held 1,900 jobs.", ["4200"]],
  ["It opened in 2019.", "It opened in 2018, with 1 shop.", ["2019"]],
  ["It opened on 3 March 2021.", "It opened on 5 March 2021, with 3 shops.", ["3 March 2021"]],
  ["It opened in April 2021.", "It opened in March 2021.", ["April 2021"]],
  [
    "It opened on 2020-03-05.",
    "It was planned in 2020, and opened on 5 March 2021.",
    ["2020-03-05"],
  ],
  [
    'It calls the format "trivial to parse".',
    "The format is easy to parse.",
    ['"trivial to parse"'],
  ],
  ["It calls the format 'a dead end'.", "The format is easy to parse.", ['"a dead end"']],
])("%j is not borne out by %j", (claim, passage, expected) =>
  expect(missing(claim, passage)).toEqual(expected),
);

test("a name from the brief is no figure, though its number alone is", () => {
  const [passage, brief] = ["This proposal uses TOML.", "Should we adopt PEP 722 or PEP 723?"];
  expect(missing("Unlike PEP 722, it uses TOML.", passage, brief)).toEqual([]);
  expect(missing("It is used by 722 tools.", passage, brief)).toEqual(["722"]);
});

test("no run of a passage's own words is ever accused", () => {
  const word = fc.oneof(
    fc.constantFrom(
      ...FORMS,
      "March",
      "May",
      "3rd",
      "of",
      "and",
      "million",
      "%",
      "$",
      '"',
      "to",
      "twenty",
      "second",
      "jobs",
      "v2",
      "3.11.7",
      "2021-03-04",
      "4/5/21",
      "10:30",
      "½",
    ),
    fc.nat(3000).map(String),
  );
  fc.assert(
    fc.property(
      fc.array(fc.array(word, { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 3 }),
      fc.nat(),
      (sentences, at) => {
        const written = sentences.map((words) => `We saw ${words.join(" ")} there.`);
        expect(missing(written[at % written.length], written.join(" "))).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

describe.runIf(hasPublicData)("on WiCE's supported claims", () => {
  const rows = hasPublicData
    ? JSON.parse(publicFile("claims/wice-dev.json")).filter(({ label }) => label === "supported")
    : [];
  const FIGURE = /(?<![\p{L}\d])\d+(?:[.,]\d+)*/gu;
  const has = (passage, figure) =>
    (passage.match(FIGURE) ?? []).some(
      (one) => Number(one.replaceAll(",", "")) === Number(figure.replaceAll(",", "")),
    );

  test("at most a tenth are accused, and none for a figure that its passage has", () => {
    const accused = rows
      .map(({ claim, passage }) => ({ passage, found: missing(claim, passage) }))
      .filter(({ found }) => found.length > 0);
    expect(accused.length / rows.length).toBeLessThanOrEqual(0.1);
    for (const { passage, found } of accused)
      expect(found.filter((text) => /^[\d.,]+$/.test(text) && has(passage, text))).toEqual([]);
  });

  test("95% of the figures that are changed to one that the passage lacks are caught", () => {
    const CHANGES = [
      (figure) => figure.replace(/\d$/, (digit) => (Number(digit) + 1) % 10),
      (figure) => figure.replace(/\d$/, (digit) => (Number(digit) + 3) % 10),
      (figure) => figure.replace(/^\d/, (digit) => (Number(digit) % 9) + 1),
      (figure) => String(Number(figure.replaceAll(",", "")) + 7),
      (figure) => String(Number(figure.replaceAll(",", "")) * 2),
    ];
    const caught = rows.flatMap(({ claim, passage }) =>
      [...claim.matchAll(FIGURE)].flatMap(({ 0: figure, index }) =>
        CHANGES.map((change) => change(figure))
          .filter((changed) => !has(passage, changed))
          .map((changed) => {
            const found = missing(
              claim.slice(0, index) + changed + claim.slice(index + figure.length),
              passage,
            );
            return found.some((text) => text.includes(changed));
          }),
      ),
    );
    expect(caught.length).toBeGreaterThan(300);
    expect(caught.filter(Boolean).length / caught.length).toBeGreaterThanOrEqual(0.95);
  });
});
