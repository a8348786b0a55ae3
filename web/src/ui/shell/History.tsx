import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { exerciseSet } from "../../state/catalog";
import { solved } from "../../state/exercises";
import { conversations, editSession, reloadSessions, removeSession } from "../../state/sessions";
import {
  addressOf,
  confirmation,
  currentId,
  EXERCISES,
  historyOpen,
  narrow,
  openSession,
  tell,
  warn,
} from "../../state/view";
import { COMPARISON, NEW_TASK, type Session } from "../../store/records";
import { importHistory } from "../../store/transfer";
import { count, list, messageOf, when } from "../../text/format";
import { t } from "../../text/language";
import { Button, FileButton } from "../common/Button";
import { downloadHistory } from "./export";

const PAGE_ITEMS = 50;

async function importFile([file]: File[]): Promise<void> {
  if (!file) return;
  try {
    const { added, known, lackingFiles } = await importHistory(file);
    await reloadSessions(null);
    const counts = { added: count(added, "conversation"), known };
    const titles = list(lackingFiles.map(({ title }) => `“${title}”`));
    if (titles)
      warn(t("Imported {added}. The export lacks files of {titles}.", { ...counts, titles }));
    else
      tell(t(known > 0 ? "Imported {added}; {known} already here." : "Imported {added}.", counts));
  } catch (error) {
    warn(t("Nothing was imported. {reason}", { reason: messageOf(error) }));
  }
}

function askToDelete({ id, title }: Session): void {
  confirmation.value = {
    title: t("Delete this conversation?"),
    text: t("“{title}” is deleted for good, with its messages, runs and files.", { title }),
    action: t("Delete"),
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
      aria-label={t("Title")}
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
        <Button look="quiet" icon="edit" label={t("Rename")} onClick={() => setRenaming(true)} />
        <Button
          look="quiet"
          icon="download"
          label={t("Export")}
          onClick={() => downloadHistory(id)}
        />
        <Button
          look="quiet"
          icon="trash"
          label={t("Delete")}
          onClick={() => askToDelete(session)}
        />
      </div>
    </li>
  );
}

function closeOnEscape(event: KeyboardEvent): void {
  if (event.key === "Escape" && narrow.value && !event.defaultPrevented) historyOpen.value = false;
}

function Pages() {
  const set = exerciseSet.value;
  const page = (id: string) => ({
    look: "quiet" as const,
    "aria-current": currentId.value === id ? ("page" as const) : undefined,
    onClick: () => openSession(id),
  });
  return (
    <div class="pages">
      {set && (
        <Button icon="book" {...page(EXERCISES)}>
          {t("Exercises")} {solved.value.length}/{set.exercises.length}
        </Button>
      )}
      <Button icon="compare" {...page(COMPARISON)}>
        {t("Compare two statements")}
      </Button>
    </div>
  );
}

export function History() {
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(PAGE_ITEMS);
  const found = matching(conversations.value, search);
  return (
    <nav class="history" aria-label={t("History")} onKeyDown={closeOnEscape}>
      <Button icon="plus" onClick={() => openSession(NEW_TASK)}>
        {t("New task")}
      </Button>
      <Pages />
      <input
        type="search"
        aria-label={t("Search conversations")}
        placeholder={t("Search")}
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
            {t("Show more of {all}", { all: found.length.toLocaleString("en") })}
          </Button>
        )}
        {found.length === 0 && (
          <p class="blank">
            {search.trim()
              ? t("No conversation matches.")
              : t("Your conversations are kept here, in this browser.")}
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
          {t("Export all")}
        </Button>
        <FileButton look="quiet" icon="upload" accept=".json" single onFiles={importFile}>
          {t("Import")}
        </FileButton>
      </div>
    </nav>
  );
}
