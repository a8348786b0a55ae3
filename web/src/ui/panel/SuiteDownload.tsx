import { useState } from "preact/hooks";
import type { TextFile } from "../../api/replies";
import { config } from "../../state/catalog";
import { askWithData, dataOf } from "../../state/data";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { Choice } from "../common/Choice";
import { download } from "../common/download";
import { JobStatus, useJob } from "../common/job";

const NAMES = new Map([
  ["sql", "SQL"],
  ["json", "JSON"],
  ["pgtap", "pgTAP"],
]);

/** The tests of the draft as a file. The server keeps none, so it makes them again from one seed. */
export function SuiteDownload({ session }: { session: Session }) {
  const formats = config.value?.gen_formats[session.dialect] ?? [];
  const [chosen, choose] = useState("");
  const format = formats.includes(chosen) ? chosen : (formats[0] ?? "");
  const job = useJob<void>();
  const save = async (stop: AbortSignal) => {
    const request = { sql: session.sqlDraft, format };
    const { files } = await askWithData<{ files: TextFile[] }>(
      dataOf(session),
      "gen",
      request,
      stop,
    );
    for (const { name, text } of files) download(name, new Blob([text]));
  };
  return (
    <>
      <div class="actions beside-field">
        <Choice
          label={t("Format")}
          value={format}
          options={formats.map((name) => [name, NAMES.get(name) ?? name])}
          onChange={choose}
        />
        <Button icon="download" off={job.running} onClick={() => job.start(save)}>
          {t("Download the tests")}
        </Button>
      </div>
      <JobStatus job={job} doing={t("Writing the tests")} stoppable />
    </>
  );
}
