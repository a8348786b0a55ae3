import { render } from "preact";
import { loadCatalog } from "./state/catalog";
import { reloadSessions } from "./state/sessions";
import { reloadThread } from "./state/thread";
import { currentId, warn } from "./state/view";
import { onChangeElsewhere } from "./store/database";
import { restoreLanguage } from "./store/language";
import { atRisk, clash, recover } from "./store/outbox";
import { language, t } from "./text/language";
import { App } from "./ui/shell/App";

restoreLanguage();
addEventListener("languagechange", restoreLanguage);
language.subscribe((name) => {
  document.documentElement.lang = name === "zh" ? "zh-Hans" : name;
  loadCatalog().catch(() => undefined); // A page that needs it asks again, and says what is wrong.
});

// Before the first reading, so that no change falls between the two.
onChangeElsewhere((sessionId) => {
  void reloadSessions(sessionId);
  if (sessionId === currentId.value) void reloadThread();
});

await recover();
await reloadSessions(null);

currentId.subscribe(() => void reloadThread());

clash.subscribe((clashed) => {
  if (!clashed) return;
  const name = clashed.fileName;
  warn(t("Two tabs changed the same text. The other version is in Files, as “{name}”.", { name }));
  void reloadThread();
});

addEventListener("beforeunload", (event) => {
  if (atRisk()) event.preventDefault();
});

render(<App />, document.body);
