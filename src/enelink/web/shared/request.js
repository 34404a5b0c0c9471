// Requests to the page's own server, which fail with a sentence for the reader.

import { say } from "./language.js";

class RequestError extends Error {
  name = "RequestError";
}

/**
 * The text of the answer. `body` is posted as JSON, and `signal` cancels the request.
 * The default wait is long because a server compiles its linker before it first answers.
 */
export async function request(address, { body, signal, seconds = 180 } = {}) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), 1000 * seconds);
  signal?.addEventListener("abort", () => stop.abort());
  let response, text;
  try {
    response = await fetch(address, { ...post, signal: stop.signal });
    text = await response.text();
  } catch {
    throw new RequestError(stop.signal.aborted ? say("the server does not answer") : say("the server cannot be reached"));
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return text;
  const { status } = response;
  const detail = response.headers.get("content-type")?.includes("json") && JSON.parse(text).detail;
  throw Object.assign(new RequestError(detail ? say(detail) : say("the server answered {status}", { status })), { status });
}
