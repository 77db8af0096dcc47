import { Agent, request } from "undici";

// Not Pi's dispatcher, which would send a request for this computer to the user's proxy.
const dispatcher = new Agent({ maxResponseSize: 64 * 1024 * 1024 });

interface Options {
	method?: "GET" | "POST" | "DELETE";
	headers?: Record<string, string>;
	body?: unknown;
	signal?: AbortSignal;
	seconds?: number;
}

/** For an endpoint that the user chose or Helios started. It follows no redirect. An answer that is not JSON has no `body`. */
export async function jsonRequest(url: string, { method, headers, body, signal, seconds = 20 }: Options = {}) {
	const response = await request(url, {
		dispatcher,
		method,
		headers: {
			accept: "application/json",
			...(body !== undefined && { "content-type": "application/json" }),
			...headers,
		},
		body: JSON.stringify(body),
		signal: AbortSignal.any([AbortSignal.timeout(seconds * 1000), ...(signal ? [signal] : [])]),
	});
	const text = await response.body.text();
	const isJson = String(response.headers["content-type"]).includes("json");
	return { status: response.statusCode, body: isJson ? (JSON.parse(text) as unknown) : undefined };
}
