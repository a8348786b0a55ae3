// The editor and its actions. These stand above it, where its list of completions cannot cover them.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { DIALECTS } from "../../state/catalog";
import { dataOf, datasetName } from "../../state/data";
import { liveJob, stopJobsOf } from "../../state/jobs";
import { runQuery } from "../../state/runs";
import { editSession, sessionOf } from "../../state/sessions";
import { filesOf } from "../../state/thread";
import { canSubmit, submit } from "../../state/turns";
import { justBegun, openPanel } from "../../state/view";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { Editor } from "../editor/Editor";

const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** Reads the session anew, since a key may follow the last edit before the next render. */
function run(sessionId: string, selection: string): void {
  const session = sessionOf(sessionId);
  if (session) runQuery(dataOf(session), selection || session.sqlDraft);
}

function Checks({ session: { id, sqlDraft, exercise } }: { session: Session }) {
  const off = !sqlDraft.trim() || !canSubmit(id);
  const title = `${MOD}+Shift+Enter`;
  if (exercise) {
    return (
      <Button icon="shield" off={off} title={title} onClick={() => submit(id, "check")}>
        {t("Check my answer")}
      </Button>
    );
  }
  return (
    <>
      <Button icon="search" off={off} title={title} onClick={() => submit(id, "diagnose")}>
        {t("Diagnose")}
      </Button>
      <Button icon="shield" off={off} onClick={() => submit(id, "verify")}>
        {t("Verify")}
      </Button>
    </>
  );
}

export function Workspace({ session }: { session: Session }) {
  const { id } = session;
  const holder = useRef<HTMLDivElement>(null);
  const [selection, setSelection] = useState("");
  const isRunning = liveJob(id, "run") !== undefined;
  const edit = () => {
    holder.current?.scrollIntoView({ block: "nearest" });
    holder.current?.querySelector<HTMLElement>(".cm-content")?.focus();
  };
  useLayoutEffect(() => {
    if (justBegun.peek() === id) edit();
    justBegun.value = null;
  }, []);

  const data = {
    name: datasetName(session.datasetId, filesOf(id)),
    engine: DIALECTS[session.dialect],
  };
  return (
    <>
      <section class="page toolbar actions" aria-label={t("Query")}>
        <Button
          look="primary"
          icon="play"
          off={!session.sqlDraft.trim() || isRunning}
          title={`${MOD}+Enter`}
          onClick={({ detail: clicks }) => clicks > 1 || run(id, selection)}
        >
          {selection ? t("Run selection") : t("Run")}
        </Button>
        <Checks session={session} />
        {(isRunning || liveJob(id, "reply")) && (
          <Button icon="stop" label={t("Stop")} onClick={() => stopJobsOf(id)} />
        )}
        <span class="end to-editor">
          <Button look="quiet" icon="edit" label={t("Go to the editor")} onClick={edit} />
        </span>
        <span class="end ellipsis data-name">
          <Button
            look="quiet"
            icon="data"
            title={t("Show the schema")}
            onClick={() => openPanel("data")}
          >
            {t("Data: {name} ({engine})", data)}
          </Button>
        </span>
      </section>
      <div class="page workspace" ref={holder}>
        <Editor
          label="SQL"
          hint="SELECT …"
          value={session.sqlDraft}
          data={dataOf(session)}
          checked
          onChange={(sqlDraft) => editSession(id, { sqlDraft })}
          onSelect={setSelection}
          onRun={(selected) => run(id, selected)}
          onDiagnose={() => submit(id, session.exercise ? "check" : "diagnose")}
        />
      </div>
    </>
  );
}
