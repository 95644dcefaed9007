// What an auditor and a lawyer do in the browser.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button, download, heading, look, useBrowser } from "../../support/browser.ts";
import { repeatingMemo, tellsOfMemo, WITH_MEMO } from "../../support/memo.ts";
import { useService } from "../../support/service.ts";
import { readVectors, trustOf, vectorFile } from "../../support/vectors.ts";

const open = await useBrowser();
const { url, convene } = await useService();

const VERDICTS = { sound: "Sound", intact: "Intact, but not fully checked", faulty: "Faulty" };

async function verdictOn(page, file) {
  await page.getByLabel("Choose a bundle").setInputFiles(file);
  return page.locator(".verified, [role=alert]").textContent();
}

test("the browser agrees with the vectors, and asks the service for nothing but its own code", async () => {
  const page = await open(`${url}/verify`);
  const asked = [];
  page.on("request", (request) => asked.push(`${request.method()} ${request.url()}`));
  await page.getByText("Witnesses and timestamps").click();
  for (const vector of readVectors().filter(
    ({ head, findings }) => !head || findings.length === 0,
  )) {
    const { file, keys, witnesses = [], verdict, findings } = vector;
    await page.getByLabel("Signing keys").fill(`${keys.join(" ")} `);
    await page.getByLabel("root, in PEM").fill(trustOf(vector).roots.join(""));
    await page.getByLabel("Witnesses' keys").fill(witnesses.join());
    const said = await verdictOn(page, vectorFile(file));
    const card = await page.locator(".card").textContent();
    expect(said, card).toBe(VERDICTS[verdict]);
    for (const finding of findings) expect(card).toContain(finding);
  }
  expect(asked.filter((one) => !one.startsWith(`GET ${url}/assets/`))).toEqual([]);
}, 300_000);

test("an item is withheld from a bundle, which is read with its gaps, and then erased", async () => {
  const council = await convene({ evidence: WITH_MEMO }, repeatingMemo);
  await council.rest();
  const page = await open(`${url}/councils/${council.id}/record`);
  await page.getByText("Withhold or erase an item").click();
  await page.getByLabel("Items").fill("e2");
  await page.getByLabel("Why, for the record").fill("<b>Privilege</b>");
  await button(page, "Show what would go").click();
  const bundle = await download(page, "Download a bundle without it");
  expect(tellsOfMemo(readFileSync(bundle))).toBeNull();
  await page.getByLabel("Erase it from the store").check();
  await look(page, "withholding");
  await button(page, "Erase for good").click();
  await page.getByText(/E2: erased by/).waitFor();
  for (const tab of ["", "/evidence", "/report"]) {
    await page.goto(`${url}/councils/${council.id}${tab}`);
    await page.getByText("[withheld]").first().waitFor();
    expect(tellsOfMemo(await page.content())).toBeNull();
    expect(await page.content()).not.toMatch(/Has not answered|0 of 3/);
    if (!tab) await look(page, "erased");
  }

  await page.goto(`${url}/verify`);
  expect(await verdictOn(page, bundle)).toBe(VERDICTS.intact);
  await page.getByText(/E2: withheld by .*<b>Privilege<\/b>/).waitFor();
  await heading(page, council.question).waitFor();
  await look(page, "verify");
});
