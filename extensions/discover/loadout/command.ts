import type { ToolInfo } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import type { Action } from "../../shared/commands.ts";
import { count } from "../../shared/text.ts";
import { report } from "../../shared/ui/show.ts";
import type { Report } from "../../shared/ui/views.ts";
import { type Loadout, STATES } from "./loadout.ts";

const WORDS = [...STATES, "default"];
const USAGE = `NAME ${WORDS.join("|")}`;

/** At four characters a token, as Pi estimates. */
const tokensOf = ({ name, description, parameters, promptGuidelines }: ToolInfo) =>
	Math.ceil(JSON.stringify({ name, description, parameters, promptGuidelines }).length / 4);

const visibleTools = ({ pi }: Host) => pi.getAllTools().filter(({ exposure }) => exposure !== "hidden");

function toolsReport(host: Host, loadout: Loadout): Report {
	const active = host.pi.getActiveTools();
	const tools = visibleTools(host).map((tool) => {
		const state = active.includes(tool.name) ? "active" : loadout.isLoadable(tool) ? "deferred" : "off";
		const description =
			tool.name === "search_tools" ? loadout.kinds(host.pi.getAllTools()).join(", ") : tool.description;
		return { name: tool.name, state, tokens: tokensOf({ ...tool, description }) };
	});
	const inState = (wanted: string) =>
		tools.filter(({ state }) => state === wanted).sort((one, other) => other.tokens - one.tokens);
	const total = inState("active").reduce((sum, { tokens }) => sum + tokens, 0);
	return {
		title: "Tools",
		subtitle: `about ${count(total, "token")} in every request`,
		blocks: [
			{
				kind: "table",
				columns: [{ title: "Tool" }, { title: "State" }, { title: "Tokens", align: "right" }],
				rows: STATES.flatMap(inState).map(({ name, state, tokens }) => [name, state, String(tokens)]),
			},
			{ kind: "text", tone: "muted", text: `Change one with /pylon tools ${USAGE}.` },
		],
	};
}

const OUTCOMES = {
	active: "is active in every session",
	deferred: "loads when the agent asks for it",
	off: "is off in every session, for scripts too",
};

export const toolsAction = (host: Host, loadout: Loadout): Action => ({
	about: "Show or change which tools are active, and their cost",
	usage: "[name state]",
	suggest(typed) {
		const names = visibleTools(host).map(({ name }) => name);
		const [name] = typed.split(" ");
		return typed.includes(" ") ? WORDS.map((word) => `${name} ${word}`) : names;
	},
	async run(argument) {
		await loadout.apply();
		if (!argument) return report(host, toolsReport(host, loadout));
		const [name = "", word = "", ...rest] = argument.split(/\s+/);
		if (!WORDS.includes(word.toLowerCase()) || rest.length > 0) throw new Error(`Usage: /pylon tools ${USAGE}`);
		const state = STATES.find((known) => known === word.toLowerCase());
		// A choice can be withdrawn after its tool has gone.
		if (state && !visibleTools(host).some((tool) => tool.name === name)) {
			throw new Error(`There is no tool "${name}". /pylon tools lists them.`);
		}
		if (name === "search_tools" && state === "deferred") throw new Error("search_tools cannot load itself.");
		await loadout.choose(name, state);
		await report(host, {
			title: `${name} ${state ? OUTCOMES[state] : "has its default in new sessions, and here is as it was before your choice"}.`,
		});
	},
});
