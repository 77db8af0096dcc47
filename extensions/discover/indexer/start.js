// The indexer runs outside Pi's loader, and Node itself does not strip types under `node_modules`.
import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { transformSync } from "amaro";

registerHooks({
	load(url, context, next) {
		if (!url.endsWith(".ts")) return next(url, context);
		const { code } = transformSync(readFileSync(new URL(url), "utf8"), { mode: "strip-only" });
		return { format: "module", source: code, shortCircuit: true };
	},
});
// biome-ignore lint/plugin: this is not Pi's loader
await import("./main.ts");
