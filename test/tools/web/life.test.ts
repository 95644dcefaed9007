// Comments, templates, and what follows a ruling.
import { expect, test } from "vitest";
import {
  badge,
  button,
  download,
  file,
  heading,
  link,
  look,
  useBrowser,
} from "../../support/browser.ts";
import { gate } from "../../support/model-server.ts";
import { ruling } from "../../support/scripts.ts";
import { useService } from "../../support/service.ts";
import { expectSoon } from "../../support/soon.ts";

const open = await useBrowser();
const { url, convene, handle, models } = await useService();

const unfold = (page, name) => page.locator("summary").getByText(name, { exact: true }).click();

async function comment(page, text) {
  await unfold(page, "Add a comment");
  await page.getByLabel("Your comment").fill(text);
  await button(page, "Comment").click();
}

test("a comment on a proposal is marked unanswered, and ruling again answers it", async () => {
  const council = await convene({ require_approval: ["ruling"] });
  await council.rest();
  const page = await open(`${url}/councils/${council.id}`);
  await comment(page, "<b>The contract</b> ends in March.");
  await page.getByText("Unanswered. It came after").waitFor();
  await page.getByText("<b>The contract</b> ends in March.").first().waitFor();
  await look(page, "comment-late");
  await button(page, "Rule again").click();
  await heading(page, "The ruling's answer").waitFor();
  await button(page, "Approve").click();
  await badge(page, "Complete");
  expect(council.of("synthesis")).toHaveLength(2);
});

test("a comment that comes while the ruling is written can be left unanswered", async () => {
  const held = gate();
  const council = await convene({}, (call) => call.kind === "synthesis" && held.opened);
  await expectSoon(() => council.of("synthesis").length).toBe(1);
  const page = await open(`${url}/councils/${council.id}`);
  await comment(page, "Wait.");
  await heading(page, "Comments").waitFor();
  held.open();
  await unfold(page, "Or leave it unanswered");
  await button(page, "Let the ruling stand").click();
  await badge(page, "Complete");
  expect((await council.get()).comments).toMatchObject([{ text: "Wait.", answer: null }]);
});

test("the form starts from a template, keeps what was typed, and shows what was decided before", async () => {
  await (await convene({ question: "Which supplier should host our payroll?" })).rest();
  const page = await open(`${url}/new`);
  await page
    .getByLabel("Question", { exact: true })
    .fill(`Which supplier should host payroll? ${models.expect().tag}`);
  await unfold(page, "Criteria, constraints and authority");
  await page.getByLabel("Constraints").fill("By March");
  await page.getByLabel("Review on").fill("2100-01-01");
  for (const name of ["release-gate", "vendor-choice"])
    await page.getByLabel("Start from").selectOption(name);
  expect(await page.getByLabel("The ruling, before it stands").isDisabled()).toBe(true);
  await page.getByRole("link", { name: /host our payroll/ }).waitFor();
  await look(page, "form-template");
  await button(page, "Convene the council").click();
  await badge(page, "Needs approval");
  expect(await handle(page.url().split("/").at(-1)).get()).toMatchObject({
    template: { name: "vendor-choice" },
    brief: { constraints: [expect.stringContaining("supplier's claim"), "By March"] },
    personas: [{}, { expertise: "Finance analyst" }, {}, {}],
    require_approval: ["ruling"],
    review_at: "2100-01-01",
  });
});

test("a decision that is due is listed, judged, reopened and superseded, and goes in the track record", async () => {
  const council = await convene({ review_at: "2020-01-01" }, (call, reply) =>
    ruling({
      option: call.text.includes("six hours") ? "Stay" : "Move now",
      revisit_if: ["It goes down"],
    })(call, reply),
  );
  await council.rest();
  const page = await open(url);
  await page.getByText("Revisit if: It goes down").waitFor();
  await look(page, "list-due");
  await link(page, council.question).click();
  await badge(page, "Review due");
  await unfold(page, "Record how it turned out");
  await page.getByLabel("The ruling was").selectOption("wrong");
  await page.getByLabel("What would have been right").selectOption("Stay");
  await page.getByLabel("What happened").fill("It fell over.");
  await look(page, "review-due");
  await button(page, "Record the outcome").click();
  await page.getByText("It turned out wrong, and Stay would have been right").waitFor();
  await badge(page, "Complete");

  await unfold(page, "Reopen it");
  await page
    .locator("input[type=file]")
    .setInputFiles(file("incident.txt", "It was down for six hours."));
  await button(page, "Reopen").click();
  await page.getByText('The choice changed from "Move now" to "Stay"').waitFor();
  await page.getByText("Supersedes").getByRole("link").click();
  await badge(page, "Superseded");
  await look(page, "superseded");

  await link(page, "Council").click();
  await link(page, "How decisions turned out").click();
  await page.getByText("With 1 outcome, there are too few").waitFor();
  await page.getByRole("img", { name: /right 0%, of 1 decision/ }).waitFor();
  await look(page, "track-record");
  expect(await download(page, "Download as cases")).toMatch(/cases\.jsonl$/);
});
