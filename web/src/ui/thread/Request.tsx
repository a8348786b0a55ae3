import { DIALECTS } from "../../state/catalog";
import type { Message } from "../../store/records";
import { abridge, when } from "../../text/format";
import { t } from "../../text/language";
import { Fold } from "../common/Fold";
import { Sql } from "../common/Sql";
import { FileChips } from "../task/FileChips";

const VERBS = {
  diagnose: "Diagnose",
  verify: "Verify",
  question: "Ask about",
  check: "Check",
} as const;

/** What the user submitted, as it was then. */
export function Request({ message }: { message: Message }) {
  const { sql, goal, notes, datasetName, dialect } = message.inputSnapshot;
  const summary = (
    <>
      <b>{t(VERBS[message.intent])}</b>
      <code class="ellipsis">{abridge(sql, 160)}</code>
      <time class="muted end">{when(message.createdAt)}</time>
    </>
  );
  return (
    <article class="request">
      <Fold summary={summary}>
        {sql && <Sql text={sql} />}
        <dl>
          <dt>{t("Background")}</dt>
          <dd>{goal}</dd>
          {notes && (
            <>
              <dt>{t("Notes")}</dt>
              <dd>{notes}</dd>
            </>
          )}
          <dt>{t("Data")}</dt>
          <dd>
            {datasetName} ({DIALECTS[dialect]})
          </dd>
        </dl>
      </Fold>
      {message.content && <p class="question">{message.content}</p>}
      <FileChips sessionId={message.sessionId} ids={message.attachmentIds} />
    </article>
  );
}
