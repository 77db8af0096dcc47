import { createRequire } from "node:module";
import { load } from "../../shared/capability.ts";

export type Ink = typeof import("./report.ts");

/**
 * React picks its build from NODE_ENV as it loads, and its development build is slower and keeps a record of every
 * render. This sets the variable for one synchronous stretch, so that no child process can inherit it.
 */
function preloadProductionReact(): void {
	const requireForInk = createRequire(createRequire(import.meta.url).resolve("ink"));
	const former = process.env.NODE_ENV;
	process.env.NODE_ENV = "production";
	try {
		for (const name of ["react", "react/jsx-runtime", "react-reconciler", "react-reconciler/constants.js"])
			requireForInk(name);
	} finally {
		if (former === undefined) delete process.env.NODE_ENV;
		else process.env.NODE_ENV = former;
	}
}

export function loadInk(): Promise<Ink> {
	preloadProductionReact();
	return load(() => import("./report.ts"));
}
