import { loadPasted } from "../../state/files";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { Field } from "../common/Field";
import { JobStatus, useJob } from "../common/job";
import { bound } from "../task/fields";
import { DataFiles } from "./DataFiles";

/** The ways to bring one's own data. */
export function OwnData({ session }: { session: Session }) {
  const job = useJob<void>();
  return (
    <div class="own-data stack">
      <DataFiles session={session} job={job} />
      <Field label={t("Or paste CREATE TABLE and INSERT statements")}>
        {(control) => (
          <textarea
            {...control}
            {...bound(session, "dataDraft")}
            class="mono"
            rows={4}
            spellcheck={false}
          />
        )}
      </Field>
      {session.dataDraft.trim() && (
        <div class="actions">
          <Button
            look="primary"
            off={job.running}
            onClick={() => job.start(() => loadPasted(session.id))}
          >
            {t("Load statements")}
          </Button>
        </div>
      )}
      <JobStatus job={job} doing={t("Loading the data")} />
    </div>
  );
}
