// Puts secrets back where the model wrote their masks.
import { patchSections, sectionChange } from "../../shared/file-changes.ts";
import { hasMask, MASK } from "../../shared/mask.ts";
import { smallText } from "../paths/place.ts";
import { MASK_ADVICE, mapStrings } from "./masker.ts";
import type { Secrets } from "./secrets.ts";

type Input = Record<string, unknown>;

/** A file tool's arguments with their masks restored, or the reason to refuse them. `paths` are the files it changes. */
export function restoreMasks(input: Input, cwd: string, paths: string[], secrets: Secrets): Input | string {
	if (!hasMask(JSON.stringify(input))) return input;
	let refusal: string | undefined;
	const restorer = (path: string) => {
		const values = secrets.maskedValuesOf(path);
		const before = smallText(path, 1 << 23) ?? "";
		return (text: string) =>
			text.replace(MASK, (mask, id) => {
				const value = values.get(id) ?? (before.includes(mask) ? mask : undefined);
				if (value === undefined) refusal ??= `Guard refused this: ${mask} is not from ${path}. ${MASK_ADVICE}`;
				return value ?? mask;
			});
	};
	if (typeof input.patch !== "string") {
		const restored = { ...mapStrings(input, restorer(paths[0] ?? "")), path: input.path };
		return refusal ?? restored;
	}
	const lines = input.patch.split("\n");
	for (const section of patchSections(input.patch)) {
		const restore = restorer(sectionChange(section, cwd).path);
		for (let index = section.bodyStart; index < section.bodyStart + section.body.length; index++) {
			lines[index] = restore(lines[index] ?? "");
		}
	}
	return refusal ?? { ...input, patch: lines.join("\n") };
}
