import { attachFiles } from "../../state/files";
import { editSession } from "../../state/sessions";
import { askQuestion, canSubmit } from "../../state/turns";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button, FileButton } from "../common/Button";
import { ExerciseCard } from "../exercise/ExerciseCard";
import { FileChips } from "../task/FileChips";
import { TaskCard } from "../task/TaskCard";
import { Starter } from "./Starter";
import { Timeline } from "./Timeline";
import { Workspace } from "./Workspace";

function Composer({ session }: { session: Session }) {
  const { id, questionDraft } = session;
  const ask = (event: Event) => {
    event.preventDefault();
    askQuestion(id);
  };
  // While an input method is composing, Enter only picks a candidate. Safari tells by the code.
  const sends = (event: KeyboardEvent) =>
    event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
  return (
    <form class="composer" onSubmit={ask}>
      <FileChips sessionId={id} ids={session.attachmentIds} />
      <div class="composer-box">
        <FileButton
          look="quiet"
          icon="attach"
          label={t("Attach files")}
          onFiles={(files) => attachFiles(id, files)}
        />
        <textarea
          rows={1}
          aria-label={t("Follow-up question")}
          placeholder={t("Ask a follow-up question")}
          value={questionDraft}
          onInput={(event) => editSession(id, { questionDraft: event.currentTarget.value })}
          onKeyDown={(event) => sends(event) && ask(event)}
        />
        <Button
          type="submit"
          look="quiet"
          icon="send"
          label={t("Send")}
          off={!questionDraft.trim() || !canSubmit(id)}
        />
      </div>
    </form>
  );
}

export function Conversation({ session }: { session: Session }) {
  return (
    <div class="conversation">
      <div class="page">
        {session.exercise ? <ExerciseCard session={session} /> : <TaskCard session={session} />}
      </div>
      <Workspace session={session} />
      <Timeline sessionId={session.id} blank={<Starter session={session} />} />
      <div class="page">
        <Composer session={session} />
      </div>
    </div>
  );
}
