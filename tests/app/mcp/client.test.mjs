// `sqlattest mcp` as the protocol's official client sees it, and as a careless one does.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const PROGRAM = process.env.SQLATTEST;
const SCHEMA = `CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INTEGER);
  INSERT INTO people VALUES (1, 'Ann', 30), (2, '王芳', NULL);`;
const ENDLESS =
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

async function connect(context, ...args) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: PROGRAM, args: ["mcp", ...args] }));
  context.after(() => client.close());
  return client;
}

async function answer(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, false, result.content[0].text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

async function failure(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError, true, result.content[0].text);
  return result.content[0].text;
}

/** Gives the program these lines and then the end of its input. */
function converse(lines, ...args) {
  const input = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line)));
  const run = spawnSync(PROGRAM, ["mcp", ...args], { input: input.join("\r\n"), encoding: "utf8" });
  const replies = run.stdout.split("\n").filter(Boolean);
  return { ...run, replies: replies.map((reply) => JSON.parse(reply)) };
}

const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const execution = (id, sql) =>
  request(id, "tools/call", { name: "execute_sql", arguments: { schema: SCHEMA, sql } });

test("it lists the agent's tools and gen, all read-only", async (context) => {
  const client = await connect(context);
  assert.equal(client.getServerVersion().name, "sqlattest");
  await client.ping();
  const { tools } = await client.listTools();
  const required = tools.map((tool) => [tool.name, tool.inputSchema.required]);
  assert.deepEqual(Object.fromEntries(required), {
    inspect_schema: ["schema"],
    analyze_sql: ["sql", "schema"],
    execute_sql: ["sql", "schema"],
    search_sql_knowledge: ["query"],
    compare_queries: ["left", "right", "schema"],
    trace_query: ["sql", "schema"],
    gen: ["sql", "schema"],
  });
  assert.ok(tools.every((tool) => tool.description && tool.annotations.readOnlyHint));
});

test("each tool answers on the schema that comes with the call", async (context) => {
  const client = await connect(context);
  const call = (name, args) => answer(client, name, { schema: SCHEMA, ...args });

  assert.equal((await call("inspect_schema")).tables[0].rows, 2);
  const run = await call("execute_sql", { sql: "SELECT name, age FROM people WHERE id = 2" });
  assert.deepEqual(run.rows, [["王芳", null]]);
  const diagnosis = await call("analyze_sql", { sql: "SELECT id FROM people WHERE age = NULL" });
  assert.equal(diagnosis.findings[0].fix, "SELECT id FROM people WHERE age IS NULL");
  const trace = await call("trace_query", { sql: "SELECT id FROM people WHERE age > 1" });
  assert.deepEqual(
    trace.steps.map((step) => step.rows),
    [2, 1, 1],
  );
  const diff = await call("compare_queries", {
    left: "SELECT count(*) FROM people",
    right: "SELECT count(age) FROM people",
  });
  assert.equal(diff.verdict, "differ");
  const found = await answer(client, "search_sql_knowledge", { query: "NOT IN with NULL" });
  assert.match(found.entries[0].id, /^SQL-\d+$/);
});

test("the cases of gen give their expected results", async (context) => {
  const client = await connect(context);
  const [schema] = SCHEMA.split(";");
  const sql = "SELECT count(*) FROM people WHERE age >= 18";
  const { cases } = await answer(client, "gen", { schema, sql });
  assert.ok(cases.length > 0);
  for (const { inserts, expected } of cases) {
    const run = await answer(client, "execute_sql", { schema: `${schema};${inserts}`, sql });
    assert.deepEqual(run.rows, expected.rows);
  }
});

test("a call can name its dialect", async (context) => {
  const client = await connect(context);
  const call = { schema: SCHEMA, sql: "SELECT id / 2 FROM people WHERE id = 1" };
  assert.deepEqual((await answer(client, "execute_sql", call)).rows, [[0]]);
  const mysql = await answer(client, "execute_sql", { ...call, dialect: "mysql" });
  assert.deepEqual(mysql.rows, [[0.5]]);
});

test("the project's own files serve, as they are at each call", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "sqlattest-mcp-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const [schema, rows] = [join(folder, "schema.sql"), join(folder, "pets.csv")];
  writeFileSync(schema, "CREATE TABLE pets (name TEXT, legs INTEGER);");
  writeFileSync(rows, "name,legs\ncat,4\n");
  const client = await connect(context, schema, "--data", rows);
  const { tools } = await client.listTools();
  assert.ok(tools.every((tool) => !tool.inputSchema.required.includes("schema")));

  const call = { sql: "SELECT sum(legs) FROM pets" };
  assert.deepEqual((await answer(client, "execute_sql", call)).rows, [[4]]);
  writeFileSync(rows, "name,legs\ncat,4\nhen,2\n");
  assert.deepEqual((await answer(client, "execute_sql", call)).rows, [[6]]);
  const own = await answer(client, "inspect_schema", { schema: SCHEMA });
  assert.deepEqual(
    own.tables.map((table) => table.name),
    ["people"],
  );
});

