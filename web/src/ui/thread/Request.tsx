import type { Message } from "../../store/records";
import { abridge, when } from "../../text/format";
import { Fold } from "../common/Fold";
import { Sql } from "../common/Sql";
import { FileChips } from "../task/FileChips";

const VERBS = { diagnose: "Diagnose", verify: "Verify", question: "Ask about" };

/** What the user submitted, as it was then. */
export function Request({ message }: { message: Message }) {
  const { sql, goal, notes, datasetName } = message.inputSnapshot;
  const summary = (
    <>
      <b>{VERBS[message.intent]}</b>
      <code class="ellipsis">{abridge(sql, 160)}</code>
      <time class="muted end">{when(message.createdAt)}</time>
    </>
  );
  return (
    <article class="request">
      <Fold summary={summary}>
        {sql && <Sql text={sql} />}
        <dl>
          <dt>Background</dt>
          <dd>{goal}</dd>
          {notes && (
            <>
              <dt>Notes</dt>
              <dd>{notes}</dd>
            </>
          )}
          <dt>Data</dt>
          <dd>{datasetName}</dd>
        </dl>
      </Fold>
      {message.content && <p class="question">{message.content}</p>}
      <FileChips sessionId={message.sessionId} ids={message.attachmentIds} />
    </article>
  );
}
