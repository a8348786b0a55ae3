import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { ask } from "../../api/http";
import type { ModelProbe } from "../../api/replies";
import { config } from "../../state/data";
import { modelRequest } from "../../state/model";
import { settingsOpen, warn } from "../../state/view";
import type { Model } from "../../store/records";
import { apiKeyFor, forgetModel, savedModel, saveModel } from "../../store/settings";
import { sentence } from "../../text/format";
import { StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { Dialog } from "../common/Dialog";
import { Field } from "../common/Field";
import { JobStatus, useJob } from "../common/job";

const OUTCOMES = new Map([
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
  const listed = models?.length ? `The server has: ${models.join(", ")}.` : "";
  return (
    <div>
      <StatusLine
        status={status === "ok" ? "success" : "model_unavailable"}
        words={OUTCOMES.get(status)}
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

  const field = (key: keyof Form, label: string, input: JSX.InputHTMLAttributes, help?: string) => (
    <Field label={label} optional={!input.required} help={help}>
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
  const share = (value: Form["share"], label: string) => (
    <label class="choice">
      <input
        type="radio"
        name="share"
        checked={form.share === value}
        onChange={() => setForm({ ...form, share: value })}
      />
      {label}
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
        "The browser would not store the model settings, so they last only while this page is open.",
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
  const tokens = { type: "number", min: 1, placeholder: "Default" };
  return (
    <Dialog title="Model settings" onClose={close}>
      <form class="stack" ref={element} onSubmit={save}>
        <p class="muted">
          Everything works without a model. A model adds explanations and answers questions, and its
          claims are checked by running them.
        </p>
        {field(
          "endpoint",
          "Endpoint",
          address,
          allowed
            ? `This server allows: ${allowed.join(", ") || "none"}.`
            : "Any chat-completions API with tool calling.",
        )}
        {field(
          "apiKey",
          "API key",
          { type: "password", autocomplete: "off" },
          "Kept in this browser, and sent only with requests for this endpoint.",
        )}
        {field("id", "Model ID", { required: true, pattern: ".*\\S.*" })}
        <div class="pair">
          {field("contextLength", "Context length", tokens)}
          {field("maxOutputTokens", "Most output tokens", tokens)}
        </div>
        <fieldset>
          <legend>The model may see</legend>
          {share("rows", "The schema, rows of my data, and attached files")}
          {share("schema", "Only the schema")}
        </fieldset>
        {tested === form && <JobStatus job={probe} doing="Testing" stoppable />}
        {tested === form && probe.value && <ProbeView probe={probe.value} />}
        <div class="actions">
          <Button type="submit" look="primary">
            Save
          </Button>
          <Button onClick={test}>Test connection</Button>
          {savedModel.value && (
            <span class="end">
              <Button look="quiet" onClick={forget}>
                Use no model
              </Button>
            </span>
          )}
        </div>
      </form>
    </Dialog>
  );
}
