import { expect, test } from "./support/test";
import { badge, button } from "./support/workbench";

test("the knowledge base is searched, and an entry's examples run", async ({ app }) => {
  await app.openTab("Knowledge");
  await app.panel.getByRole("searchbox").fill("SQL-025");
  await app.panel.getByRole("button", { name: "SQL-025" }).click();
  await expect(app.panel.getByRole("term")).toHaveText(["Scope", "Source"]);
  await expect(button(app.panel, "Back to the list")).toBeFocused();

  const outcomes = [];
  for (const name of ["Wrong example", "Right example"]) {
    const example = app.panel.getByRole("region", { name });
    await app.click("Run", example);
    outcomes.push(await example.getByRole("table").innerText());
  }
  expect(outcomes[0]).not.toBe(outcomes[1]);

  await app.click("Back to the list");
  await expect(app.panel.getByRole("searchbox")).toBeFocused();
  for (const [words, found] of [
    ["coun", "COUNT"],
    ["68", "SQL-068"],
  ] as const) {
    await app.panel.getByRole("searchbox").fill(words);
    await expect(app.panel.getByRole("listitem").first()).toContainText(found);
  }
  await app.panel.getByRole("searchbox").fill("zzzzqq");
  await expect(app.panel).toContainText("No entry matches");
});

test("an example that the page cannot run shows its outcome, and an entry may have none", async ({
  app,
}) => {
  await app.openTab("Knowledge");
  const wrong = app.panel.getByRole("region", { name: "Wrong example" });
  for (const [id, outcome] of [
    ["SQL-092", "-- 0 | 100"],
    ["SQL-131", undefined],
  ] as const) {
    await app.panel.getByRole("searchbox").fill(id);
    await app.panel.getByRole("button", { name: id }).click();
    await expect(app.panel.getByRole("heading", { level: 2 })).toContainText(id);
    if (outcome) await expect(wrong).toContainText(outcome);
    else await expect(wrong).toHaveCount(0);
    await expect(button(wrong, "Run")).toHaveCount(0);
  }
});

test("a trace counts the rows after each clause, and finds where one is lost", async ({ app }) => {
  await app.start();
  await app.write("SELECT name FROM students WHERE class_id = 1 LIMIT 2");
  await app.openTab("SQL test");
  await app.click("Trace the query");
  const steps = app.panel.getByRole("list", { name: "Steps" }).getByRole("listitem");
  await expect(steps).toContainText([/FROM.*10 rows/, /WHERE.*3 rows/, /LIMIT.*2 rows/]);
  await steps.nth(1).locator("summary").click();
  await expect(steps.nth(1).getByRole("cell", { name: "Carla Ruiz" })).toBeVisible();

  await app.field("Follow a missing row").fill("name = 'Ivan Petrov'");
  await expect(app.panel).toContainText("Out of date");
  await app.click("Trace the query");
  await expect(app.panel.locator(".callout")).toContainText("class_id = 1");
});

test("test databases come with their expected results", async ({ app }) => {
  await app.start();
  await app.write("SELECT title FROM courses WHERE credits > 3");
  await app.openTab("SQL test");
  await app.openTab("Test data");
  await app.click("Generate test data");
  await expect(badge(app.panel)).toHaveText("Success");
  await expect(app.panel).toContainText("credits > 3");
  await expect(app.panel.getByRole("table", { name: "Expected result" })).toBeVisible();
});

test("the draft is compared with another query and with an earlier version", async ({ app }) => {
  await app.start();
  await app.run("SELECT title FROM courses WHERE credits >= 3");
  await app.write("SELECT title FROM courses WHERE credits > 3");
  await app.openTab("SQL test");
  await app.openTab("Compare");
  await app.write("SELECT title FROM courses WHERE credits >= 4", app.field("The other query"));
  await app.click("Compare the queries");
  await expect(badge(app.panel)).toContainText("The same");
  await expect(app.page.getByRole("region", { name: "Task" })).not.toContainText("reference");

  await app.panel.getByLabel("Compare with").selectOption({ index: 1 });
  await app.click("Compare the queries");
  await expect(badge(app.panel)).toHaveText("They differ");
  const rowsOf = (name: string) => app.panel.getByRole("table", { name }).locator("tbody tr");
  await expect(rowsOf("Your query")).toHaveText(["Mathematics"]);
  await expect(rowsOf("The other query")).toHaveCount(2);
});

test("a file is attached, previewed, downloaded, used as data and removed", async ({ app }) => {
  const content = "city,people\nOslo,709000\n";
  await app.start();
  await app.attach({ name: "cities.csv", content });
  await app.click("cities.csv");
  await expect(app.panel.locator(".preview")).toHaveText(content);
  expect(String(await app.download(button(app.panel, "Download")))).toBe(content);

  await app.click("Use as data");
  await app.click("Load");
  await expect(button(app.page, "Data: cities.csv (SQLite)")).toBeVisible();
  await app.run("SELECT people FROM cities");

  await app.click("Remove", app.panel);
  await app.click("Remove", app.dialog);
  await expect(button(app.page, "Data: School (SQLite)")).toBeVisible();
  expect(await app.stored("attachments")).toEqual([]);
});

test("a file that is not Unicode is read once its encoding is chosen", async ({ app }) => {
  await app.start();
  await app.openTab("Files");
  const notes = { name: "notes.txt", content: Buffer.from("caf\u00e9", "latin1") };
  await app.upload(button(app.panel, "Attach files"), notes);
  await expect(app.notice).toContainText("notes.txt is not Unicode");
  const option = app.panel.getByRole("option", { name: "caf\u00e9" }).first();
  await app.panel.getByLabel("Encoding").selectOption(await option.getAttribute("value"));
  await expect(app.panel.locator(".preview")).toHaveText("caf\u00e9");
});

test("a file is read by its byte-order mark, and cut between characters", async ({ app }) => {
  await app.start();
  await app.openTab("Files");
  const marked = () => Buffer.from("\uFEFFcaf\u00e9", "utf16le");
  for (const [name, content, shown] of [
    ["utf-8.txt", "\uFEFFcaf\u00e9", /^caf\u00e9$/],
    ["utf-16le.txt", marked(), /^caf\u00e9$/],
    ["utf-16be.txt", marked().swap16(), /^caf\u00e9$/],
    ["long.txt", "学".repeat(30_000), /^学{2666}$/],
    ["binary.txt", Buffer.from([1, 0, 2]), /not a text file/],
  ] as const) {
    await app.upload(button(app.panel, "Attach files"), { name, content });
    await expect(app.panel.locator("details", { hasText: name }).getByText(shown)).toBeVisible();
  }
  await expect(app.notice).toHaveCount(0);
});

test("a dropped file goes with the draft, and then with its message", async ({ app }) => {
  await app.start();
  await app.write("SELECT 1");
  const dataTransfer = await app.page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["Only the first year counts."], "brief.txt"));
    return transfer;
  });
  await app.editor.dispatchEvent("dragover", { dataTransfer });
  await expect(app.page.getByText("Drop files to attach them")).toBeVisible();
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await expect(app.panel).toContainText("with the draft");
  await app.expectDraft("SELECT 1");

  await app.click("Diagnose");
  await expect(app.panel).toContainText("with a message");
  await expect(button(app.page.locator(".request"), "brief.txt")).toBeVisible();
});
