// The servers that tests talk to. Each listens on a free port of loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const BUILD = fileURLToPath(new URL("../../../build-test", import.meta.url));
export const COURSE = fileURLToPath(new URL("../../../examples/course", import.meta.url));
export const SQLATTEST = process.env.SQLATTEST ?? join(BUILD, "src/app/sqlattest");
const CHAT_SERVER = process.env.CHAT_SERVER ?? join(BUILD, "tests/chat_server");

export interface Service {
  url: string;
  stop(): Promise<void>;
}

/** Starts a program and waits for its first line. */
async function launch(program: string, args: string[], env = {}) {
  const child = spawn(program, args, {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, ...env },
  });
  const exit = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
  if (typeof line !== "string") throw new Error(`${program} ended at once, with status ${line}`);
  const stop = async () => {
    child.kill();
    await exit;
  };
  return { line, stop };
}

export async function startServer({
  seconds = 60,
  options = [] as string[],
  env = {},
} = {}): Promise<Service> {
  const args = ["serve", "--port", "0", "--no-open", "--timeout", String(seconds)];
  // The sanitizers multiply the memory that a job takes.
  const { line, stop } = await launch(SQLATTEST, [...args, "--memory", "4096", ...options], env);
  return { url: line, stop };
}

export interface ChatRequest {
  headers: Record<string, string>;
  body: { model: string; messages: unknown[] };
}

export interface ModelServer extends Service {
  requests(): ChatRequest[];
}

/** tests/llm/chat_server.c describes the script. */
export async function startModel(script: object): Promise<ModelServer> {
  const folder = mkdtempSync(join(tmpdir(), "sqlattest-web-"));
  const [scriptFile, log] = [join(folder, "script.json"), join(folder, "requests.jsonl")];
  writeFileSync(scriptFile, JSON.stringify(script));
  writeFileSync(log, "");
  const { line, stop } = await launch(CHAT_SERVER, [scriptFile, log, "--until-eof"]);
  return {
    url: `http://127.0.0.1:${line}/v1`,
    requests: () =>
      readFileSync(log, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((text) => JSON.parse(text)),
    stop: () => stop().finally(() => rmSync(folder, { recursive: true })),
  };
}

export interface Relay extends Service {
  /** Breaks every connection, and sends new ones to `target`, or with null hangs up on them. */
  redirect(target: Service | null): void;
}

/** A port that the test holds, so that a server can fail or be replaced behind one address. */
export async function startRelay(first: Service | null): Promise<Relay> {
  let target = first;
  const clients = new Set<Socket>();
  const listener = createServer((client) => {
    if (!target) return void client.resetAndDestroy();
    const upstream = connect(Number(new URL(target.url).port), "127.0.0.1");
    clients.add(client);
    client.pipe(upstream).pipe(client);
    upstream.on("error", () => client.destroy());
    client.on("error", () => upstream.destroy());
    client.on("close", () => {
      clients.delete(client);
      upstream.destroy();
    });
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");

  const redirect = (next: Service | null) => {
    target = next;
    for (const client of clients) client.destroy();
  };
  const stop = async () => {
    redirect(null);
    await once(listener.close(), "close");
  };
  return { url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/`, redirect, stop };
}
