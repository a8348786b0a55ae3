import { useEffect, useState } from "preact/hooks";
import { addFilesToData, attachFiles } from "../../state/files";
import { previewing } from "../../state/preview";
import { currentSession } from "../../state/sessions";
import {
  addressOf,
  currentId,
  EXERCISES,
  foldAway,
  historyOpen,
  narrow,
  openPanel,
  panel,
  settingsOpen,
  warn,
} from "../../state/view";
import { COMPARISON, NEW_TASK, type Session } from "../../store/records";
import { messageOf } from "../../text/format";
import { t } from "../../text/language";
import { ComparePage } from "../compare/ComparePage";
import { PreviewDialog } from "../data/PreviewDialog";
import { ExercisesPage } from "../exercise/ExercisesPage";
import { Panel } from "../panel/Panel";
import { NewTask } from "../task/NewTask";
import { Conversation } from "../thread/Conversation";
import { Header } from "./Header";
import { History } from "./History";
import { ModelDialog } from "./ModelDialog";
import { Confirmation, Notice, StorageBanner } from "./notices";

/** A comparison has no messages to attach files to, so there they can only be data. */
async function takeFiles(sessionId: string, files: File[]): Promise<void> {
  if (sessionId === COMPARISON) {
    return addFilesToData(sessionId, files).catch((error) => warn(messageOf(error)));
  }
  await attachFiles(sessionId, files);
  openPanel("files");
}

/** Whether files are being dragged over the page. */
function useDroppedFiles(sessionId: string | undefined): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const handle = async (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Left alone, the browser would leave the page for the file, or the editor would insert it.
      event.preventDefault();
      event.stopPropagation();
      setDragging(
        event.type === "dragover" || (event.type === "dragleave" && !!event.relatedTarget),
      );
      if (event.type === "drop" && sessionId)
        await takeFiles(sessionId, [...event.dataTransfer.files]);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, handle, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [sessionId]);
  return dragging;
}

function Middle({ session }: { session: Session | undefined }) {
  if (session?.id === NEW_TASK) return <NewTask session={session} />;
  if (session?.id === COMPARISON) return <ComparePage session={session} />;
  if (currentId.value === EXERCISES) return <ExercisesPage />;
  if (session) return <Conversation key={session.id} session={session} />;
  return (
    <div class="blank">
      <h1>{t("This conversation is not in this browser")}</h1>
      <p>{t("History stays in the browser that made it. Export it there, and import it here.")}</p>
      <a href={addressOf(NEW_TASK)}>{t("Start a new task")}</a>
    </div>
  );
}

export function App() {
  const session = currentSession.value;
  const dragging = useDroppedFiles(session?.id);
  const hasTools = session !== undefined && session.id !== COMPARISON;
  const tab = hasTools && panel.value?.tab;
  const covered = narrow.value && (historyOpen.value || !!tab);
  useEffect(() => {
    document.title = session?.title ? `${session.title} · sqlattest` : "sqlattest";
  }, [session?.title]);

  return (
    <div class="app">
      <Header hasTools={hasTools} />
      <StorageBanner />
      <div class="body">
        {historyOpen.value && <History />}
        <main inert={covered}>
          <Middle session={session} />
        </main>
        {covered && <div class="scrim" aria-hidden="true" onClick={foldAway} />}
        {tab && <Panel session={session} tab={tab} />}
      </div>
      {dragging && <div class="drop-zone">{t("Drop files to attach them")}</div>}
      {settingsOpen.value && <ModelDialog />}
      {previewing.value && (
        <PreviewDialog key={previewing.value.subject.file.id} {...previewing.value} />
      )}
      <Confirmation />
      <Notice />
    </div>
  );
}
