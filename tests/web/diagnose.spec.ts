// Diagnosis and verification with no model.
import { expect, test } from "./support/test";
import { badge, button } from "./support/workbench";

test("the rules give a whole card, whose fix is applied and verified", async ({ app, context }) => {
  await app.startShopExample();
  await expect(badge(app.reply)).toHaveText("Problems found");
  const finding = app.reply.locator(".finding[open]");
  await expect(finding).toContainText("NULL");
  await expect(finding.getByRole("heading", { name: "Evidence" })).toBeVisible();
  await expect(finding.getByRole("cell", { name: "Priya" }).first()).toBeVisible();
  await expect(finding.locator(".diff ins").first()).toBeVisible();
  await expect(
    finding.getByRole("heading", { name: "What was and was not verified" }),
  ).toBeVisible();

  await app.click("Verify");
  await expect(badge(app.replies.nth(1))).toHaveText("Still has problems");
  await expect(app.reply.getByRole("status")).toContainText("reference query");
  await expect(button(app.reply, "Diagnose again")).toBeVisible();

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.click("Copy", app.replies.first());
  await expect(button(app.page, "Copied")).toBeVisible();
  await app.click("Apply", app.replies.first());
  await app.expectDraft(await app.page.evaluate(() => navigator.clipboard.readText()));

  await app.click("Verify");
  await expect(badge(app.replies)).toHaveText(["Problems found", "Still has problems", "Verified"]);
  await expect(app.reply).toContainText("reference query");
  await expect(app.reply.getByRole("cell")).toHaveText([/Priya/, /Tomas/]);
  await expect(app.reply).not.toContainText("Changed since");
  await app.write("SELECT name FROM customers");
  await expect(app.reply).toContainText("Changed since");
});

test("Apply asks before it replaces newer work, and Undo brings that back", async ({ app }) => {
  await app.startShopExample();
  await app.write("SELECT 'newer work'");
  await button(app.reply, "Apply").first().click();
  await app.click("Replace");
  await expect(app.editor).toContainText("customers");
  await app.editor.press("ControlOrMeta+z");
  await app.expectDraft("SELECT 'newer work'");
});

test("with no right answer nothing is called verified, until expected rows are given", async ({
  app,
}) => {
  await app.start();
  await app.write("SELECT count(*) AS n FROM students");
  await app.click("Verify");
  await expect(badge(app.reply)).toHaveText("No problems found");

  await app.click("Add the right answer");
  await app.field("Expected rows").fill("n\n10\n");
  await app.click("Done", app.dialog);
  await app.click("Verify");
  await expect(badge(app.replies.nth(1))).toHaveText("Verified");
  await expect(app.reply).toContainText("expected");
});

test("a tool call and a citation open the right tab at that item", async ({ app }) => {
  await app.startShopExample();
  await app.reply.getByRole("button", { name: "Done Analyse the query" }).click();
  await expect(app.panel.getByRole("tab", { name: "Call details", selected: true })).toBeVisible();
  await expect(app.panel).toContainText("analyze_sql");
  await expect(app.panel).toContainText("NOT IN (SELECT customer_id FROM orders)");

  const citation = app.reply.locator(".citation").first();
  await citation.click();
  await expect(app.panel.getByRole("tab", { name: "Knowledge", selected: true })).toBeVisible();
  await expect(app.panel.getByRole("heading", { level: 2 })).toHaveText(await citation.innerText());
});

test("a hint that may name the fault is open, under no good news", async ({ app }) => {
  await app.start();
  await app.write("SELECT name FROM students WHERE class_id <> 1");
  await app.click("Diagnose");
  await expect(badge(app.reply)).toHaveText("Worth a look");
  await expect(app.reply.locator(".finding[open]")).toContainText("NULL");
});

test("a retry takes the reference as it is now", async ({ app }) => {
  await app.page.getByText("Right answer").click();
  await app.write("SELECT nmae FROM students", app.field("Reference query"));
  await app.write("SELECT name FROM students");
  await app.start();
  await expect(app.reply).toContainText("nmae");
  await app.click("Edit the task");
  await app.write("SELECT name FROM students", app.field("Reference query"));
  await app.click("Done");
  await app.click("Retry");
  await expect(badge(app.replies.nth(1))).toHaveText("Verified");
});
