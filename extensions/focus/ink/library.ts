// Ink's entry point also loads everything that runs an app, and holds up typing for 250 ms. These are the three parts
// that draw, loaded in short steps. They are files inside Ink, which is why its version is pinned.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type * as Ink from "ink";
import { pause } from "../../shared/pacer.ts";

const entry = createRequire(import.meta.url).resolve("ink");

/**
 * React picks its build from NODE_ENV as it loads, and its development build is slower and keeps a record of every
 * render. This sets the variable for one synchronous stretch, so that no child process can inherit it.
 */
function productionReact(): typeof import("react") {
	const requireForInk = createRequire(entry);
	const former = process.env.NODE_ENV;
	process.env.NODE_ENV = "production";
	try {
		for (const name of ["react/jsx-runtime", "react-reconciler", "react-reconciler/constants.js"]) requireForInk(name);
		return requireForInk("react");
	} finally {
		if (former === undefined) delete process.env.NODE_ENV;
		else process.env.NODE_ENV = former;
	}
}

async function part(name: string) {
	await pause();
	return (await import(new URL(`${name}.js`, pathToFileURL(entry)).href)).default;
}

export const { createElement } = productionReact();
// The slow ones first: the layout engine, and the patterns that measure text.
for (const name of ["styles", "measure-text", "wrap-text"]) await part(name);
export const Box: typeof Ink.Box = await part("components/Box");
export const Text: typeof Ink.Text = await part("components/Text");
export const renderToString: typeof Ink.renderToString = await part("render-to-string");
// The first frames are slow too: React warms up, and those patterns are compiled, twice, for text that is not ASCII.
for (const sample of ["a", "✓", "…"]) {
	await pause();
	renderToString(createElement(Text, null, sample));
}
await pause();
