import type { Model } from "../store/records";
import { apiKeyFor, savedModel } from "../store/settings";

/** A model as the server wants it. */
export function modelRequest(model: Model, apiKey: string): object {
  return {
    endpoint: model.endpoint,
    model: model.id,
    api_key: apiKey || undefined,
    context_length: model.contextLength ?? undefined,
    max_output_tokens: model.maxOutputTokens ?? undefined,
    share: model.share,
  };
}

/** Only if it could when its conversation began, and the settings still allow it. */
export function maySeeRows(model: Model | null): boolean {
  return model?.share === "rows" && savedModel.value?.share === "rows";
}

/**
 * A request for a conversation's own model. An imported conversation may name any endpoint, so only
 * one that the user has saved here is called: for any other this gives null.
 */
export function conversationModelRequest(model: Model): object | null {
  const apiKey = apiKeyFor(model.endpoint);
  if (apiKey === undefined) return null;
  return modelRequest({ ...model, share: maySeeRows(model) ? "rows" : "schema" }, apiKey);
}

export function isSameModel(a: Model | null, b: Model | null): boolean {
  if (!a || !b) return a === b;
  return (Object.keys(a) as (keyof Model)[]).every((key) => a[key] === b[key]);
}
