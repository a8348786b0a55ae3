import {
  addToData,
  attachmentOf,
  DATA_EXTENSIONS,
  dropFromData,
  loadPasted,
  looksLikeData,
} from "../../state/files";
import { editSession } from "../../state/sessions";
import { filesOf } from "../../state/thread";
import { type Attachment, filesOfDataset, type Session } from "../../store/records";
import { size } from "../../text/format";
import { Button, FileButton } from "../common/Button";
import { Field } from "../common/Field";
import { JobStatus, useJob } from "../common/job";

/** The ways to bring one's own data, and the files that have been brought. */
export function OwnData({ session }: { session: Session }) {
  const job = useJob<void>();
  const used = filesOfDataset(session.datasetId);
  const files = filesOf(session.id).filter((file) => used.includes(file.id) || looksLikeData(file));

  const choose = (chosen: File[]) =>
    job.start(async () => {
      const added = await Promise.all(chosen.map((file) => attachmentOf(session.id, file)));
      await addToData(session.id, added);
    });
  const paste = () => job.start(() => loadPasted(session.id));
  const toggle = (file: Attachment) =>
    used.includes(file.id) ? dropFromData(file) : job.start(() => addToData(session.id, [file]));

  return (
    <div class="own-data stack">
      {files.map((file) => (
        <label key={file.id} class="choice">
          <input type="checkbox" checked={used.includes(file.id)} onChange={() => toggle(file)} />
          <span class="ellipsis">{file.name}</span>
          <span class="muted end">{size(file.content.size)}</span>
        </label>
      ))}
      <div class="actions">
        <FileButton
          icon="upload"
          accept={DATA_EXTENSIONS.join()}
          off={job.running}
          onFiles={choose}
        >
          Add files
        </FileButton>
        <span class="help">CSV files, a SQLite database or a SQL script</span>
      </div>
      <Field label="Or paste CREATE TABLE and INSERT statements">
        {(control) => (
          <textarea
            {...control}
            class="mono"
            rows={4}
            spellcheck={false}
            value={session.dataDraft}
            onInput={(event) => editSession(session.id, { dataDraft: event.currentTarget.value })}
          />
        )}
      </Field>
      {session.dataDraft.trim() && (
        <div class="actions">
          <Button look="primary" off={job.running} onClick={paste}>
            Load statements
          </Button>
        </div>
      )}
      <JobStatus job={job} doing="Loading the data" />
    </div>
  );
}
