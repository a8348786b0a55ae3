import { dataOf, datasetName } from "../../state/data";
import { attachFiles } from "../../state/files";
import { liveJob, stopJob } from "../../state/jobs";
import { runQuery } from "../../state/runs";
import { editSession, sessionOf } from "../../state/sessions";
import { filesOf } from "../../state/thread";
import { canSubmit, submit } from "../../state/turns";
import { openPanel } from "../../state/view";
import type { Session } from "../../store/records";
import { Button, FileButton } from "../common/Button";
import { Editor } from "../editor/Editor";
import { FileChips } from "../task/FileChips";
import { TaskCard } from "../task/TaskCard";
import { Timeline } from "./Timeline";

const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** Reads the session anew, since a key may follow the last edit before the next render. */
function runDraft(sessionId: string): void {
  const session = sessionOf(sessionId);
  if (session) runQuery(dataOf(session), session.sqlDraft);
}

function Workspace({ session }: { session: Session }) {
  const { id } = session;
  const blank = !session.sqlDraft.trim();
  const running = liveJob(id, "run");
  const cannotSubmit = blank || !canSubmit(id);
  return (
    <section class="workspace" aria-label="Query">
      <Editor
        label="SQL"
        hint="SELECT …"
        value={session.sqlDraft}
        data={dataOf(session)}
        checked
        onChange={(sqlDraft) => editSession(id, { sqlDraft })}
        onRun={() => runDraft(id)}
        onDiagnose={() => submit(id, "diagnose")}
      />
      <div class="actions">
        <Button
          look="primary"
          icon={running ? "stop" : "play"}
          off={blank && !running}
          title={running ? undefined : `${MOD}+Enter`}
          onClick={() => (running ? stopJob(running) : runDraft(id))}
        >
          {running ? "Stop" : "Run"}
        </Button>
        <Button
          icon="search"
          off={cannotSubmit}
          title={`${MOD}+Shift+Enter`}
          onClick={() => submit(id, "diagnose")}
        >
          Diagnose
        </Button>
        <Button icon="shield" off={cannotSubmit} onClick={() => submit(id, "verify")}>
          Verify
        </Button>
        <span class="end ellipsis">
          <Button
            look="quiet"
            icon="data"
            title="Show the schema, or change the data"
            onClick={() => openPanel("data")}
          >
            Data: {datasetName(session.datasetId, filesOf(id))}
          </Button>
        </span>
      </div>
    </section>
  );
}

function Composer({ session }: { session: Session }) {
  const { id, questionDraft } = session;
  const ask = (event: Event) => {
    event.preventDefault();
    submit(id, "question");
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
          label="Attach files"
          onFiles={(files) => attachFiles(id, files)}
        />
        <textarea
          rows={1}
          aria-label="Follow-up question"
          placeholder="Ask a follow-up question"
          value={questionDraft}
          onInput={(event) => editSession(id, { questionDraft: event.currentTarget.value })}
          onKeyDown={(event) => sends(event) && ask(event)}
        />
        <Button
          type="submit"
          look="quiet"
          icon="send"
          label="Send"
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
        <TaskCard session={session} />
        <Workspace session={session} />
      </div>
      <Timeline sessionId={session.id} />
      <div class="page">
        <Composer session={session} />
      </div>
    </div>
  );
}
