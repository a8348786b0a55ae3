import { expectAccessible } from "./support/access";
import { expect, inBothLanguages, test } from "./support/test";
import { badge, button, ENDLESS, type Workbench } from "./support/workbench";

const offered = (app: Workbench) => app.page.locator(".cm-completionLabel");

/** Types the last character, as only that opens the list. A `|` marks the cursor. */
async function type(app: Workbench, text: string): Promise<void> {
  const [before = "", after = ""] = text.split("|");
  await app.write(before.slice(0, -1) + after);
  for (const _ of after) await app.editor.press("ArrowLeft");
  await app.editor.press("Escape");
  await app.editor.pressSequentially(before.slice(-1));
}

inBothLanguages(() => {
  test("completion knows where a table, a column or a keyword is due", async ({ app }) => {
    await app.start();
    for (const [text, options] of [
      ["SELECT * FROM stu", ["students"]],
      ["SELECT * FROM students, sco", ["scores"]],
      ["WITH stars AS (SELECT 1) SELECT * FROM st", ["stars", "students"]],
      ["SELECT av", ["AVG"]],
      ["SELECT tea| FROM classes", ["teacher"]],
      ["SELECT cla| FROM students", ["class_id"]],
      ["SELECT x.t| FROM scores AS x JOIN classes y", ["taken_on"]],
      ["SELECT count(*) AS total FROM scores ORDER BY tota", ["total", "TOTAL"]],
      ["SELECT * FROM students WHE", ["WHEN", "WHERE"]],
      ["SELECT 1 FROM classes; INSERT INTO courses (t", ["title"]],
    ] as const) {
      await type(app, text);
      await expect(offered(app), text).toHaveText(options);
    }
    await expectAccessible(app.page);
  });

  test("on a phone the actions stay in reach of the latest round", async ({ app }) => {
    await app.page.setViewportSize({ width: 360, height: 700 });
    await app.startShopExample();
    await button(app.reply, app.t("Apply")).first().click();
    await app.click("Verify");
    await expect(badge(app.replies.nth(1))).toHaveText(app.t("Verified"));
    await expect(badge(app.replies.nth(1))).toBeInViewport();
    await app.run(ENDLESS, "Running");
    await expect(badge(app.lastRun)).toBeInViewport();
    await expect(app.editor).not.toBeInViewport();
    for (const name of ["Run", "Diagnose", "Verify", "Stop", "Go to the editor"]) {
      await expect(button(app.page, app.t(name))).toBeInViewport({ ratio: 1 });
    }
    await expectAccessible(app.page);
    await app.click("Stop");
    await app.click("Go to the editor");
    await expect(app.editor).toBeInViewport();
    await expect(app.editor).toBeFocused();
  });
});

test("completion offers the dialect's own words", async ({ app }) => {
  await app.start();
  await app.openTab("Data");
  for (const [engine, options] of [
    ["SQLite", ["STRFTIME"]],
    ["PostgreSQL", ["STRING_AGG"]],
    ["MySQL", ["STR_TO_DATE"]],
  ] as const) {
    await app.choose(engine);
    await type(app, "SELECT 1 FROM classes WHERE str");
    await expect(offered(app)).toContainText(options);
    await expect(offered(app).filter({ hasText: /STRFTIME|STR_TO_DATE/ })).toHaveCount(
      engine === "PostgreSQL" ? 0 : 1,
    );
  }
});

test("a finished word, an alias and a text are left alone", async ({ app }) => {
  await app.start();
  await type(app, "SELECT na");
  await expect(offered(app).first()).toHaveText("name");
  for (const text of [
    "SELECT count(*) AS n FROM students ORDER BY n",
    "SELECT count(*) n FROM students ORDER BY n",
    "SELECT * FROM scores WHERE score",
    "SELECT name AS na",
    "WITH t",
    "SELECT * FROM scores se",
    "SELECT 1 -- the na",
    "SELECT 'a na|'",
  ]) {
    await type(app, text);
    // That a list stays away can only be seen by waiting for longer than it takes to come.
    await app.page.waitForTimeout(400);
    await app.editor.press("Tab");
    await app.expectDraft(text.replace("|", ""));
  }
});

test("the open list covers no action", async ({ app }) => {
  await app.start();
  await type(app, "SELECT\n\n\nname FROM students WHERE c");
  await expect(offered(app).first()).toBeVisible();
  await app.click("Diagnose");
  await expect(app.reply).toBeVisible();
  await app.expectDraft("SELECT\n\n\nname FROM students WHERE c");
});

test("a selection runs by itself, and a double click stops nothing", async ({ app }) => {
  await app.start();
  await app.write("SELECT 'first';\nSELECT 'second'");
  await app.editor.press("Shift+Home");
  await expect(button(app.page, "Run selection")).toBeVisible();
  await app.editor.press("Control+Enter");
  await expect(app.lastRun.getByRole("cell")).toHaveText(["second"]);

  await app.write(ENDLESS);
  await button(app.page, "Run").dblclick();
  await expect(badge(app.page.locator("article.run").nth(1))).toHaveText("Running");
  await app.click("Stop");
  await expect(app.page.locator("article.run")).toHaveCount(2);
});
