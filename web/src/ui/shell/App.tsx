import { useEffect, useState } from "preact/hooks";
import { loadCatalog } from "../../state/data";
import { attachFiles } from "../../state/files";
import { currentSession } from "../../state/sessions";
import {
  addressOf,
  foldAway,
  historyOpen,
  narrow,
  openPanel,
  panel,
  settingsOpen,
} from "../../state/view";
import { NEW_TASK, type Session } from "../../store/records";
import { Panel } from "../panel/Panel";
import { NewTask } from "../task/NewTask";
import { Conversation } from "../thread/Conversation";
import { Header } from "./Header";
import { History } from "./History";
import { ModelDialog } from "./ModelDialog";
import { Confirmation, Notice, StorageBanner } from "./notices";

/** Whether files are being dragged over the page. Dropped ones are attached to the session. */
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
      if (event.type !== "drop" || !sessionId) return;
      await attachFiles(sessionId, [...event.dataTransfer.files]);
      openPanel("files");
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
  if (session) return <Conversation key={session.id} session={session} />;
  return (
    <div class="blank">
      <h1>This conversation is not in this browser</h1>
      <p>
        History stays in the browser that made it. Export it there and import it here, or{" "}
        <a href={addressOf(NEW_TASK)}>start a new task</a>.
      </p>
    </div>
  );
}

export function App() {
  const session = currentSession.value;
  const dragging = useDroppedFiles(session?.id);
  const tab = session && panel.value?.tab;
  const covered = narrow.value && (historyOpen.value || !!tab);
  useEffect(() => {
    document.title = session?.title ? `${session.title} · sqlattest` : "sqlattest";
  }, [session?.title]);
  // The data picker asks again, and says what is wrong.
  useEffect(() => void loadCatalog().catch(() => undefined), []);

  return (
    <div class="app">
      <Header />
      <StorageBanner />
      <div class="body">
        {historyOpen.value && <History />}
        <main inert={covered}>
          <Middle session={session} />
        </main>
        {covered && <div class="scrim" aria-hidden="true" onClick={foldAway} />}
        {tab && <Panel session={session} tab={tab} />}
      </div>
      {dragging && <div class="drop-zone">Drop files to attach them</div>}
      {settingsOpen.value && <ModelDialog />}
      <Confirmation />
      <Notice />
    </div>
  );
}
