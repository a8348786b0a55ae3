// Comparing two statements, and taking generated tests away.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expectAccessible } from "./support/access";
import { SQLATTEST } from "./support/processes";
import { expect, inBothLanguages, test } from "./support/test";
import { badge, button, type Workbench } from "./support/workbench";

const SCHEMA = "CREATE TABLE t (id INT PRIMARY KEY, n INT);";
const ROWS = "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6);";

async function compare(app: Workbench, first: string, second: string, verdict: string) {
  await app.write(first, app.field("First statement"));
  await app.write(second, app.field("Second statement"));
  await app.click("Compare");
  await expect(app.page.getByText(app.t("Out of date"))).toHaveCount(0);
  await expect(badge(app.page.locator("main"))).toHaveText(app.t(verdict));
}

inBothLanguages(() => {
  test("two statements are compared by themselves, on the user's rows first", async ({ app }) => {
    const rowsOf = (name: string) =>
      app.page.getByRole("table", { name: app.t(name), exact: true }).locator("tbody tr");
    await app.click("Compare two statements");
    await app.field("Schema").fill(SCHEMA + ROWS);
    const top = "SELECT id FROM t ORDER BY id LIMIT";
    await compare(app, `${top} 3`, `${top} 5`, "They differ");
    await expect(rowsOf("First statement")).toHaveCount(3);
    await expect(rowsOf("Second statement")).toHaveCount(5);
    await app.expectOwnLanguage(app.page.getByRole("status"));
    await expectAccessible(app.page);

    await compare(app, "SELECT count(*) FROM t", "SELECT count(n) FROM t", "They differ");
    await expect(rowsOf("t")).toHaveText([/NULL/]);
    await compare(app, "SELECT id FROM t WHERE n > 1", "SELECT id FROM t WHERE 1 < n", "The same");
    await compare(app, "SELECT id FROM t", "SELECT di FROM t", "Error");
    await expect(app.page.getByRole("status")).toContainText(app.t("Second statement"));

    await app.page.reload();
    await expect(app.field("Schema")).toHaveValue(SCHEMA + ROWS);
    await expect(app.history.getByRole("link")).toHaveCount(0);
  });

  test("two writes are compared on PostgreSQL, with a schema that has no rows", async ({ app }) => {
    await app.click("Compare two statements");
    await app.choose("PostgreSQL");
    await app.field("Schema").fill("CREATE TABLE t (id serial PRIMARY KEY, n int)");
    await compare(
      app,
      "DELETE FROM t WHERE n <> 1",
      "DELETE FROM t WHERE n IS DISTINCT FROM 1",
      "They differ",
    );
    await expect(app.page.getByRole("cell", { name: "NULL" })).toHaveCount(2);
  });

  test("generated tests download in the formats of gen", async ({ app }, info) => {
    await app.start();
    await app.write("SELECT title FROM courses WHERE credits > 3");
    await app.openTab("SQL test");
    await app.openTab("Test data");
    await app.click("Generate test data");
    const save = async (format: string) => {
      await app.panel.getByLabel(app.t("Format")).selectOption(format);
      return app.download(button(app.panel, app.t("Download the tests")));
    };
    expect(String(await save("pytest"))).toContain("def test_");
    expect(String(await save("sqllogictest"))).toContain("statement ok");
    const suite = info.outputPath("suite.json");
    writeFileSync(suite, await save("json"));
    expect(
      spawnSync(SQLATTEST, ["check", suite, "--engine", "sqlite", "--timeout", "120"]).status,
    ).toBe(0);
    await expectAccessible(app.page);
  });
});

test("a proof for small tables alone is not green", async ({ app }) => {
  await app.click("Compare two statements");
  await app.field("Schema").fill(SCHEMA);
  const first = "SELECT max(n) FROM t";
  const second = "SELECT (SELECT n FROM t WHERE n IS NOT NULL ORDER BY n DESC LIMIT 1)";
  await compare(app, first, second, "The same on small tables");
  await expect(app.page.locator("main .good")).toHaveCount(0);
});

test("results that differed only among ties are shown, and are not green", async ({ app }) => {
  await app.click("Compare two statements");
  await app.field("Schema").fill(`${SCHEMA} INSERT INTO t VALUES (1, 1), (2, 2), (3, 2)`);
  const sorted = "SELECT id FROM t ORDER BY n";
  await compare(app, sorted, `${sorted}, id DESC`, "The same but for ties");
  await expect(app.page.getByRole("cell")).toHaveText(["1", "2", "3", "1", "3", "2"]);
});

test("a place in a statement is given by the name on the screen", async ({ app }) => {
  // A real search for this answer would go on until the time limit.
  const json = { verdict: "unknown", summary: "Nothing is proved: left:2:8: f is not modelled." };
  await app.page.route("**/api/diff?*", (route) => route.fulfill({ json }));
  await app.click("Compare two statements");
  await compare(app, "SELECT\nf()", "SELECT 1", "Undecided");
  await expect(app.page.getByRole("status")).toContainText("First statement, line 2: f is");
});
