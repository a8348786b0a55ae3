// What a round tells the server, which remembers nothing of the earlier ones.
import { loadStore } from "../store/history";
import type { Message, Session, Snapshot } from "../store/records";
import type { DataRef } from "./data";
import { ATTACHED_BYTES, previewText } from "./preview";

export interface Round {
  session: Session;
  earlier: Message[];
  request: Message;
}

export function dataOfMessage({ sessionId, inputSnapshot }: Message): DataRef {
  return { sessionId, datasetId: inputSnapshot.datasetId, dialect: inputSnapshot.dialect };
}

export function taskOf({ sql, goal, notes, reference, expected }: Snapshot): object {
  const given = Object.entries({ goal, notes, reference, expected }).filter(([, text]) =>
    text.trim(),
  );
  return { sql, ...Object.fromEntries(given) };
}

/** The rounds that were answered. A reply that saw rows may quote them, and is withheld with them. */
export function historyOf(messages: Message[], withRows: boolean): object[] {
  const said = ({ role, content, transcript, inputSnapshot }: Message) =>
    role === "assistant" ? transcript : content || `Check this query:\n${inputSnapshot.sql}`;
  const answered = messages.filter((message, index) => {
    const reply = message.role === "user" ? messages[index + 1] : message;
    return reply?.transcript && (withRows || !reply.sawRows);
  });
  return answered.map((message) => ({ role: message.role, content: said(message) }));
}

/** The text files of this round and the earlier ones. */
export async function attachmentsOf(round: Round, stop: AbortSignal): Promise<object[]> {
  const ids = [...round.earlier, round.request].flatMap((message) => message.attachmentIds);
  const files = await loadStore("attachments", round.session.id);
  const texts = files
    .filter(({ id }) => ids.includes(id))
    .map(async (file) => ({
      name: file.name,
      text: (await previewText(file, ATTACHED_BYTES, stop)).text,
    }));
  return (await Promise.all(texts)).filter(({ text }) => text);
}
