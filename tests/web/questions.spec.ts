// Follow-up questions with no model.
import { expectAccessible } from "./support/access";
import { expect, inBothLanguages, test } from "./support/test";
import { badge } from "./support/workbench";

inBothLanguages(() => {
  test("questions are answered from the diagnosis above them", async ({ app }) => {
    await app.click("Fill in an example");
    await app.click("Start");
    await expect(badge(app.reply)).toHaveText(app.t("Problems found"));
    // The question is about the reply on the screen, whatever has been typed since.
    await app.write("SELECT 'half a thought");

    const rounds = [
      ["Why is it wrong?", "为什么错了？", "Answered", "sc.score >= 60"],
      ["Why are Hugo and Ivan missing?", "为什么没有 Hugo 和 Ivan？", "Answered", /Hugo.*WHERE/s],
      ["How do I fix it?", "怎么改？", "Answered", /s\.id\s+AND sc\.score >= 60/],
      ["What is a LEFT JOIN?", "LEFT JOIN 是什么？", "Answered", "SQL-"],
      ["Will it rain tomorrow?", "明天会下雨吗？", "Not answered", ""],
    ] as const;
    for (const [index, [english, chinese, status, content]] of rounds.entries()) {
      await app.ask(app.language === "zh" ? chinese : english);
      await expect(badge(app.replies.nth(index + 1))).toHaveText(app.t(status));
      await expect(app.reply.locator(".prose").last()).toContainText(content);
      await app.expectOwnLanguage(app.reply.locator(".prose").last());
    }
    await expect(app.reply.locator(".citation")).toHaveCount(0);
    await expect(app.page.locator("main")).not.toContainText(/(^|\s)--[a-z]/);
    await expectAccessible(app.page);
  });

  test("Find out why names the condition that leaves no rows", async ({ app }) => {
    await app.start();
    await app.run(
      "SELECT name FROM students WHERE class_id = 1 AND name = 'Dev Patel'",
      "Empty result",
    );
    await app.click("Find out why");
    await expect(app.reply.locator(".finding[open]")).toContainText("name = 'Dev Patel'");
    await expect(badge(app.reply)).not.toHaveText(app.t("No problems found"));
  });
});
