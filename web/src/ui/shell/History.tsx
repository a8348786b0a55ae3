import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { conversations, editSession, reloadSessions, removeSession } from "../../state/sessions";
import {
  addressOf,
  confirmation,
  currentId,
  historyOpen,
  narrow,
  openSession,
  tell,
  warn,
} from "../../state/view";
import { NEW_TASK, type Session } from "../../store/records";
import { importHistory } from "../../store/transfer";
import { count, messageOf, when } from "../../text/format";
import { Button, FileButton } from "../common/Button";
import { downloadHistory } from "./export";

const PAGE_ITEMS = 50;

async function importFile([file]: File[]): Promise<void> {
  if (!file) return;
  try {
    const { added, known } = await importHistory(file);
    await reloadSessions(null);
    tell(`Imported ${count(added, "conversation")}${known > 0 ? `; ${known} already here` : ""}.`);
  } catch (error) {
    warn(`Nothing was imported. ${messageOf(error)}`);
  }
}

function askToDelete({ id, title }: Session): void {
  confirmation.value = {
    title: "Delete this conversation?",
    text: `“${title}” is deleted for good, with its messages, runs and files.`,
    action: "Delete",
    confirm: () => void removeSession(id),
  };
}

function matching(sessions: Session[], search: string): Session[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return sessions;
  return sessions.filter(({ title, objective, sqlDraft, dataNotes }) => {
    const text = `${title}\n${objective}\n${sqlDraft}\n${dataNotes}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** Enter or leaving the field keeps the new title, and Escape the old. */
function TitleInput({ session, onEnd }: { session: Session; onEnd: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.select(), []);
  const end = (title: string) => {
    if (title && title !== session.title) editSession(session.id, { title });
    onEnd();
  };
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") event.currentTarget.value = session.title;
    event.currentTarget.closest("li")?.querySelector("a")?.focus();
  };
  return (
    <input
      ref={input}
      aria-label="Title"
      defaultValue={session.title}
      onKeyDown={onKeyDown}
      onBlur={(event) => end(event.currentTarget.value.trim())}
    />
  );
}

function Item({ session, current }: { session: Session; current: boolean }) {
  const [renaming, setRenaming] = useState(false);
  const { id, title } = session;
  const open = (event: MouseEvent) =>
    event.ctrlKey || event.metaKey || event.shiftKey || openSession(id);
  return (
    <li class={current ? "current" : undefined}>
      <a href={addressOf(id)} aria-current={current ? "page" : undefined} onClick={open}>
        <span class="ellipsis">{title}</span>
        <time class="help">{when(session.updatedAt)}</time>
      </a>
      {renaming && <TitleInput session={session} onEnd={() => setRenaming(false)} />}
      <div class="item-actions">
        <Button look="quiet" icon="edit" label="Rename" onClick={() => setRenaming(true)} />
        <Button look="quiet" icon="download" label="Export" onClick={() => downloadHistory(id)} />
        <Button look="quiet" icon="trash" label="Delete" onClick={() => askToDelete(session)} />
      </div>
    </li>
  );
}

function closeOnEscape(event: KeyboardEvent): void {
  if (event.key === "Escape" && narrow.value && !event.defaultPrevented) historyOpen.value = false;
}

export function History() {
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(PAGE_ITEMS);
  const found = matching(conversations.value, search);
  return (
    <nav class="history" aria-label="History" onKeyDown={closeOnEscape}>
      <Button icon="plus" onClick={() => openSession(NEW_TASK)}>
        New task
      </Button>
      <input
        type="search"
        aria-label="Search conversations"
        placeholder="Search"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <div class="history-list">
        <ul>
          {found.slice(0, shown).map((session) => (
            <Item key={session.id} session={session} current={session.id === currentId.value} />
          ))}
        </ul>
        {found.length > shown && (
          <Button look="quiet" onClick={() => setShown(2 * shown)}>
            Show more of {found.length.toLocaleString("en")}
          </Button>
        )}
        {found.length === 0 && (
          <p class="blank">
            {search.trim()
              ? "No conversation matches."
              : "Your conversations are kept here, in this browser."}
          </p>
        )}
      </div>
      <div class="actions">
        <Button
          look="quiet"
          icon="download"
          off={conversations.value.length === 0}
          onClick={() => downloadHistory()}
        >
          Export all
        </Button>
        <FileButton look="quiet" icon="upload" accept=".json" single onFiles={importFile}>
          Import
        </FileButton>
      </div>
    </nav>
  );
}
