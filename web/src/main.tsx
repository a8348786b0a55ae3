import { effect } from "@preact/signals";
import { render } from "preact";
import { reloadSessions } from "./state/sessions";
import { reloadThread } from "./state/thread";
import { currentId, warn } from "./state/view";
import { onChangeElsewhere } from "./store/database";
import { atRisk, clash, recover } from "./store/outbox";
import { App } from "./ui/shell/App";

// Before the first reading, so that no change falls between the two.
onChangeElsewhere((sessionId) => {
  void reloadSessions(sessionId);
  if (sessionId === currentId.value) void reloadThread();
});

await recover();
await reloadSessions(null);

currentId.subscribe(() => void reloadThread());

effect(() => {
  if (!clash.value) return;
  warn(
    `Two tabs changed the same text. The other version is in Files, as “${clash.value.fileName}”.`,
  );
  void reloadThread();
});

addEventListener("beforeunload", (event) => {
  if (atRisk()) event.preventDefault();
});

render(<App />, document.body);
