// PostgreSQL and MySQL beside SQLite, and writes on each.
import { expectAccessible } from "./support/access";
import { startServer } from "./support/processes";
import { expect, inBothLanguages, test } from "./support/test";
import { badge, button } from "./support/workbench";

const ENGINES = {
  SQLite: {
    own: "SELECT typeof(id) FROM orders LIMIT 1",
    result: "integer",
    ddl: "CREATE TABLE [my pets] (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO [my pets] (name) VALUES ('Rex\\n')",
    pets: "SELECT id, length(name) FROM [my pets]",
    length: "5",
  },
  PostgreSQL: {
    own: "SELECT pg_typeof(id)::text FROM orders LIMIT 1",
    result: "integer",
    ddl: "CREATE TABLE pets (id serial PRIMARY KEY, name text, tags text[]); INSERT INTO pets (name) VALUES (E'Rex\\n')",
    pets: "SELECT id, length(name) FROM pets",
    length: "4",
  },
  MySQL: {
    own: "SELECT CONCAT_WS('-', 7 DIV 2, NULL <=> NULL) FROM orders LIMIT 1",
    result: "3-1",
    ddl: "CREATE TABLE `pets` (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9)) ENGINE=InnoDB; INSERT INTO pets (name) VALUES ('Rex\\n')",
    pets: "SELECT id, length(name) FROM pets",
    length: "4",
  },
};

inBothLanguages(() => {
  for (const [engine, { own, result, ddl, pets, length }] of Object.entries(ENGINES)) {
    test(`a conversation runs, diagnoses, traces and writes on ${engine}`, async ({ app }) => {
      await app.choose(engine);
      await app.startShopExample();
      await expect(badge(app.reply)).toHaveText(app.t("Problems found"));
      await button(app.reply, app.t("Apply")).first().click();
      await app.click("Verify");
      await expect(badge(app.replies.nth(1))).toHaveText(app.t("Verified"));
      await app.openTab("SQL test");
      await app.click("Trace the query");
      await expect(app.panel.getByRole("listitem").nth(1)).toContainText(
        app.t("{n} rows", { n: 2 }),
      );

      await app.page.reload();
      await app.run(own);
      await expect(app.lastRun.getByRole("cell")).toHaveText([result]);

      await app.run("UPDATE customers SET name = 'Renamed' WHERE name LIKE 'Priya%'", "Tried");
      await expect(app.lastRun.getByRole("cell", { name: "Priya" })).toHaveCount(1);
      await expect(app.lastRun.getByRole("cell", { name: "Renamed" })).toHaveCount(1);
      await app.expectOwnLanguage(app.lastRun.getByRole("status"));
      await expectAccessible(app.page);
      await app.run("SELECT name FROM customers WHERE name = 'Renamed'", "Empty result");
      await app.run("SELECT nmae FROM customers", "Wrong name");
    });

    test(`statements are read as ${engine} reads them`, async ({ app }) => {
      await app.choose(engine);
      await app.choose("Your own");
      await app.field("Or paste CREATE TABLE and INSERT statements").fill(ddl);
      await app.start();
      await app.run(pets);
      await expect(app.lastRun.getByRole("cell")).toHaveText(["1", length]);
    });
  }

  test("where the server lacks an engine, the page says what to install", async ({ open, own }) => {
    const server = await own(startServer({ env: { SQLATTEST_POSTGRES_BIN: "/nonexistent" } }));
    const app = await open(server.url);
    await app.start();
    await app.openTab("Data");
    await app.choose("PostgreSQL");
    await expect(app.panel.getByRole("alert").locator("code")).toHaveText("postgresql");
    await expectAccessible(app.page);
    await app.run("SELECT 1", "Error");
    await expect(app.lastRun).toContainText("postgresql");
    await expect(app.lastRun).not.toContainText("SQLATTEST_");
  });
});

test("a run keeps the engine that it ran on", async ({ app }) => {
  await app.choose("PostgreSQL");
  await app.start();
  await app.run("SELECT generate_series(1, 1500)", "Cut short");
  await app.openTab("Data");
  await app.choose("SQLite");
  const csv = await app.download(button(app.lastRun, "Run again and export CSV"));
  expect(String(csv).trim().split("\r\n")).toHaveLength(1501);
});

test("rows that only MySQL 8 would take run on the evaluator, by today's clock", async ({
  app,
}) => {
  await app.choose("MySQL");
  await app.choose("Your own");
  await app
    .field("Or paste")
    .fill("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT) COLLATE=utf8mb4_0900_ai_ci");
  await app.start();
  const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
  await app.run(`SELECT NOW() > '${yesterday}'`);
  await expect(app.lastRun.getByRole("cell")).toHaveText(["1"]);
  await expect(app.lastRun).toContainText(/Run on .*MySQL/);
  await app.run("INSERT INTO t (n) VALUES (5)", "Tried");
  await expect(app.lastRun.getByRole("cell").last()).toHaveText("5");
});
