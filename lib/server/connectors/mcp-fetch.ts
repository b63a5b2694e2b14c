import { SdkErrorCode, SdkHttpError, type RequestId } from "@modelcontextprotocol/client";
import { MAX_RESULT_BYTES } from "./limits";
import { readyToParse } from "./mcp-digits";
import { tooLargeReply } from "./mcp-failure";

interface Sent {
  id?: RequestId;
  method?: string;
  params?: { _meta?: Record<string, string> };
}

/**
 * Passes a reply on as text whose numbers survive `JSON.parse`: an event stream line by line, anything else whole.
 * One that is too large is replaced by an error that says so.
 */
function bounded({ id = 0, method }: Sent, isStream: boolean): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  const exact = (text: string): Buffer =>
    Buffer.from(
      isStream
        ? text.replace(/(?<=^|[\r\n])data:([^\r\n]*)/g, (_, data) => `data:${readyToParse(data, method)}`)
        : readyToParse(text, method),
    );
  let [bytes, held] = [0, ""];
  return new TransformStream({
    transform(chunk, stream) {
      if ((bytes += chunk.length) > MAX_RESULT_BYTES) {
        const error = JSON.stringify(tooLargeReply(id));
        stream.enqueue(Buffer.from(isStream ? `\n\ndata: ${error}\n\n` : error));
        return stream.terminate();
      }
      const text = decoder.decode(chunk, { stream: true });
      const end = isStream ? Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 : 0;
      if (end) stream.enqueue(exact(held + text.slice(0, end)));
      held = end ? text.slice(end) : held + text;
    },
    flush: (stream) => stream.enqueue(exact(held)),
  });
}

/** `fetch` with a limit on the reply, no redirects, and no standing stream for messages that nobody reads. */
export async function fetchMcp(url: string | URL, init: RequestInit = {}): Promise<Response> {
  if (init.method === "GET" && !new Headers(init.headers).has("last-event-id"))
    return new Response(null, { status: 405 });
  const sent = JSON.parse(typeof init.body === "string" ? init.body : "{}") as Sent;
  const headers = new Headers(init.headers);
  // MCP carries a trace in `_meta`, and a proxy or an instrumented web server looks for it in the headers.
  for (const name of ["traceparent", "tracestate"])
    if (sent.params?._meta?.[name]) headers.set(name, sent.params._meta[name]);
  const raw = await fetch(url, { ...init, headers, redirect: "manual" });
  const isStream = /^text\/event-stream/i.test(raw.headers.get("content-type") ?? "");
  const body = raw.body?.pipeThrough(bounded(sent, isStream));
  const response = new Response(body, raw);
  if (response.ok || (response.status === 405 && init.method !== "POST")) return response;
  const [{ status }, text] = [response, await response.text().catch(() => "")];
  throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, { status, text });
}
