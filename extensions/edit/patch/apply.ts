import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { changedPaths, sectionChange } from "../../shared/file-changes.ts";
import type { FileDetails } from "../../shared/numbered.ts";
import { count, messageOf } from "../../shared/text.ts";
import { commit, withFilesQueued } from "../commit.ts";
import { type FilePatch, parsePatch } from "./parse.ts";
import { patchDiff, planPatch } from "./plan.ts";

const MAX_FILES_LISTED = 50;

export async function applyPatch(
	patch: string,
	cwd: string,
	signal?: AbortSignal,
): Promise<AgentToolResult<FileDetails>> {
	let sections: FilePatch[];
	try {
		sections = parsePatch(patch);
	} catch (error) {
		throw new Error(`Invalid patch: ${messageOf(error)}. Nothing was changed.`, { cause: error });
	}
	const paths = changedPaths(sections.map((section) => sectionChange(section, cwd)));
	return withFilesQueued(paths, async () => {
		const plan = await planPatch(sections, cwd, signal);
		const steps = plan.flatMap((planned) => planned.steps);
		if (!steps.length) throw new Error("The patch changes nothing: its new lines are the same as the old.");
		await commit(steps, signal).catch((error) => {
			throw new Error(`Cannot apply the patch: ${messageOf(error)}.`, { cause: error });
		});
		const lines = plan.slice(0, MAX_FILES_LISTED).map(({ title, note = "" }) => `${title}.${note}`);
		if (plan.length > lines.length)
			lines.push(`And the other ${count(plan.length - lines.length, "file")} of the patch.`);
		return {
			content: [{ type: "text", text: lines.join("\n") }],
			details: {
				summary: count(new Set(plan.map(({ revision }) => revision.path)).size, "file"),
				diff: patchDiff(plan),
				revisions: plan.map(({ revision }) => revision),
			},
		};
	});
}
