import { createRequire } from "node:module";

/**
 * Oxc's binary is an optional dependency, which an install can lack. Pylon must load even so, if more slowly.
 * @returns {typeof import("oxc-transform") | undefined}
 */
export function findOxc() {
	try {
		return createRequire(import.meta.url)("oxc-transform");
	} catch {
		return undefined;
	}
}

/** As `verbatimModuleSyntax` has it. */
export const OPTIONS = { typescript: { onlyRemoveTypeImports: true } };
