// What `STRIP_TYPES` has Node load first, which is why it and `oxc.js` are JavaScript.
import { readFileSync } from "node:fs";
import { registerHooks, stripTypeScriptTypes } from "node:module";
import { findOxc, OPTIONS } from "./oxc.js";

const oxc = findOxc();

registerHooks({
	load(url, context, next) {
		if (!url.endsWith(".ts")) return next(url, context);
		const text = readFileSync(new URL(url), "utf8");
		const script = oxc?.transformSync(url, text, OPTIONS);
		const source = script?.errors.length === 0 ? script.code : stripTypeScriptTypes(text);
		return { format: "module", source, shortCircuit: true };
	},
});
