import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./support/test";
import { badge, button, CHINESE, Workbench } from "./support/workbench";

test("the switch changes the language at once, and is remembered", async ({ app }) => {
  await app.field("Background").fill("Kept");
  await app.click("中文");
  const chinese = new Workbench(app.page, "zh");
  await expect(app.page.locator("html")).toHaveAttribute("lang", "zh-Hans");
  await expect(chinese.field("Background")).toHaveValue("Kept");
  await expect(chinese.editor).toBeVisible();
  await app.page.reload();
  await chinese.openTab("Knowledge");
  await chinese.expectOwnLanguage(chinese.panel.getByRole("listitem").first());
  await app.click("English");
  await app.expectOwnLanguage(app.panel.getByRole("listitem").first());
});

test.describe("zh-TW", () => {
  test.use({ locale: "zh-TW" });

  test("no English is left on the main screens", async ({ app }) => {
    const expectNoEnglish = async () => {
      const text = await app.page.evaluate(() => {
        const page = document.body.cloneNode(true) as HTMLElement;
        const theirs =
          "noscript, code, .sql, .cm-editor, .grid, .columns, .schema summary, .call, figcaption";
        for (const element of page.querySelectorAll(theirs)) element.remove();
        const names = [...page.querySelectorAll("*")].flatMap((element) =>
          ["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name)),
        );
        return [page.textContent, ...names].join("\n");
      });
      expect(text.match(/\b[A-Za-z][a-z]+ [a-z]{2,}\b.*/g)).toBeNull();
    };
    await app.choose("Your own");
    await expectNoEnglish();
    await app.startShopExample();
    await expect(badge(app.reply)).toHaveText(app.t("Problems found"));
    await app.openTab("SQL test");
    await app.click("Trace the query");
    await expect(app.panel.getByRole("list", { name: app.t("Steps") })).toBeVisible();
    await button(app.reply, app.t("Apply")).first().click();
    await app.openTab("Test data");
    await app.click("Generate test data");
    await expect(button(app.panel, app.t("Download the tests"))).toBeVisible();
    await app.openTab("Compare");
    await app.click("Compare the queries");
    await expect(badge(app.panel).last()).toContainText(app.t("The same"));
    for (const tab of ["Data", "Call details", "Files"]) await app.openTab(tab);
    await app.page.getByRole("button", { name: app.t("Model: {name}", { name: "" }) }).click();
    await expectNoEnglish();
  });
});

test("each translation is in use, and keeps its message's blanks", () => {
  const folder = new URL("../../web/src/", import.meta.url);
  const source = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => readFileSync(new URL(name, folder), "utf8"))
    .join();
  const blanks = (text: string) => text.match(/\{\w+\}/g)?.sort() ?? [];
  for (const [english, chinese] of CHINESE) {
    expect(source.includes(`"${english.replace(/^\{n\} (.*)s$/, "$1")}"`), english).toBe(true);
    expect(blanks(chinese), english).toEqual(blanks(english));
  }
});
