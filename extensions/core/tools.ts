import { Type } from "typebox";

export const SETTINGS_TOOL = {
	name: "pylon_settings",
	label: "Pylon settings",
	description:
		"List, inspect or update Pylon's settings. An update needs the revision from a list, and the user confirms it.",
	parameters: Type.Object({
		action: Type.Enum(["list", "inspect", "update"], { type: "string" }),
		key: Type.Optional(Type.String()),
		value: Type.Optional(Type.String({ description: 'JSON or a bare word; "default" unsets' })),
		scope: Type.Optional(Type.Enum(["user", "project", "session"], { type: "string" })),
		revision: Type.Optional(Type.String()),
	}),
	exposure: "deferred" as const,
};

export const DOCS_TOOL = {
	name: "pylon_docs",
	label: "Pylon docs",
	description:
		"Pylon's manual: its commands, tools and settings. Give query to search, page to read, or neither to list.",
	parameters: Type.Object({ query: Type.Optional(Type.String()), page: Type.Optional(Type.String()) }),
	exposure: "deferred" as const,
	annotations: { readOnlyHint: true },
};