test("a failure is a result that says why", async (context) => {
  const client = await connect(context);
  const sql = "SELECT 1";
  assert.match(await failure(client, "execute_sql", { sql }), /`schema` is missing/);
  assert.match(await failure(client, "gen", { schema: SCHEMA }), /sql/);
  assert.match(await failure(client, "gen", { schema: 1, sql }), /must be a string/);
  assert.match(await failure(client, "gen", { schema: SCHEMA, sql, dialect: "x" }), /postgres/);
  assert.match(await failure(client, "gen", { schema: "CREATE TABLE (", sql }), /schema:1/);
  assert.match(await failure(client, "gen", { schema: SCHEMA, sql: "SELECT x FROM people" }), /x/);
  await failure(client, "execute_sql", { schema: SCHEMA, sql: "DROP TABLE people" });
  await assert.rejects(client.callTool({ name: "drop" }), /no tool `drop`/);
});

test("a slow call holds up no other, and a cancelled one gets no reply", () => {
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "a" } };
  const { status, replies } = converse([execution("a", ENDLESS), execution(2, "SELECT 7"), cancel]);
  assert.equal(status, 0);
  assert.deepEqual(
    replies.map((reply) => [reply.id, reply.result.structuredContent.rows]),
    [[2, [[7]]]],
  );
});

test("bad messages get errors, and the session goes on", () => {
  const { status, replies } = converse([
    `\uFEFF${JSON.stringify(request(0, "initialize", { protocolVersion: "2025-06-18" }))}`,
    "{ not json",
    "",
    "[]",
    request(1, "resources/list"),
    { jsonrpc: "2.0", method: "notifications/unheard-of" },
    request(2, "initialize", { protocolVersion: "2024-11-05" }),
    request(3, "initialize", { protocolVersion: "1999-01-01" }),
  ]);
  assert.equal(status, 0);
  assert.deepEqual(
    replies.map((reply) => [reply.id, reply.error?.code ?? reply.result.protocolVersion]),
    [
      [0, "2025-06-18"],
      [null, -32700],
      [null, -32600],
      [1, -32601],
      [2, "2024-11-05"],
      [3, "2025-11-25"],
    ],
  );
});

test("a request that names its version needs no handshake, and is checked", () => {
  const naming = (version, capabilities) => ({
    _meta: {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": capabilities,
    },
  });
  const [list, unknown, incomplete, bare, older, handshake] = converse([
    request(1, "tools/list", naming("2026-07-28", {})),
    request(2, "tools/list", naming("2099-01-01", {})),
    request(3, "tools/list", naming("2026-07-28")),
    request(4, "server/discover"),
    request(5, "tools/list"),
    request(6, "initialize", { protocolVersion: "2026-07-28" }),
  ]).replies;
  assert.equal(list.result.resultType, "complete");
  assert.equal(list.result._meta["io.modelcontextprotocol/serverInfo"].name, "sqlattest");
  assert.equal(unknown.error.code, -32022);
  assert.equal(unknown.error.data.requested, "2099-01-01");
  assert.deepEqual(unknown.error.data.supported.slice(0, 2), ["2026-07-28", "2025-11-25"]);
  assert.deepEqual([incomplete.error.code, bare.error.code], [-32602, -32602]);
  assert.deepEqual(Object.keys(older.result), ["tools"]);
  assert.equal(handshake.result.protocolVersion, "2025-11-25");
});

test("a bad file stops it at the start", () => {
  for (const [path, message] of [
    ["missing.sql", /missing\.sql/],
    ["-", /ordinary files/],
  ]) {
    const { status, stdout, stderr } = converse([], path);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

/** Starts a call that would go on and on, and leaves the program's input open. */
function startEndless(output) {
  const child = spawn(PROGRAM, ["mcp"], { stdio: ["pipe", output, "pipe"] });
  child.stdin.write(`${JSON.stringify(execution(1, ENDLESS))}\n`);
  let errors = "";
  child.stderr.on("data", (piece) => {
    errors += piece;
  });
  return {
    child,
    ping: () => child.stdin.write(`${JSON.stringify(request(2, "ping"))}\n`),
    ending: once(child, "close").then(([status]) => [status, errors]),
  };
}

test("a full disk ends it, with the cause", async () => {
  const { ping, ending } = startEndless(openSync("/dev/full", "w"));
  ping();
  assert.deepEqual(await ending, [2, "error: cannot write a message: No space left on device\n"]);
});

test("a closed pipe ends it, with the cause", async () => {
  const { child, ping, ending } = startEndless("pipe");
  await once(child.stdout.destroy(), "close");
  ping();
  assert.deepEqual(await ending, [2, "error: cannot write a message: Broken pipe\n"]);
});

test("Ctrl-C cancels its calls, and ends it in good order", async () => {
  const { child, ping, ending } = startEndless("pipe");
  ping();
  await once(child.stdout, "data");
  child.kill("SIGINT");
  assert.deepEqual(await ending, [0, ""]);
});
