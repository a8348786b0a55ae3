import { useId } from "preact/hooks";
import { Dialect } from "../../api/forms";
import { DIALECTS, engineOf } from "../../state/catalog";
import { editSession } from "../../state/sessions";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Inline } from "../common/Markdown";

/** Nothing, unless the server lacks the engine or has another in its place. */
function EngineNote({ dialect }: { dialect: Dialect }) {
  const engine = engineOf(dialect);
  const name = DIALECTS[dialect];
  if (engine && !engine.available) {
    const text = t(
      "The server has no {name}. Install the package `{package}` on it, and start sqlattest again.",
      { name, package: engine.install ?? "" },
    );
    return (
      <p class="callout warn" role="alert">
        <Inline text={text} />
      </p>
    );
  }
  if (!engine || engine.name === name) return null;
  return <p class="help">{t("The server has {name} for this dialect.", { name: engine.name })}</p>;
}

export function DialectPicker({ session }: { session: Session }) {
  const group = useId();
  return (
    <fieldset class="stack">
      <legend>{t("Dialect")}</legend>
      <div class="segmented">
        {Dialect.options.map((dialect) => (
          <label key={dialect}>
            <input
              type="radio"
              name={group}
              checked={dialect === session.dialect}
              onChange={() => editSession(session.id, { dialect })}
            />
            {DIALECTS[dialect]}
          </label>
        ))}
      </div>
      <EngineNote dialect={session.dialect} />
    </fieldset>
  );
}
