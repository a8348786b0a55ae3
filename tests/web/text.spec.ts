// Whatever users and models write is shown as they wrote it.
import { startModel } from "./support/processes";
import { expect, test } from "./support/test";
import { badge, button } from "./support/workbench";

test("Chinese text survives in every field, a reload and an export", async ({ app, own }) => {
  const model = await own(startModel([{ last: "为什么", text: "因为空值不等于任何值。" }]));
  await app.field("Notes on test data").fill("李雷没有成绩");
  await app.useFiles({ name: "成绩.csv", content: "姓名,分数\n王芳,90\n李雷,\n" });
  await app
    .field("Or paste")
    .fill("CREATE TABLE 班级 (名称 TEXT); INSERT INTO 班级 VALUES ('一班');");
  await app.click("Load statements");
  await expect(app.page.getByRole("region", { name: "Schema" })).toContainText("班级");
  await app.page.getByText("Right answer").click();
  await app.write("SELECT 姓名 FROM 成绩 WHERE 分数 IS NULL", app.field("Reference query"));
  await app.field("Expected rows").fill("姓名\n李雷");
  await app.write("SELECT 姓名 FROM 成绩 WHERE 分数 = NULL -- 缺考");
  await app.start("找出没有成绩的学生");
  await button(app.reply, "Apply").first().click();
  await app.click("Verify");
  await expect(badge(app.replies.nth(1))).toHaveText("Verified");

  await app.setModel(model.url, "小模型");
  await app.click("Switch to 小模型");
  await app.field("Follow-up question").fill("为什么？");
  // This Enter only ends the input method's composition.
  await app
    .field("Follow-up question")
    .dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await expect(app.replies).toHaveCount(2);
  await app.click("Send");
  await expect(badge(app.replies.nth(2))).toHaveText("Answered");
  await app.click("Rename", app.history);
  await app.field("Title").fill("缺考名单");
  await app.field("Title").press("Enter");

  await app.page.reload();
  await app.history.getByRole("searchbox").fill("名单");
  await expect(app.history.getByRole("link")).toContainText("缺考名单");
  await expect(app.page.getByRole("region", { name: "Task" })).toContainText(
    "找出没有成绩的学生李雷没有成绩",
  );
  await expect(app.reply).toContainText("因为空值不等于任何值。");
  await app.run("SELECT 姓名, 名称 FROM 成绩, 班级 WHERE 分数 = 90");
  const csv = await app.download(button(app.lastRun, "Export CSV"));
  expect(String(csv)).toBe('\uFEFF"姓名","名称"\r\n"王芳","一班"\r\n');
  await app.openTab("Knowledge");
  await app.panel.getByRole("searchbox").fill("空值");
  await expect(app.panel.getByRole("listitem").first()).toContainText("NULL");
});

test("markup stays text in data, names, SQL, a model's reply and an import", async ({
  app,
  own,
  open,
  browser,
  server,
}) => {
  const markup = "<img src=x class=injected>";
  const text = `${markup} [link](javascript:void(0)) ![picture](x.png)\n\n<script class=injected></script>`;
  await app.setModel((await own(startModel([{ text }]))).url, markup);
  await app.useFiles({ name: `${markup}.csv`, content: `${markup}\n${markup}\n` });
  await app.start(markup);
  await app.run(`SELECT '${markup}' AS "${markup}"`);
  await app.ask(markup);
  await expect(badge(app.reply)).toHaveText("Answered");

  const profile = await browser.newContext();
  const other = await open(server.url, profile);
  await other.importFile(await app.download(button(app.history, "Export all")));
  await other.history.getByRole("link", { name: markup }).click();
  for (const tab of [app, other]) {
    await tab.openTab("Files");
    await expect(tab.panel.locator(".preview")).toContainText(markup);
    await expect(tab.lastRun.locator("th, td")).toHaveText([markup, markup]);
    await expect(tab.reply).toContainText(`${markup} link ![picture](x.png)`);
    await expect(tab.page.locator(".injected, main img, main a")).toHaveCount(0);
  }
  await profile.close();
});
