// Pi's loader, jiti, compiles each module with Babel when it is first imported, and caches the result in the temporary
// folder. After an install or a reboot, that holds up typing for up to 300 ms at a time. Oxc does it 25 times as fast.
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { once } from "../capability.ts";
import { pacer } from "../pacer.ts";
import { findOxc, OPTIONS } from "./oxc.js";

interface Source {
	source: string;
	filename: string;
	ts?: boolean;
	async?: boolean;
}

/** What jiti hands a module as `require`. Each extension has options of its own. */
export interface Loader extends NodeJS.Require {
	options?: { sourceMaps?: boolean; transform(source: Source): { code: string }; pace?(): unknown };
}

const compiler = once(findOxc);

/** A module as the body of jiti's async wrapper, or nothing if Oxc is missing or finds an error. */
export function compile({ source, filename }: Source): string | undefined {
	const oxc = compiler();
	const script = oxc?.transformSync(filename, source, OPTIONS);
	if (!oxc || !script || script.errors.length > 0) return undefined;
	const meta = { url: pathToFileURL(filename).href, filename, dirname: dirname(filename) };
	// Oxc writes imports and exports for Vite's module runner, whose four names are bound to jiti's here.
	return `"use strict";
const __vite_ssr_exports__ = Object.defineProperty(exports, "__esModule", { value: true });
const __vite_ssr_import__ = async (id) => {
	const imported = await jitiImport(id);
	await require.options.pace?.();
	return imported;
};
const __vite_ssr_dynamic_import__ = async (id) => jitiImport(await id);
const __vite_ssr_import_meta__ = ${JSON.stringify(meta)};
${oxc.moduleRunnerTransformSync(filename, script.code).code}`;
}

/** Babel keeps the rest, and everything with `JITI_SOURCE_MAPS=1`, which gives stack traces the source's lines. */
export function compileQuickly({ options }: Loader): void {
	if (!options || options.sourceMaps) return;
	// Left alone, the loader goes through a whole tree of imports without a pause.
	options.pace = pacer();
	const babel = options.transform;
	options.transform = (module) => {
		const code = module.ts && module.async ? compile(module) : undefined;
		return code ? { code } : babel(module);
	};
}
