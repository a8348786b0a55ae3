import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "./support/test";
import { button } from "./support/workbench";

test("Start needs a background, and says so", async ({ app }) => {
  await expect(button(app.page, "Start")).toBeDisabled();
  await button(app.page, "Start").click({ force: true });
  await expect(app.field("Background")).toHaveAttribute("aria-invalid", "true");
  await expect(app.field("Background")).toBeFocused();
  await expect(app.page.getByRole("alert")).toContainText("Say what the query should do");

  await app.field("Background").fill("Count the students");
  await expect(button(app.page, "Start")).toBeEnabled();
  await expect(app.page.getByRole("alert")).toHaveCount(0);
});

test("the example fills every field, and asks before it replaces the user's text", async ({
  app,
}) => {
  await app.field("Background").fill("My own words");
  await app.click("Fill in an example");
  await app.click("Cancel");
  await expect(app.field("Background")).toHaveValue("My own words");

  await app.click("Fill in an example");
  await app.click("Replace");
  await expect(app.field("Background")).toHaveValue(/every student/);
  await expect(app.field("Notes on test data")).toHaveValue(/10 students/);
  await expect(app.editor).toContainText("LEFT JOIN scores");
});

test("the example's reference and notes go when the task becomes the user's own", async ({
  app,
}) => {
  await app.click("Fill in an example");
  await app.field("Background").fill("My own words");
  await expect(app.notice).toContainText("reference is removed");
  await expect(app.field("Notes on test data")).toHaveValue("");
  await expect(app.page.getByText("a reference query")).toHaveCount(0);
});

test("a task with no query offers the tables that it names", async ({ app }) => {
  await app.start("Find the best score");
  const tables = app.page.locator(".starter").getByRole("button");
  await expect(tables).toHaveText(["scores", /./, /./, /./]);
  await tables.first().click();
  await expect(app.lastRun).toContainText("18 rows");
  await app.expectDraft("SELECT * FROM scores");
});

test("submitting shows progress and cannot happen twice", async ({ app }) => {
  await app.field("Background").fill("List the authors");
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await app.page.route("**/api/schema?*", (route) => held.then(() => route.continue()));
  await app.page.getByRole("radio", { name: "Library" }).check();
  await button(app.page, "Start").dblclick({ force: true });
  await expect(app.page.getByText("Starting")).toBeVisible();
  release();

  await expect(app.page.getByRole("heading", { level: 1 })).toHaveText("List the authors");
  await expect(app.history.getByRole("link")).toHaveCount(1);
  await app.click("New task");
  await expect(app.field("Background")).toHaveValue("");
});

test("the schema shows types, keys and rows, and switching data keeps the draft", async ({
  app,
}) => {
  await app.start();
  await app.write("SELECT count(*) FROM customers");
  await app.click("Data: School (SQLite)");
  await app.panel.getByText("students", { exact: true }).click();
  const columns = app.panel.getByRole("table", { name: "Columns of students" });
  await expect(columns.getByRole("row").nth(0)).toHaveText("idINTEGERprimary key");
  await expect(columns.getByRole("row").nth(2)).toHaveText("class_idINTEGER→ classes.id");
  await expect(app.panel.getByRole("cell", { name: "Bo Chen" })).toBeVisible();

  await app.panel.getByRole("radio", { name: "Shop" }).check();
  await expect(app.panel.getByText("customers", { exact: true })).toBeVisible();
  await app.expectDraft("SELECT count(*) FROM customers");
  await app.click("Run");
  await expect(app.lastRun).toContainText("1 row");
});

test("pasted statements become the data, and bad ones are kept to be mended", async ({ app }) => {
  await app.page.getByRole("radio", { name: "Your own" }).check();
  await app
    .field("Or paste")
    .fill("CREATE TABLE pets (name TEXT);\nINSERT INTO pest VALUES ('Rex');");
  await app.click("Load statements");
  await expect(app.page.getByRole("status")).toContainText(/line 2.*pest/);
  await expect(app.field("Or paste")).toHaveValue(/pest/);

  await app
    .field("Or paste")
    .fill("CREATE TABLE pets (name TEXT);\nINSERT INTO pets VALUES ('Rex');");
  await app.start(); // It loads them, for a user who has not.
  await app.run("SELECT name FROM pets");
  await expect(app.lastRun.getByRole("cell")).toHaveText(["Rex"]);
});

test("a SQLite file and CSV files are queried together", async ({ app }, info) => {
  const path = info.outputPath("zoo.db");
  execFileSync("sqlite3", [
    path,
    "CREATE TABLE pens (id INT, name TEXT); INSERT INTO pens VALUES (1, 'North')",
  ]);
  await app.useFiles(
    { name: "zoo.db", content: readFileSync(path) },
    { name: "animals.csv", content: "\uFEFFpen,kind\r\n1,yak\r\n" },
    { name: "keepers.csv", content: Buffer.from("\uFEFFpen,keeper\n1,Zoë\n", "utf16le") },
  );
  await app.start();
  await app.run(
    "SELECT name, kind, keeper FROM pens JOIN animals a ON a.pen = id JOIN keepers k ON k.pen = id",
  );
  await expect(app.lastRun.getByRole("cell")).toHaveText(["North", "yak", "Zoë"]);
});
