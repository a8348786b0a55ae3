import { useEffect, useState } from "preact/hooks";
import { addToData, attachFiles, looksLikeData, removeFile } from "../../state/files";
import { filesOf, thread } from "../../state/thread";
import { confirmation } from "../../state/view";
import { type Attachment, filesOfDataset, type Session } from "../../store/records";
import { readText } from "../../text/decode";
import { size } from "../../text/format";
import { Button, FileButton } from "../common/Button";
import { download } from "../common/download";
import { Fold } from "../common/Fold";
import { JobStatus, useJob, useLoad } from "../common/job";
import { useSelection } from "./selection";

const PREVIEW_BYTES = 8000;

/** Not SVG, which can hold a script. */
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

function Picture({ file }: { file: Attachment }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(file.content);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [file.id]);
  return <img class="preview" src={url} alt={file.name} />;
}

function Text({ file }: { file: Attachment }) {
  const job = useLoad(() => readText(file.content, PREVIEW_BYTES), [file.id]);
  if (job.value === undefined) return <JobStatus job={job} doing="Reading" />;
  if (job.value === null)
    return <p class="help">This is not a text file, so there is no preview.</p>;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre class="sql preview" tabIndex={0}>
        {job.value}
      </pre>
      {file.content.size > PREVIEW_BYTES && <p class="help">The first {size(PREVIEW_BYTES)}.</p>}
    </>
  );
}

function roleOf(file: Attachment, session: Session): string {
  if (filesOfDataset(session.datasetId).includes(file.id)) return "data set";
  if (session.attachmentIds.includes(file.id)) return "with the draft";
  const sent = thread.value?.messages.some(({ attachmentIds }) => attachmentIds.includes(file.id));
  return sent ? "with a message" : "not in use";
}

function FileView({ file, session, open }: { file: Attachment; session: Session; open: boolean }) {
  const job = useJob<void>();
  const isData = filesOfDataset(session.datasetId).includes(file.id);
  const remove = () => {
    confirmation.value = {
      title: "Remove this file?",
      text: `${file.name} is deleted from this conversation${isData ? " and its data set" : ""}.`,
      action: "Remove",
      confirm: () => void removeFile(file),
    };
  };
  const summary = (
    <>
      <b class="ellipsis">{file.name}</b>
      <span class="muted end">
        {roleOf(file, session)} · {size(file.content.size)}
      </span>
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      <div class="actions">
        {looksLikeData(file) && !isData && (
          <Button
            icon="data"
            off={job.running}
            onClick={() => job.start(() => addToData(session.id, [file]))}
          >
            Use as data
          </Button>
        )}
        <Button icon="download" onClick={() => download(file.name, file.content)}>
          Download
        </Button>
        <Button icon="trash" onClick={remove}>
          Remove
        </Button>
      </div>
      <JobStatus job={job} doing="Loading the data" />
      {PICTURES.includes(file.mimeType) ? <Picture file={file} /> : <Text file={file} />}
    </Fold>
  );
}

export function FilesTab({ session }: { session: Session }) {
  const [selected] = useSelection("files");
  const files = filesOf(session.id);
  const open = files.find(({ id }) => id === selected) ?? files.at(-1);
  return (
    <>
      <div class="actions">
        <FileButton icon="attach" onFiles={(chosen) => attachFiles(session.id, chosen)}>
          Attach files
        </FileButton>
        <span class="help">or drop them on the page</span>
      </div>
      {files.length === 0 && (
        <p class="blank">
          No files yet. A text file goes with your next message, and a CSV file, SQL script or
          SQLite database can become the data set.
        </p>
      )}
      <div>
        {files.map((file) => (
          <FileView key={file.id} file={file} session={session} open={file === open} />
        ))}
      </div>
    </>
  );
}
