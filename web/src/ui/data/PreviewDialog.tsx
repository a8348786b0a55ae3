// A file as it would be loaded, with the choices that the user may have to make.
import { useRef, useState } from "preact/hooks";
import type { Preview } from "../../api/replies";
import { preview, type previewing } from "../../state/preview";
import type { Reading } from "../../store/records";
import { count } from "../../text/format";
import { type English, t } from "../../text/language";
import { StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { Choice, type Options } from "../common/Choice";
import { Dialog } from "../common/Dialog";
import { Grid } from "../common/Grid";
import { JobStatus, useLoad } from "../common/job";
import { Sentences } from "../common/Sentences";
import { EncodingChoice } from "./EncodingChoice";

type Setting = "separator" | "dates" | "decimal";

const SETTINGS: [Setting, English, Record<string, English>][] = [
  ["separator", "Separator", { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar" }],
  [
    "dates",
    "Dates",
    { dmy: "Day first: 31/12", mdy: "Month first: 12/31", ymd: "Year first: 24/12/31" },
  ],
  ["decimal", "Decimals", { ".": "Point: 1,234.5", ",": "Comma: 1.234,5" }],
];

const TYPES: Record<string, English> = {
  text: "Text",
  integer: "Whole number",
  number: "Number",
  date: "Date",
  timestamp: "Date and time",
};

function optionsOf(table: Record<string, English>, chosen?: string): Options {
  const options: Options = Object.entries(table).map(([value, words]) => [value, t(words)]);
  return chosen ? options : [["", t("Choose…")], ...options];
}

interface Props {
  shown: Preview;
  reading: Reading;
  change: (changes: Reading) => void;
}

/** Only those that a cell of the file depends on. */
function Settings({ shown, reading, change }: Props) {
  return (
    <div class="settings">
      <EncodingChoice
        preview={shown}
        chosen={reading.encoding}
        onChange={(encoding) => change({ encoding, types: undefined })}
      />
      {SETTINGS.map(([name, label, table]) => {
        const isAsked = shown.problem?.ask === name;
        const value = reading[name] ?? (isAsked ? "" : shown[name]);
        if (value === null || value === undefined) return null;
        // Another separator makes other columns.
        const stale = name === "separator" && { types: undefined };
        return (
          <Choice
            key={name}
            label={t(label)}
            value={value}
            options={optionsOf(table, value)}
            error={isAsked && t("The file does not tell.")}
            onChange={(chosen) => change({ [name]: chosen, ...stale })}
          />
        );
      })}
      {shown.header !== undefined && <Layout shown={shown} reading={reading} change={change} />}
    </div>
  );
}

function Layout({ shown, reading, change }: Props) {
  const isAsked = shown.problem?.offer === "header" && reading.header === undefined;
  const value = isAsked ? "" : String(reading.header ?? shown.header);
  return (
    <>
      <Choice
        label={t("First row")}
        value={value}
        options={optionsOf({ true: "Column names", false: "Data" }, value)}
        error={isAsked && t("The file does not tell.")}
        onChange={(chosen) => change({ header: chosen === "true", types: undefined })}
      />
      <label class="choice">
        <input
          type="checkbox"
          checked={!!reading.as_is}
          onChange={(event) => change({ as_is: event.currentTarget.checked })}
        />
        {t("Keep totals, uneven rows and columns of one name")}
      </label>
    </>
  );
}

function Rows({ shown, reading, change }: Props) {
  const { columns = [], rows = [], problem } = shown;
  if (columns.length === 0) return null;
  const typeChooser = (index: number) => {
    const { name = "", type } = columns[index] ?? {};
    const isAsked = problem?.ask === "type" && problem.column === name;
    const value = new Map(Object.entries(reading.types ?? {})).get(name) ?? (isAsked ? "" : type);
    return (
      <select
        aria-label={t("Type of {name}", { name })}
        aria-invalid={isAsked || undefined}
        value={value}
        onChange={(event) =>
          change({ types: { ...reading.types, [name]: event.currentTarget.value } })
        }
      >
        {optionsOf(TYPES, value).map(([own, words]) => (
          <option key={own} value={own}>
            {words}
          </option>
        ))}
      </select>
    );
  };
  return (
    <figure>
      <figcaption>
        {shown.table} <span class="muted">{!problem && count(shown.row_count ?? 0, "row")}</span>
      </figcaption>
      <Grid
        result={{ columns: columns.map(({ name }) => name), rows }}
        label={t("The first rows")}
        underName={typeChooser}
      />
    </figure>
  );
}

function Problem({ problem }: Pick<Preview, "problem">) {
  if (!problem) return null;
  const { file = "", line, hint, ask, offer } = problem;
  const message = hint
    ? t("{message} ({hint})", { message: problem.message, hint })
    : problem.message;
  const text = line ? t("{file}, line {line}: {message}", { file, line, message }) : message;
  return <StatusLine status={ask || offer ? "question" : "error"} text={text} />;
}

export function PreviewDialog({ subject, first, settle }: NonNullable<typeof previewing.value>) {
  const { file } = subject;
  const [changed, setChanged] = useState<Reading>();
  const reading = changed ?? file.reading ?? {};
  const job = useLoad(
    async (stop) =>
      [
        reading,
        changed ? await preview({ ...subject, file: { ...file, reading } }, stop) : first,
      ] as const,
    [changed],
  );
  // The last preview stays until the next arrives, and with it the control that has the focus.
  const latest = useRef(first);
  const shown = job.value?.[1] ?? latest.current;
  latest.current = shown;
  const isReady = !shown.problem && (!changed || job.value?.[0] === changed);
  const props = {
    shown,
    reading,
    change: (changes: Reading) => setChanged({ ...reading, ...changes }),
  };
  return (
    <Dialog title={t("Load {name}", { name: file.name })} wide onClose={() => settle(null)}>
      <div class="stack">
        <Settings {...props} />
        {job.failure ? (
          <JobStatus job={job} doing={t("Reading")} />
        ) : (
          <Problem problem={shown.problem} />
        )}
        {shown.kind === "csv" ? (
          <Rows {...props} />
        ) : (
          shown.text && (
            <pre class="sql">{shown.text.split("\n", 10).join("\n").slice(0, 1000)}</pre>
          )
        )}
        <Sentences title={t("How it is read")} sentences={shown.notes ?? []} />
        <div class="actions dialog-foot">
          <Button look="primary" off={!isReady} onClick={() => settle(reading)}>
            {t("Load")}
          </Button>
          <Button onClick={() => settle(null)}>{t("Cancel")}</Button>
        </div>
      </div>
    </Dialog>
  );
}
