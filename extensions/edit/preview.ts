import { existsSync } from "node:fs";
import type { Questions } from "../shared/bus.ts";
import { resolveExistingPath, resolveToolPath } from "../shared/file-changes.ts";
import type { EditInput } from "../shared/numbered.ts";
import { causeOf } from "./commit.ts";
import { displayDiff } from "./diff.ts";
import { planEdit } from "./edit.ts";
import { parsePatch } from "./patch/parse.ts";
import { patchDiff, planPatch } from "./patch/plan.ts";
import { narrow } from "./splice.ts";
import { readTarget, TextFile } from "./text-file.ts";

type Call = Parameters<Questions["edit.preview"]>;

async function diffOf(...[toolName, input, { cwd, sessionManager }]: Call): Promise<string> {
	if (toolName === "apply_patch") return patchDiff(await planPatch(parsePatch(String(input.patch)), cwd));
	if (toolName === "edit") {
		const file = await TextFile.from(await readTarget(resolveExistingPath(String(input.path), cwd)));
		return displayDiff(file, (await planEdit(file, input as unknown as EditInput, sessionManager)).splices);
	}
	if (toolName !== "write") throw new Error(`${toolName} is not a tool that changes files`);
	const path = resolveToolPath(String(input.path), cwd);
	const file = await TextFile.from(existsSync(path) ? await readTarget(path) : Buffer.alloc(0));
	const written = await TextFile.from(Buffer.from(String(input.content)));
	return displayDiff(file, narrow(1, file.lines(1, file.lineCount), written.lines(1, written.lineCount)));
}

export const preview = (...call: Call): Promise<ReturnType<Questions["edit.preview"]>> =>
	diffOf(...call).then(
		(diff) => ({ diff }),
		(error) => ({ error: causeOf(error) }),
	);
