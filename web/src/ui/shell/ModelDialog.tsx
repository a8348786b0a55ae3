import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { ask } from "../../api/http";
import type { ModelProbe } from "../../api/replies";
import { config } from "../../state/catalog";
import { modelRequest } from "../../state/model";
import { settingsOpen, warn } from "../../state/view";
import type { Model } from "../../store/records";
import { apiKeyFor, forgetModel, savedModel, saveModel } from "../../store/settings";
import { list, sentence } from "../../text/format";
import { type English, t } from "../../text/language";
import { StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { Dialog } from "../common/Dialog";
import { Field } from "../common/Field";
import { JobStatus, useJob } from "../common/job";

const OUTCOMES = new Map<string, English>([
  ["ok", "Connected"],
  ["unreachable", "Unreachable"],
  ["bad_key", "Bad API key"],
  ["unknown_model", "Unknown model"],
  ["no_tool_calling", "No tool calling"],
  ["no_quota", "Out of quota"],
  ["timed_out", "Timeout"],
]);

function savedForm() {
  const model = savedModel.value;
  return {
    endpoint: model?.endpoint ?? "",
    apiKey: (model && apiKeyFor(model.endpoint)) ?? "",
    id: model?.id ?? "",
    contextLength: String(model?.contextLength ?? ""),
    maxOutputTokens: String(model?.maxOutputTokens ?? ""),
    share: model?.share ?? "rows",
  };
}

type Form = ReturnType<typeof savedForm>;

function modelOf(form: Form): Model {
  return {
    endpoint: form.endpoint.trim(),
    id: form.id.trim(),
    contextLength: Number(form.contextLength) || null,
    maxOutputTokens: Number(form.maxOutputTokens) || null,
    share: form.share,
  };
}

/** A saved key does not follow the user to another endpoint. */
function edited(form: Form, key: keyof Form, value: string): Form {
  const savedKey = (endpoint: string) => apiKeyFor(endpoint.trim()) ?? "";
  const moves = key === "endpoint" && form.apiKey === savedKey(form.endpoint);
  return { ...form, ...(moves && { apiKey: savedKey(value) }), [key]: value };
}

function close(): void {
  settingsOpen.value = false;
}

function ProbeView({ probe: { status, message, hint, models } }: { probe: ModelProbe }) {
  const listed = models?.length ? t("The server has: {models}.", { models: list(models) }) : "";
  const outcome = OUTCOMES.get(status);
  return (
    <div>
      <StatusLine
        status={status === "ok" ? "success" : "model_unavailable"}
        words={outcome && t(outcome)}
        text={sentence(message)}
      />
      <p class="help">
        {hint && sentence(hint)} {listed}
      </p>
    </div>
  );
}

export function ModelDialog() {
  const element = useRef<HTMLFormElement>(null);
  const [form, setForm] = useState(savedForm);
  const [tested, setTested] = useState<Form | null>(null);
  const probe = useJob<ModelProbe>();
  const allowed = config.value?.endpoints;

  const field = (
    key: keyof Form,
    label: English,
    input: JSX.InputHTMLAttributes,
    help?: string,
  ) => (
    <Field label={t(label)} optional={!input.required} help={help}>
      {(control) => (
        <input
          {...control}
          {...input}
          spellcheck={false}
          value={form[key]}
          onInput={(event) => setForm(edited(form, key, event.currentTarget.value))}
        />
      )}
    </Field>
  );
  const share = (value: Form["share"], label: English) => (
    <label class="choice">
      <input
        type="radio"
        name="share"
        checked={form.share === value}
        onChange={() => setForm({ ...form, share: value })}
      />
      {t(label)}
    </label>
  );
  const test = () => {
    if (!element.current?.reportValidity()) return;
    setTested(form);
    const model = modelRequest(modelOf(form), form.apiKey.trim());
    probe.start((stop) => ask("model/test", { model }, stop));
  };
  const save = (event: Event) => {
    event.preventDefault();
    if (!saveModel(modelOf(form), form.apiKey.trim())) {
      warn(
        t(
          "The browser would not store the model settings, so they last only while this page is open.",
        ),
      );
    }
    close();
  };
  const forget = () => {
    forgetModel();
    close();
  };

  // A password in the address would reach history and its exports.
  const address = {
    type: "url",
    required: true,
    pattern: "https?://[^@]*",
    placeholder: "http://localhost:11434/v1",
  };
  const tokens = { type: "number", min: 1, placeholder: t("Default") };
  return (
    <Dialog title={t("Model settings")} onClose={close}>
      <form class="stack" ref={element} onSubmit={save}>
        <p class="muted">
          {t(
            "Everything works without a model. A model adds explanations and answers questions, and its claims are checked by running them.",
          )}
        </p>
        {field(
          "endpoint",
          "Endpoint",
          address,
          allowed
            ? t("This server allows: {endpoints}.", { endpoints: list(allowed) || t("none") })
            : t("Any chat-completions API with tool calling."),
        )}
        {field(
          "apiKey",
          "API key",
          { type: "password", autocomplete: "off" },
          t("Kept in this browser, and sent only with requests for this endpoint."),
        )}
        {field("id", "Model ID", { required: true, pattern: ".*\\S.*" })}
        <div class="pair">
          {field("contextLength", "Context length", tokens)}
          {field("maxOutputTokens", "Most output tokens", tokens)}
        </div>
        <fieldset>
          <legend>{t("The model may see")}</legend>
          {share("rows", "The schema, rows of my data, and attached files")}
          {share("schema", "Only the schema")}
        </fieldset>
        {tested === form && <JobStatus job={probe} doing={t("Testing")} stoppable />}
        {tested === form && probe.value && <ProbeView probe={probe.value} />}
        <div class="actions">
          <Button type="submit" look="primary">
            {t("Save")}
          </Button>
          <Button onClick={test}>{t("Test connection")}</Button>
          {savedModel.value && (
            <span class="end">
              <Button look="quiet" onClick={forget}>
                {t("Use no model")}
              </Button>
            </span>
          )}
        </div>
      </form>
    </Dialog>
  );
}
