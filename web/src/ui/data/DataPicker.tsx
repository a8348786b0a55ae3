import { useId } from "preact/hooks";
import { builtIns, engineOf, loadCatalog } from "../../state/catalog";
import { dataOf, datasetName } from "../../state/data";
import { chooseBuiltIn, chooseOwnData } from "../../state/files";
import { choosingOwnData } from "../../state/view";
import { filesOfDataset, type Session } from "../../store/records";
import { t } from "../../text/language";
import { JobStatus, useLoad } from "../common/job";
import { DialectPicker } from "./DialectPicker";
import { OwnData } from "./OwnData";
import { Schema } from "./Schema";

/** The choice of an engine and a data set, and its schema. */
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
  const name = datasetName(session.datasetId, []);

  if (catalog.failure) return <JobStatus job={catalog} doing={t("Loading")} />;
  return (
    <>
      <DialectPicker session={session} />
      <fieldset class="stack">
        <legend>{t("Data set")}</legend>
        <div class="segmented">
          {builtIns.value.map(({ id, title }) => (
            <label key={id}>
              <input
                type="radio"
                name={group}
                checked={!own && id === session.datasetId}
                onChange={() => chooseBuiltIn(session.id, id)}
              />
              {title}
            </label>
          ))}
          <label>
            <input
              type="radio"
              name={group}
              checked={own}
              onChange={() => chooseOwnData(session.id)}
            />
            {t("Your own")}
          </label>
        </div>
        {own ? <OwnData session={session} /> : <p class="help">{builtIn?.description}</p>}
        {own && !hasOwn ? (
          <p class="help">{t("Until you add some, queries run on {name}.", { name })}</p>
        ) : (
          engineOf(session.dialect)?.available !== false && (
            <Schema data={dataOf(session)} expanded={expanded} />
          )
        )}
      </fieldset>
    </>
  );
}
