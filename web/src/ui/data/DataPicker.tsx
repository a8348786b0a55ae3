import { useId } from "preact/hooks";
import { builtIns, dataOf, datasetName, loadCatalog } from "../../state/data";
import { editSession } from "../../state/sessions";
import { choosingOwnData } from "../../state/view";
import { filesOfDataset, type Session } from "../../store/records";
import { JobStatus, useLoad } from "../common/job";
import { OwnData } from "./OwnData";
import { Schema } from "./Schema";

/** The choice of a data set, and its schema. */
export function DataPicker({
  session,
  expanded = false,
}: {
  session: Session;
  expanded?: boolean;
}) {
  const group = useId();
  const catalog = useLoad(async () => builtIns.value.length > 0 || loadCatalog(), []);
  const hasOwn = filesOfDataset(session.datasetId).length > 0;
  const own = hasOwn || choosingOwnData.value === session.id;
  const builtIn = builtIns.value.find(({ id }) => id === session.datasetId);

  const choose = (datasetId: string) => {
    choosingOwnData.value = null;
    editSession(session.id, { datasetId });
  };

  const chooseOwn = () => {
    choosingOwnData.value = session.id;
  };

  if (catalog.failure) return <JobStatus job={catalog} doing="Loading" />;
  return (
    <fieldset class="stack">
      <legend>Data set</legend>
      <div class="segmented">
        {builtIns.value.map(({ id, title }) => (
          <label key={id}>
            <input
              type="radio"
              name={group}
              checked={!own && id === session.datasetId}
              onChange={() => choose(id)}
            />
            {title}
          </label>
        ))}
        <label>
          <input type="radio" name={group} checked={own} onChange={chooseOwn} />
          Your own
        </label>
      </div>
      {own ? <OwnData session={session} /> : <p class="help">{builtIn?.description}</p>}
      {own && !hasOwn ? (
        <p class="help">Until you add some, queries run on {datasetName(session.datasetId, [])}.</p>
      ) : (
        <Schema data={dataOf(session)} expanded={expanded} />
      )}
    </fieldset>
  );
}
