import { useRef, useState } from "preact/hooks";
import { ask } from "../../api/http";
import { knowledgeEntry, searchKnowledge } from "../../api/knowledge";
import type { KnowledgeEntry, KnowledgeExample, Run } from "../../api/replies";
import { engineOf } from "../../state/catalog";
import { upload } from "../../state/data";
import { statusOfRun } from "../../state/status";
import { t } from "../../text/language";
import { StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { Fold } from "../common/Fold";
import { Figure } from "../common/Grid";
import { JobStatus, useJob, useLoad } from "../common/job";
import { Inline, Markdown, WebLink } from "../common/Markdown";
import { Sql } from "../common/Sql";
import { useSelection } from "./selection";

/** An example with no set-up reads no table, so any data set serves. */
async function runExample(
  { setup, dialect }: KnowledgeEntry,
  sql: string,
  stop: AbortSignal,
): Promise<Run> {
  const files = [{ name: "setup.sql", content: new Blob([setup]) }];
  const data = setup.trim() ? (await upload(files, dialect)).id : "school";
  return ask<Run>("run", { data, dialect, sql }, stop);
}

/** Rows get no badge: "Success" would be an odd word for a wrong example. */
function Outcome({ run }: { run: Run }) {
  const { columns, rows, message } = run;
  if (columns && rows) return <Figure excerpt={{ title: t("Result"), columns, rows }} />;
  return <StatusLine status={statusOfRun(run)} text={message} />;
}

/** The page runs one query, on an engine that the server has. For other examples it shows the entry's own outcome. */
function canRun({ dialect, wrong, right }: KnowledgeEntry): boolean {
  const change = /^(INSERT|UPDATE|DELETE|REPLACE|CREATE|ALTER|PRAGMA|SET|BEGIN|DROP)\b/m;
  return !!engineOf(dialect)?.available && !change.test(wrong.sql) && !change.test(right.sql);
}

interface ExampleProps {
  title: string;
  tone: string;
  entry: KnowledgeEntry;
  example: KnowledgeExample;
}

function Example({ title, tone, entry, example }: ExampleProps) {
  const job = useJob<Run>();
  if (!example.sql) return null;
  const runs = canRun(entry);
  return (
    <section class="stack" aria-label={title}>
      <div class="actions">
        <span class={`tag ${tone}`}>{title}</span>
        {runs && (
          <span class="end">
            <Button
              icon="play"
              onClick={() => job.start((stop) => runExample(entry, example.sql, stop))}
            >
              {t("Run")}
            </Button>
          </span>
        )}
      </div>
      <Sql text={runs ? example.sql : `${example.sql}\n${example.outcome.replace(/^/gm, "-- ")}`} />
      <JobStatus job={job} doing={t("Running")} stoppable />
      {job.value && <Outcome run={job.value} />}
    </section>
  );
}

function EntryView({ id }: { id: string }) {
  const job = useLoad((stop) => knowledgeEntry(id, stop), [id]);
  if (!job.value) return <JobStatus job={job} doing={t("Loading")} />;
  const { title, text, scope, setup, wrong, right, source } = job.value;
  return (
    <article class="stack">
      <h2>
        <span class="muted">{job.value.id}</span> <Inline text={title} />
      </h2>
      <Markdown text={text} />
      <dl>
        <dt>{t("Scope")}</dt>
        <dd>
          <Inline text={scope} />
        </dd>
        <dt>{t("Source")}</dt>
        <dd>
          <WebLink href={source.url}>{source.work}</WebLink>, {source.place}
        </dd>
      </dl>
      {setup.trim() && (
        <Fold summary={t("The tables of the examples")}>
          <Sql text={setup} />
        </Fold>
      )}
      <Example title={t("Wrong example")} tone="bad" entry={job.value} example={wrong} />
      <Example title={t("Right example")} tone="good" entry={job.value} example={right} />
    </article>
  );
}

function Matches({ words, onChoose }: { words: string; onChoose: (id: string) => void }) {
  const job = useLoad((stop) => searchKnowledge(words, stop), [words]);
  // The last matches stay until the next arrive, so that the list does not blink with each key.
  const entries = useRef<KnowledgeEntry[] | undefined>(undefined);
  entries.current = job.value ?? entries.current;
  if (job.failure || !entries.current) return <JobStatus job={job} doing={t("Searching")} />;
  if (entries.current.length === 0) return <p class="blank">{t("No entry matches.")}</p>;
  return (
    <ul class="list" aria-label={t("Entries")}>
      {entries.current.map(({ id, title }) => (
        <li key={id}>
          <button type="button" onClick={() => onChoose(id)}>
            <span class="muted">{id}</span>{" "}
            <span>
              <Inline text={title} />
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function KnowledgeTab() {
  const [id, setId] = useSelection("knowledge");
  const [words, setWords] = useState("");
  const search = (text: string) => {
    setWords(text);
    setId(undefined);
  };
  // The button that opens or closes an entry goes away, and the focus must not go with it.
  const bar = useRef<HTMLDivElement>(null);
  const show = (chosen?: string) => {
    setId(chosen);
    requestAnimationFrame(() => bar.current?.querySelector<HTMLElement>("button, input")?.focus());
  };
  return (
    <>
      <div class="actions unwrapped" ref={bar}>
        {id && <Button icon="back" label={t("Back to the list")} onClick={() => show()} />}
        <input
          type="search"
          aria-label={t("Search the knowledge base")}
          placeholder={t("Search rules and errors")}
          value={words}
          onInput={(event) => search(event.currentTarget.value)}
        />
      </div>
      {id ? <EntryView key={id} id={id} /> : <Matches words={words.trim()} onChoose={show} />}
    </>
  );
}
