import { useEffect, useState } from "preact/hooks";
import { addToData, attachFiles, looksLikeData, removeFile } from "../../state/files";
import { previewText } from "../../state/preview";
import { filesOf, record, thread } from "../../state/thread";
import { confirmation } from "../../state/view";
import { type Attachment, filesOfDataset, type Session } from "../../store/records";
import { size } from "../../text/format";
import { t } from "../../text/language";
import { Button, FileButton } from "../common/Button";
import { download } from "../common/download";
import { Fold } from "../common/Fold";
import { JobStatus, useJob, useLoad } from "../common/job";
import { EncodingChoice } from "../data/EncodingChoice";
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

/** A file of the data set has its encoding changed where the other choices about it are. */
function Text({ file, isData }: { file: Attachment; isData: boolean }) {
  const chosen = file.reading?.encoding;
  const job = useLoad((stop) => previewText(file, PREVIEW_BYTES, stop), [file.id, chosen]);
  if (!job.value) return <JobStatus job={job} doing={t("Reading")} />;
  const { text, encodings } = job.value;
  const isUnsure = !isData && (encodings || chosen);
  if (text === undefined && !isUnsure)
    return <p class="help">{t("This is not a text file, so there is no preview.")}</p>;
  const choose = (encoding?: string) =>
    record("attachments", { ...file, reading: { ...file.reading, encoding } });
  return (
    <>
      {isUnsure && <EncodingChoice preview={job.value} chosen={chosen} onChange={choose} />}
      {text !== undefined && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre class="sql preview" tabIndex={0}>
          {text}
        </pre>
      )}
      {file.content.size > PREVIEW_BYTES && (
        <p class="help">{t("The first {size}.", { size: size(PREVIEW_BYTES) })}</p>
      )}
    </>
  );
}

function roleOf(file: Attachment, session: Session): string {
  if (filesOfDataset(session.datasetId).includes(file.id)) return t("data set");
  if (session.attachmentIds.includes(file.id)) return t("with the draft");
  const sent = thread.value?.messages.some(({ attachmentIds }) => attachmentIds.includes(file.id));
  return sent ? t("with a message") : t("not in use");
}

function FileView({ file, session, open }: { file: Attachment; session: Session; open: boolean }) {
  const job = useJob<void>();
  const isData = filesOfDataset(session.datasetId).includes(file.id);
  const remove = () => {
    confirmation.value = {
      title: t("Remove this file?"),
      text: t(
        isData
          ? "{name} is deleted from this conversation and its data set."
          : "{name} is deleted from this conversation.",
        { name: file.name },
      ),
      action: t("Remove"),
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
        {looksLikeData(file) && !isData && !session.exercise && (
          <Button
            icon="data"
            off={job.running}
            onClick={() => job.start(() => addToData(session.id, [file]))}
          >
            {t("Use as data")}
          </Button>
        )}
        <Button icon="download" onClick={() => download(file.name, file.content)}>
          {t("Download")}
        </Button>
        <Button icon="trash" onClick={remove}>
          {t("Remove")}
        </Button>
      </div>
      <JobStatus job={job} doing={t("Loading the data")} />
      {PICTURES.includes(file.mimeType) ? (
        <Picture file={file} />
      ) : (
        <Text file={file} isData={isData} />
      )}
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
          {t("Attach files")}
        </FileButton>
        <span class="help">{t("or drop them on the page")}</span>
      </div>
      {files.length === 0 && (
        <p class="blank">
          {t(
            "No files yet. A text file goes with your next message, and a CSV file, SQL script or SQLite database can become the data set.",
          )}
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
