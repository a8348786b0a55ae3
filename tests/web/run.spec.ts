import { startRelay, startServer } from "./support/processes";
import { expect, test } from "./support/test";
import { badge, button, ENDLESS } from "./support/workbench";

test("the grid tells NULL from 'NULL' and keeps numbers exact, also after a reload", async ({
  app,
}) => {
  await app.start();
  await app.run(
    "SELECT NULL, 'NULL', '', 9007199254740993, -9223372036854775808, 2.0, 0.1, x'00ff'",
  );
  const cells = ["NULL", "'NULL'", "''", "9007199254740993", "-9223372036854775808", "2.0", "0.1"];
  await expect(app.lastRun.getByRole("cell")).toHaveText([...cells, /^x'00ff'$/i]);
  await expect
    .poll(() => app.stored("sqlRuns"))
    .toMatchObject([{ status: "success", messageId: null }]);
  await app.page.reload();
  await expect(app.lastRun.getByRole("cell")).toHaveText([...cells, /^x'00ff'$/i]);
});

test("an empty result, a syntax error, a failure and a change of the schema each have their status", async ({
  app,
}) => {
  await app.start();
  await app.run("SELECT name FROM students WHERE id < 0", "Empty result");
  await expect(app.lastRun.getByRole("columnheader")).toHaveText(["name"]);
  await app.run("SELECT abs(-9223372036854775807 - 1)", "Error");
  await expect(app.lastRun).toContainText("integer overflow");
  await app.run("DROP TABLE scores", "Not allowed");
  await app.run("SELECT name FORM students", "Syntax error");
  await expect(app.page.locator("article.run")).toHaveCount(4);

  await app.click("Find out why", app.lastRun);
  await expect(badge(app.reply)).toHaveText("Problems found");
  await expect(app.reply.locator(".added").first()).toHaveText("SELECT name FROM students");
});

test("a long result says that it is cut short, and its export is whole", async ({ app }) => {
  await app.start();
  const sql =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1500) SELECT i FROM n";
  await app.run(sql, "Cut short");
  await expect(app.lastRun).toContainText("Only the first 1,000 rows");
  await app.lastRun.getByText("Show all 1,000 rows").click();
  await expect(app.lastRun.locator("td")).toHaveCount(1000);

  const csv = await app.download(app.lastRun.getByText("Run again and export CSV"));
  expect(String(csv).trim().split("\r\n")).toHaveLength(1501);
});

test("no field of an exported CSV file starts a formula", async ({ app }) => {
  await app.start();
  await app.run(`SELECT '=1+1' AS "=head", '+a' b, '-a' c, '@a' d, ' =a' e, char(9) || 'a' f,
    -5 g, NULL h, 'x",=y' i, 9007199254740993 j`);
  const csv = await app.download(button(app.lastRun, "Export CSV"));
  expect(String(csv)).toBe(
    `\uFEFF"'=head","b","c","d","e","f","g","h","i","j"\r\n` +
      `"'=1+1","'+a","'-a","'@a","' =a","'\ta",-5,,"x"",=y",9007199254740993\r\n`,
  );
});

test("a run can be stopped", async ({ app }) => {
  await app.start();
  await app.run(ENDLESS, "Running");
  await app.click("Stop");
  await expect(badge(app.lastRun)).toHaveText("Stopped");
  await app.run("SELECT 1");
});

test("an endless query times out, and can be retried", async ({ open, own, server }) => {
  // Starting reads the schema, which on a busy machine could miss the short limit too.
  const relay = await own(startRelay(server));
  const app = await open(relay.url);
  await app.start();
  relay.redirect(await own(startServer({ seconds: 1 })));
  await app.run(ENDLESS, "Timeout");
  await app.click("Retry", app.lastRun);
  await expect(app.page.locator("article.run")).toHaveCount(2);
});

test("the editor highlights, completes names and underlines findings", async ({ app }) => {
  await app.start();
  const completion = (name: string) => app.page.getByRole("option", { name });
  await app.editor.pressSequentially("SELECT * FROM stud");
  await expect(app.editor.locator(".tok-keyword")).toHaveText(["SELECT", "FROM"]);
  await completion("students").click();
  await app.editor.pressSequentially(" s\nWHERE s.em");
  await expect(app.page.getByRole("option").first()).toContainText("email");
  await expect(app.page.locator(".cm-tooltip-autocomplete-disabled")).toHaveCount(0);
  await app.editor.press("Tab");
  await app.expectDraft("SELECT * FROM students s\nWHERE s.email");

  // The server counts bytes, so the Chinese text would shift a careless underline.
  await app.write("SELECT '学生姓名', nmae FROM students");
  await expect(app.editor.locator(".cm-lintRange-error")).toHaveText("nmae");
  await app.editor.locator(".cm-lintRange-error").hover();
  await expect(app.page.locator(".cm-diagnostic")).toContainText("nmae");
});
