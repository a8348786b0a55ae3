import {
  addFilesToData,
  addToData,
  DATA_EXTENSIONS,
  dropFromData,
  looksLikeData,
} from "../../state/files";
import { filesOf } from "../../state/thread";
import { type Attachment, filesOfDataset, type Session } from "../../store/records";
import { size } from "../../text/format";
import { t } from "../../text/language";
import { Button, FileButton } from "../common/Button";
import type { Job } from "../common/job";

/** The files that are, or could be, part of the data set, and a button that adds more. */
export function DataFiles({ session, job }: { session: Session; job: Job<void> }) {
  const used = filesOfDataset(session.datasetId);
  const files = filesOf(session.id).filter((file) => used.includes(file.id) || looksLikeData(file));
  const load = (file: Attachment) => job.start(() => addToData(session.id, [file]));
  return (
    <>
      {files.map((file) => (
        <div key={file.id} class="actions unwrapped">
          <label class="choice ellipsis">
            <input
              type="checkbox"
              checked={used.includes(file.id)}
              onChange={() => (used.includes(file.id) ? dropFromData(file) : load(file))}
            />
            <span class="ellipsis">{file.name}</span>
          </label>
          <span class="muted end">{size(file.content.size)}</span>
          {(file.reading || /\.[ct]sv$/i.test(file.name)) && (
            <Button
              look="quiet"
              icon="edit"
              label={t("Change how {name} is read", { name: file.name })}
              onClick={() => load(file)}
            />
          )}
        </div>
      ))}
      <div class="actions">
        <FileButton
          icon="upload"
          accept={[...DATA_EXTENSIONS, ".txt"].join()}
          off={job.running}
          onFiles={(chosen) => job.start(() => addFilesToData(session.id, chosen))}
        >
          {t("Add files")}
        </FileButton>
        <span class="help">{t("CSV files, a SQLite database or a SQL script")}</span>
      </div>
    </>
  );
}
