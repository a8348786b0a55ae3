// The preview of a file that is to be data. fixtures/sheets/README.md says where the files are from.
import { readFileSync } from "node:fs";
import { expectAccessible } from "./support/access";
import { expect, inBothLanguages, test } from "./support/test";
import { badge, button, type Upload, type Workbench } from "./support/workbench";

function sheet(name: string): Upload {
  return {
    name: "sales.csv",
    content: readFileSync(new URL(`fixtures/sheets/${name}`, import.meta.url)),
  };
}

async function offer(app: Workbench, ...files: Upload[]): Promise<void> {
  await app.choose("Your own");
  await app.upload(button(app.page, app.t("Add files")), ...files);
}

function settle(app: Workbench, label: string, value: string) {
  return app.dialog.getByLabel(app.t(label), { exact: true }).selectOption(value);
}

/** As a user does it: by the text that reads rightly. */
async function settleEncoding(app: Workbench, sample: RegExp): Promise<void> {
  const option = app.dialog.getByRole("option", { name: sample }).first();
  await settle(app, "Encoding", (await option.getAttribute("value")) ?? "");
}

const firstRow = (app: Workbench) => app.dialog.locator("tbody tr").first().getByRole("cell");

inBothLanguages(() => {
  test("a German sheet loads once its encoding and its dates are settled", async ({ app }) => {
    await offer(app, sheet("sales-de.csv"));
    await expect(button(app.dialog, app.t("Load"))).toBeDisabled();
    await app.expectOwnLanguage(app.dialog.getByRole("status"));
    await settleEncoding(app, /Stück|Äpfel|Käse/);
    await expect(app.dialog.getByLabel(app.t("Dates"))).toHaveAttribute("aria-invalid", "true");
    await expect(button(app.dialog, app.t("Load"))).toBeDisabled();
    await app.expectOwnLanguage(app.dialog.getByRole("status"));
    await expectAccessible(app.page);
    await settle(app, "Dates", "dmy");
    await expect(firstRow(app)).toHaveText(["Äpfel", "3", "4.5", "2024-02-01"]);
    await app.dialog.getByLabel(app.t("Type of {name}", { name: "Stück" })).selectOption("text");
    await app.click("Load");
    await expect(app.page.getByRole("checkbox", { name: "sales.csv" })).toBeChecked();

    await app.start();
    await expect
      .poll(() => app.stored("attachments"))
      .toMatchObject([{ sessionId: expect.not.stringMatching(/^new$/) }]);
    await app.page.reload();
    const sql = "SELECT typeof(Stück), Preis, Datum FROM sales WHERE Artikel = 'Käse, groß'";
    await app.run(sql);
    await expect(app.lastRun.getByRole("cell")).toHaveText(["text", "1234.5", "2024-03-02"]);

    await app.openTab("Data");
    await app.click(app.t("Change how {name} is read", { name: "sales.csv" }));
    await settle(app, "Dates", "mdy");
    await app.click("Load");
    await expect(app.panel.getByRole("cell", { name: "2024-01-02" })).toBeVisible();
    await app.run(sql);
    await expect(app.lastRun.getByRole("cell").last()).toHaveText("2024-02-03");
  });

  test("another separator makes other columns, and Cancel loads nothing", async ({ app }) => {
    await offer(app, { name: "notes.csv", content: "a|b,c\nx|y,z\n" });
    await settle(app, "Separator", "|");
    await expect(firstRow(app)).toHaveText(["x", "y,z"]);
    await settle(app, "Separator", ",");
    await expect(firstRow(app)).toHaveText(["x|y", "z"]);
    await app.click("Cancel");
    await expect(app.page.getByRole("checkbox")).toHaveCount(0);
    expect(await app.stored("attachments")).toEqual([]);
  });
});

test("a sheet in GBK loads on PostgreSQL", async ({ app }) => {
  await app.choose("PostgreSQL");
  await offer(app, sheet("sales-zh.csv"));
  await settleEncoding(app, /商品/);
  await settle(app, "Dates", "ymd");
  await app.click("Load");
  await expect(app.page.getByRole("checkbox", { name: "sales.csv" })).toBeChecked();
  await app.start();
  await app.run("SELECT 商品 FROM sales WHERE 单价 > 1000 AND extract(month FROM 日期) = 3");
  await expect(app.lastRun.getByRole("cell")).toHaveText(["绿茶"]);
});

test("percentages, amounts and errors in a sheet are settled by their column's type", async ({
  app,
}) => {
  await offer(app, sheet("shown-us.csv"));
  const answer = async (column: string, type: string) => {
    const asked = app.dialog.getByLabel(`Type of ${column}`);
    await expect(asked).toHaveValue("");
    await asked.selectOption(type);
  };
  await answer("discount", "number");
  await settle(app, "Decimals", ".");
  await settle(app, "Dates", "mdy");
  await answer("ratio", "number");
  await expect(firstRow(app)).toContainText(["4.5", "0.125"]);
  await expect(button(app.dialog, "Load")).toBeEnabled();
});

test("the user says whether the first row and a total are data", async ({ app }) => {
  await offer(app, { name: "marks.csv", content: "1,Ann,4.5\n2,Bob,5.5\n" });
  await expect(app.dialog.getByLabel("First row", { exact: true })).toHaveValue("");
  await settle(app, "First row", "false");
  await expect(firstRow(app)).toHaveText(["1", "Ann", "4.5"]);
  await app.click("Cancel");

  await offer(app, { name: "fuel.csv", content: "firm,stations\nShell,10\nBP,20\nTotal,30\n" });
  await expect(app.dialog.locator("tbody tr")).toHaveCount(2);
  await app.dialog.getByLabel("Keep totals").check();
  await expect(app.dialog.locator("tbody tr")).toHaveCount(3);
});

test("Start waits for a file that is still being loaded", async ({ app }) => {
  await app.page.route("**/api/data?*", async (route) => {
    await expect(app.page.getByText("Starting")).toBeVisible();
    await route.continue();
  });
  await offer(app, { name: "tides.csv", content: "metres\n4\n" });
  await app.click("Load");
  await app.start();
  await expect(button(app.page, "Data: tides.csv (SQLite)")).toBeVisible();
});

test("a script that comes with a sheet decides its types", async ({ app }) => {
  await offer(
    app,
    { name: "codes.csv", content: "code\n01/02/2024\n" },
    { name: "schema.sql", content: "CREATE TABLE codes (code TEXT)" },
  );
  await expect(firstRow(app)).toHaveText(["01/02/2024"]);
  await expect(badge(app.dialog)).toHaveCount(0);
  await app.click("Load");
  await expect(app.page.getByRole("checkbox", { checked: true })).toHaveCount(2);
});

test("the user's files are in use again on a return from a built-in data set", async ({ app }) => {
  await app.useFiles({ name: "tides.csv", content: "metres\n4\n" });
  await app.choose("Shop");
  await app.page.reload();
  await expect(app.page.getByText("customers", { exact: true })).toBeVisible();
  await app.choose("Your own");
  await expect(app.page.getByRole("checkbox", { name: "tides.csv" })).toBeChecked();
});
