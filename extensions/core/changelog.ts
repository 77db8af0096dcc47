import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../shared/ui/views.ts";
import { PACKAGE_ROOT } from "./roster.ts";

/** Newest first. */
export function releases(): { version: string; notes: string }[] {
	const text = readFileSync(join(PACKAGE_ROOT, "CHANGELOG.md"), "utf8");
	return [...text.matchAll(/^## \[?(\d[^\]\s]*).*\n([\s\S]*?)(?=^## |(?![\s\S]))/gm)].map(
		([, version = "", notes = ""]) => ({
			version,
			notes: notes.trim(),
		}),
	);
}

export function changelog(wanted: string): Report {
	const all = releases();
	const versions = all.map(({ version }) => version);
	if (wanted === "--list") {
		return { title: "Pylon releases", blocks: [{ kind: "list", items: versions.map((text) => ({ text })) }] };
	}
	const release = wanted ? all.find(({ version }) => version === wanted.replace(/^v/i, "")) : all[0];
	if (!release) throw new Error(`There is no release ${wanted}. Choose from: ${versions.join(", ")}.`);
	return { title: `Pylon ${release.version}`, blocks: [{ kind: "markdown", text: release.notes }] };
}
