import { once } from "node:events";
import { createServer } from "node:http";
import { only } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { stopLater } from "../harness/scratch.ts";

/** Serves `pages` on loopback: HTML by path, or a function of the request and the response. */
export async function serve(pages) {
	const site = { requests: [], connections: 0 };
	const server = createServer((request, response) => {
		site.requests.push(request);
		const path = request.url.split("?")[0];
		const page = pages[path];
		if (typeof page === "function") return page(request, response);
		const status = page ? 200 : path === "/favicon.ico" ? 204 : 404;
		response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(page);
	});
	server.on("connection", () => site.connections++);
	await once(server.listen(0, "127.0.0.1"), "listening");
	stopLater(() => server.close().closeAllConnections());
	const { port } = server.address();
	return Object.assign(site, { port, url: `http://127.0.0.1:${port}` });
}

const PI_SETTINGS = {
	defaultTools: ["helios_browser", "helios_android", "helios_capture"],
	images: { autoResize: false },
};

export async function startHelios({ on = [], packages = [], ...options } = {}) {
	const pi = await startPi({ packages: [only("helios", ...on), ...packages], piSettings: PI_SETTINGS, ...options });
	return {
		...pi,
		browser: (action, input) => pi.call("helios_browser", { action, ...input }),
		android: (action, input) => pi.call("helios_android", { action, ...input }),
		/** The newest picture in a tool's result, as PNG bytes. */
		picture() {
			const blocks = pi.log.flatMap((event) => (event.type === "tool_execution_end" ? event.result.content : []));
			return Buffer.from(blocks.findLast(({ type }) => type === "image").data, "base64");
		},
	};
}

/** The reference of the link or control with this name. */
export function refOf(text, name) {
	const found = new RegExp(`(?:"${name}" |\\[${name}\\]\\()(e\\d+)`).exec(text);
	if (!found) throw new Error(`No "${name}" in:\n${text}`);
	return found[1];
}
