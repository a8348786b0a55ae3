import { warn } from "../../state/view";
import { exportHistory } from "../../store/transfer";
import { messageOf } from "../../text/format";
import { t } from "../../text/language";
import { download } from "../common/download";

/** One conversation, or all of them. */
export async function downloadHistory(sessionId?: string): Promise<void> {
  const day = new Date().toISOString().slice(0, 10);
  const name = `sqlattest-${sessionId ? "conversation" : "history"}-${day}.json`;
  try {
    download(name, await exportHistory(sessionId));
  } catch (error) {
    warn(t("Nothing was exported. {reason}", { reason: messageOf(error) }));
  }
}
