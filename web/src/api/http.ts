// Requests to the server. Each failure is an ApiError, but for a stop by the caller's signal.
import { parseExactly } from "./json";

interface ErrorBody {
  code: string;
  message: string;
  hint?: string;
  file?: string;
  line?: number;
}

export class ApiError extends Error {
  /** One of the server's codes, or "connection" if the server did not answer. */
  readonly code: string;

  constructor({ code, message, hint, file, line }: ErrorBody) {
    const place = file && file !== "sql" ? `${file}${line ? `, line ${line}` : ""}: ` : "";
    super(`${place}${message}${hint ? ` (${hint})` : ""}`);
    this.code = code;
  }
}

const BUSY_RETRIES = 3;

function unreachable(): ApiError {
  const message = "The server did not answer. Is `sqlattest serve` still running?";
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
    return new ApiError({ code: "connection", message: `The server answered ${response.status}.` });
  }
}

/** A GET if there is no body. Waits for a busy server a few times before it gives up. */
export async function send(route: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  for (let attempt = 0; ; attempt++) {
    const response = await overNetwork(fetch(`api/${route}`, { ...post, signal }), signal);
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
