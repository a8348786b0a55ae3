import { historyOpen, openPanel, panel, settingsOpen, toggleHistory } from "../../state/view";
import { chooseLanguage } from "../../store/language";
import { savedModel } from "../../store/settings";
import { language, t } from "../../text/language";
import { Button } from "../common/Button";

function togglePanel(): void {
  if (panel.value) panel.value = null;
  else openPanel("data");
}

function skipToTask(): void {
  document
    .querySelector<HTMLElement>("main :is(textarea, .cm-content, .exercises button)")
    ?.focus();
}

function openSettings(): void {
  settingsOpen.value = true;
}

/** It names the other language in that language, for one who cannot read this one. */
function LanguageSwitch() {
  const [other, name] =
    language.value === "zh" ? (["en", "English"] as const) : (["zh", "中文"] as const);
  return (
    <Button look="quiet" lang={other} onClick={() => chooseLanguage(other)}>
      {name}
    </Button>
  );
}

export function Header({ hasTools }: { hasTools: boolean }) {
  return (
    <header class="top">
      <button type="button" class="button skip" onClick={skipToTask}>
        {t("Skip to the task")}
      </button>
      <Button
        look="quiet"
        icon="left"
        label={t("History")}
        aria-expanded={historyOpen.value}
        onClick={toggleHistory}
      />
      <span class="brand">
        <img src="icon.svg" alt="" width="22" height="22" />
        <span>sqlattest</span>
      </span>
      <span class="end ellipsis">
        <Button look="quiet" icon="model" title={t("Model settings")} onClick={openSettings}>
          {t("Model: {name}", { name: savedModel.value?.id ?? t("none") })}
        </Button>
      </span>
      <LanguageSwitch />
      {hasTools && (
        <Button
          look="quiet"
          icon="right"
          aria-expanded={panel.value !== null}
          onClick={togglePanel}
        >
          {t("Tools")}
        </Button>
      )}
    </header>
  );
}
