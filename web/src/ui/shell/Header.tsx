import { historyOpen, openPanel, panel, settingsOpen, toggleHistory } from "../../state/view";
import { savedModel } from "../../store/settings";
import { Button } from "../common/Button";

function togglePanel(): void {
  if (panel.value) panel.value = null;
  else openPanel("data");
}

function skipToTask(): void {
  document.querySelector<HTMLElement>("main :is(textarea, .cm-content)")?.focus();
}

function openSettings(): void {
  settingsOpen.value = true;
}

export function Header() {
  return (
    <header class="top">
      <button type="button" class="button skip" onClick={skipToTask}>
        Skip to the task
      </button>
      <Button
        look="quiet"
        icon="left"
        label="History"
        aria-expanded={historyOpen.value}
        onClick={toggleHistory}
      />
      <span class="brand">
        <img src="icon.svg" alt="" width="22" height="22" />
        sqlattest
      </span>
      <span class="end ellipsis">
        <Button look="quiet" icon="model" title="Model settings" onClick={openSettings}>
          Model: {savedModel.value?.id ?? "none"}
        </Button>
      </span>
      <Button look="quiet" icon="right" aria-expanded={panel.value !== null} onClick={togglePanel}>
        Tools
      </Button>
    </header>
  );
}
