// What the model is told of each tool. This file loads at start-up, and what the tools do on their first call.

import {
	createEditToolDefinition,
	createReadToolDefinition,
	defineTool,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { load } from "../shared/capability.ts";
import type { EditInput } from "../shared/numbered.ts";
import { setting } from "../shared/settings/settings.ts";

export const SETTINGS = {
	"edit.numbered": setting({
		about: "Show line numbers in reads, and edit by line range",
		schema: (z) => z.boolean(),
		default: true,
	}),
};

/** OpenAI's models, from GPT-4.1 on, under any provider's prefix. */
export const isTrainedOnPatches = (modelId = ""): boolean =>
	/(?:^|[^a-z])(?:gpt-(?:4\.1|[5-9]|[1-9]\d(?!-turbo)|oss)|codex)/i.test(modelId);

const optionalNumber = Type.Optional(Type.Number());

export function readTool(numbered: boolean, autoResizeImages?: boolean): ToolDefinition {
	const builtIn = createReadToolDefinition(".", { autoResizeImages });
	const format = numbered ? "a [tag], then lines as N|text" : "text";
	return defineTool({
		...builtIn,
		description: `Read a text file or an image. Returns ${format}, up to 2000 lines or 50KB; page with offset (first line, from 1) and limit.`,
		parameters: Type.Object({ path: Type.String(), offset: optionalNumber, limit: optionalNumber }),
		annotations: { readOnlyHint: true },
		// Whether it is active stays as the user had it for Pi's tool.
		defaultActive: false,
		execute: async (...call) => (await load(() => import("./read.ts"))).read(builtIn, numbered, ...call),
	});
}

const BY_TEXT = "oldText (exact and unique)";
const BY_LINES = `newText (no N| prefixes; "" deletes) replaces lines start..end (inclusive), or is inserted below line \`after\` (0 = top), or replaces ${BY_TEXT}. Line numbers need the tag of the latest read or edit, and only lines you were shown. Prefer them to retyping old text.`;

export function editTool(numbered: boolean): ToolDefinition {
	const { prepareArguments, renderShell, constrainedSampling } = createEditToolDefinition(".");
	const [path, text] = [Type.String(), Type.String()];
	const byLines = { start: optionalNumber, end: optionalNumber, after: optionalNumber, oldText: Type.Optional(text) };
	return {
		name: "edit",
		label: "edit",
		description: `Edit one file. Batch its changes in one call: all refer to the file before the call, and must not overlap. ${numbered ? BY_LINES : `newText replaces ${BY_TEXT}; keep it short.`}`,
		promptSnippet: "Make targeted changes to a file",
		parameters: numbered
			? Type.Object({ path, tag: Type.Optional(text), edits: Type.Array(Type.Object({ ...byLines, newText: text })) })
			: Type.Object({ path, edits: Type.Array(Type.Object({ oldText: text, newText: text })) }),
		// Strict sampling would make the model spell out every unused field.
		constrainedSampling: !numbered && constrainedSampling,
		prepareArguments,
		renderShell,
		defaultActive: false,
		// Calls then take effect in the order asked for, and each finds the one before it in the transcript.
		executionMode: "sequential",
		execute: async (id, input, signal, _onUpdate, ctx) =>
			(await load(() => import("./edit.ts"))).edit(input as EditInput, ctx, { id, numbered, signal }),
	};
}

const PATCH_GRAMMAR = String.raw`start: "*** Begin Patch\n" (add | delete | update)+ "*** End Patch" "\n"?
add: "*** Add File: " PATH ADDED*
delete: "*** Delete File: " PATH
update: "*** Update File: " PATH ("*** Move to: " PATH)? (ANCHOR | ADDED | OLD)* "*** End of File\n"?
PATH: /[^\n]+\n/
ANCHOR: /@@[^\n]*\n/
ADDED: /\+[^\n]*\n/
OLD: /[ -][^\n]*\n/
`;

export const patchTool: ToolDefinition = defineTool({
	name: "apply_patch",
	label: "apply_patch",
	description: `Add, update, move and delete files, all or nothing:
*** Begin Patch
*** Add File: a
+line
*** Delete File: b
*** Update File: c
*** Move to: d (optional)
@@ optional line above the change
 context
-old
+new
*** End Patch`,
	parameters: Type.Object({ patch: Type.String() }),
	constrainedSampling: { type: "grammar", variants: { openai_lark: PATCH_GRAMMAR } },
	exposure: "deferred",
	executionMode: "sequential",
	execute: async (_id, { patch }, signal, _onUpdate, ctx) =>
		(await load(() => import("./patch/apply.ts"))).applyPatch(patch, ctx.cwd, signal),
});
