import { parseExactly } from "./json";
import type { TurnEvent } from "./replies";

/**
 * The server-sent events of a response, as many at a time as have arrived. A stream that breaks
 * or is stopped just ends, so the reader must look for the last event.
 */
export async function* readEvents(response: Response): AsyncGenerator<TurnEvent[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    const data = lines.filter((line) => line.startsWith("data:"));
    if (data.length > 0) yield data.map((line) => parseExactly(line.slice(5)) as TurnEvent);
  }
}
