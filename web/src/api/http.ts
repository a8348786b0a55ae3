// Requests to the server. Each failure is an ApiError, but for a stop by the caller's signal.
import { type English, language, t } from "../text/language";
import { parseExactly } from "./json";

interface ErrorBody {
  code: string;
  message: string;
  hint?: string;
  file?: string;
  line?: number;
}

/** What the page calls the fields of a request. The query itself needs no name. */
const FIELDS = new Map<string, English>([
  ["reference", "Reference query"],
  ["expected", "Expected rows"],
  ["why_not", "Follow a missing row"],
]);

function wordsOf({ message, hint, file, line }: ErrorBody): string {
  const whole = hint ? t("{message} ({hint})", { message, hint }) : message;
  if (!file || file === "sql") return whole;
  const field = FIELDS.get(file);
  const values = { file: field ? t(field) : file, line: line ?? 0, message: whole };
  return line ? t("{file}, line {line}: {message}", values) : t("{file}: {message}", values);
}

export class ApiError extends Error {
  /** One of the server's codes, or "connection" if the server did not answer. */
  readonly code: string;

  constructor(private readonly body: ErrorBody) {
    super(wordsOf(body));
    this.code = body.code;
  }

  /** The same error, with the name that the screen has for the field at fault. */
  naming(names: Record<string, string>): ApiError {
    const { file } = this.body;
    return new ApiError({ ...this.body, file: file && (names[file] ?? file) });
  }
}

const BUSY_RETRIES = 3;

function unreachable(): ApiError {
  const message = t("The server did not answer. Is `sqlattest serve` still running?");
  return new ApiError({ code: "connection", message });
}

async function overNetwork<T>(step: Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await step;
  } catch {
    signal?.throwIfAborted();
    throw unreachable();
  }
}

async function refusal(response: Response): Promise<ApiError> {
  try {
    return new ApiError((await response.json()).error);
  } catch {
    const message = t("The server answered {status}.", { status: response.status });
    return new ApiError({ code: "connection", message });
  }
}

/** A GET if there is no body. Waits for a busy server a few times before it gives up. */
export async function send(route: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const lang = language.peek();
  // In the address too, for the refusals that come before a body is read.
  const address = `api/${route}${route.includes("?") ? "&" : "?"}lang=${lang}`;
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...body, lang }),
  };
  for (let attempt = 0; ; attempt++) {
    const response = await overNetwork(fetch(address, { ...post, signal }), signal);
    if (response.ok) return response;
    const error = await refusal(response);
    if (error.code !== "busy" || attempt === BUSY_RETRIES) throw error;
    const seconds = Number(response.headers.get("Retry-After")) || 1;
    await new Promise((resume) => setTimeout(resume, 1000 * seconds));
  }
}

export async function readJson<T>(response: Response, signal?: AbortSignal): Promise<T> {
  return parseExactly(await overNetwork(response.text(), signal)) as T;
}

export async function ask<T>(route: string, body?: object, signal?: AbortSignal): Promise<T> {
  return readJson<T>(await send(route, body, signal), signal);
}
