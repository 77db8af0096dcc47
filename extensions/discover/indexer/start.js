// The indexer runs outside Pi's loader, and Node itself does not strip types under `node_modules`.
import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { isMainThread } from "node:worker_threads";
import { transformSync } from "amaro";

registerHooks({
	load(url, context, next) {
		if (!url.endsWith(".ts")) return next(url, context);
		const { code } = transformSync(readFileSync(new URL(url), "utf8"), { mode: "strip-only" });
		return { format: "module", source: code, shortCircuit: true };
	},
});
await import(isMainThread ? "./main.ts" : "./threads.ts");
