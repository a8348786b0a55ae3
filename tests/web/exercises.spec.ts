import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expectAccessible } from "./support/access";
import { COURSE, SQLATTEST, startRelay, startServer } from "./support/processes";
import { expect, inBothLanguages, test } from "./support/test";
import { badge, button, type Workbench } from "./support/workbench";

async function pick(app: Workbench, id: string): Promise<void> {
  await app.history.getByRole("button", { name: app.t("Exercises") }).click();
  await app.page.getByRole("button", { name: id }).click();
  await expect(app.page.getByRole("region", { name: app.t("Task") })).toContainText(id);
}

async function check(app: Workbench, sql: string, mark: string): Promise<void> {
  const before = await app.replies.count();
  await app.write(sql);
  await app.click("Check my answer");
  await expect(badge(app.replies.nth(before))).toHaveText(app.t(mark));
}

inBothLanguages(() => {
  test("a student gets hints one at a time, and never the reference", async ({ app }) => {
    const bodies: string[] = [];
    await app.page.route("**/api/**", async (route) => {
      const response = await route.fetch({ timeout: 0 }).catch(() => undefined);
      bodies.push((await response?.text().catch(() => "")) ?? "");
      await route.fulfill({ response }).catch(() => undefined); // The page may have stopped it.
    });
    await app.page.reload();
    await pick(app, "16-never");
    await expect(app.editor).toBeFocused();
    await app.expectOwnLanguage(app.page.getByRole("heading", { level: 1 }));

    await check(app, "SELECT id, name FROM member WHERE id > 3", "Right by luck");
    await app.expectOwnLanguage(app.reply.getByRole("status"));
    await expect(app.reply.locator(".hint, mark, table")).toHaveCount(0);
    await app.click("Show a hint");
    await expect(app.reply.locator(".hint")).toHaveCount(1);
    await app.expectOwnLanguage(app.reply.locator(".hint > p"));
    await app.click("Show a hint");
    await expect(app.reply.locator("mark")).toHaveText("id > 3");
    await app.click("Show a hint");
    await expect(app.reply.locator("table")).toHaveCount(0);
    await app.click("Show a counterexample");
    await expect(app.reply.getByRole("table", { name: "member" })).toBeVisible();
    await expectAccessible(app.page);

    await app.ask(app.language === "zh" ? "怎么改？" : "How do I fix it?");
    await expect(app.replies.nth(1).locator(".prose")).toBeVisible();
    await app.run("SELECT id, name FROM member WHERE id < 0", "Empty result");
    await app.click("Find out why");
    await expect(badge(app.replies.nth(2))).toHaveText(app.t("Problems found"));
    await expect(button(app.page, app.t("Apply"))).toHaveCount(0);
    expect(bodies.join()).toContain("16-never");
    expect(bodies.join()).not.toMatch(/h\.guide_id|FROM hike h/);
    await app.page.unrouteAll({ behavior: "ignoreErrors" });
  });

  test("progress is kept, and grade reads the exported answers", async ({ app }, info) => {
    await pick(app, "07-is-null");
    await check(app, "SELECT name FROM trail WHERE climb = NULL", "Wrong");
    await check(app, "SELECT name FROM trail WHERE climb IS NULL -- Q8", "Right");
    await check(app, "SELECT nmae FROM trail", "Does not run");
    await app.click("Next exercise");
    await expect(app.page.getByRole("region", { name: app.t("Task") })).toContainText("08-");
    await app.write("SELECT 1");

    await app.page.reload();
    await app.page.getByRole("link", { name: app.t("All exercises") }).click();
    await expect(app.page.locator("main")).toContainText(
      app.t("{solved} of {all} solved", { solved: 1, all: 20 }),
    );
    await expect(app.page.locator(".exercises .badge")).toHaveText([
      app.t("Right"),
      app.t("Not checked"),
    ]);
    await expectAccessible(app.page);
    await app.field("Your name").fill("王芳");
    const sheet = info.outputPath("answers.sql");
    writeFileSync(sheet, await app.download(button(app.page, app.t("Export my answers"))));
    const graded = spawnSync(SQLATTEST, [
      "grade",
      COURSE,
      sheet,
      "--only",
      "7-9",
      "--timeout",
      "120",
      "--format",
      "json",
    ]);
    expect(JSON.parse(String(graded.stdout)).students).toMatchObject([
      { answers: [{ mark: "right" }, { mark: "wrong" }, { mark: "missing" }] },
    ]);
  });
});

test("on a server with no set, an exercise says that it cannot be checked", async ({
  open,
  own,
  server,
}) => {
  const relay = await own(startRelay(server));
  const app = await open(relay.url);
  await pick(app, "07-is-null");
  await app.write("SELECT 1");
  relay.redirect(await own(startServer()));
  await app.page.reload();
  await expect(app.page.getByText("does not offer this exercise")).toBeVisible();
  await expect(button(app.page, "Check my answer")).toBeDisabled();
  await expect(app.history.getByRole("button", { name: "Exercises" })).toHaveCount(0);
});
