// Which tools are active, deferred or off. This file loads at start-up.
import type { ToolInfo } from "@earendil-works/pi-coding-agent";
import { trackLatest } from "../../shared/branch.ts";
import { type Host, once } from "../../shared/capability.ts";
import { openSettings, setting } from "../../shared/settings/settings.ts";

export const STATES = ["active", "deferred", "off"] as const;
export type State = (typeof STATES)[number];

export const SETTINGS = {
	"discover.tools": setting<Record<string, State>>({
		about: "Tools that are active, deferred or off, by name; see /pylon tools",
		schema: (z) => z.record(z.string(), z.enum(STATES)),
		default: {},
		protected: true,
		trustsProject: () => false,
	}),
};

/** What `search_tools` calls each group of tools, and other words for it. A group loads as one. */
const GROUPS: [kind: string, members: RegExp, words: string][] = [
	["call graph", /^relationship_graph$/, "who calls uses function callers references usages imports dependencies"],
	["past sessions", /^(search_sessions|session_stats)$/, "history earlier previous conversation cost usage"],
	["memory", /^pylon_memory$/, "remember forget notes preferences"],
	["Pylon settings and docs", /^pylon_(settings|docs)$/, "configure manual help"],
	["papercuts", /^papercut$/, "friction backlog"],
	["multi-file patch", /^apply_patch$/, "diff"],
	["background jobs", /^heartbeat_/, "long running process server watch"],
	["databases", /^stateql$/, "sql sqlite postgres mysql db schema"],
	["browser", /^helios_(browser|capture)$/, "page click ui chrome screenshot window"],
	["Android", /^helios_android$/, "mobile phone emulator adb"],
	["web research", /^web_scout$/, "internet online url fetch"],
	["subagents", /^spawn_/, "delegate child agent parallel"],
	["recall", /^sieve_recall$/, "folded omitted output"],
];

export const groupOf = (name: string) => GROUPS.find(([, members]) => members.test(name));

/** Names the tools that the user deferred and the model then loaded, since Pi activates those anew at each reload. */
const ENTRY = "pylon.tools";
const MOST_NAMED = 4;

type Tool = Pick<ToolInfo, "name" | "exposure">;

export class Loadout {
	readonly #host: Host;
	readonly #settings = once(() => openSettings(this.#host, SETTINGS));
	readonly #latestEntry = trackLatest(ENTRY);
	#choices = new Map<string, State>();
	/** How each tool stood before a choice changed it, for when the choice is withdrawn. */
	readonly #wasActive = new Map<string, boolean>();

	constructor(host: Host) {
		this.#host = host;
	}

	isOff(name: string): boolean {
		return this.#choices.get(name) === "off";
	}

	isLoadable({ name, exposure }: Tool): boolean {
		const choice = this.#choices.get(name);
		return (
			exposure !== "hidden" && (choice ? choice === "deferred" : exposure === "deferred" || exposure === "codemode")
		);
	}

	/**
	 * The kinds of tool that can be loaded, whether or not they have been, so that loading changes no description.
	 * MCP servers connect late, which would change it too, and Pi's prompt already lists them.
	 */
	kinds(tools: Tool[]): string[] {
		const names = tools.filter((tool) => this.isLoadable(tool) && !/(^|_)mcp_/.test(tool.name)).map(({ name }) => name);
		const known = GROUPS.filter(([, members]) => names.some((name) => members.test(name))).map(([kind]) => kind);
		const others = names.filter((name) => !groupOf(name)).sort();
		return [...known, ...others.slice(0, MOST_NAMED), ...(others.length > MOST_NAMED ? ["others"] : [])];
	}

	#loaded(): string[] {
		const data = this.#latestEntry(this.#host.ctx.sessionManager)?.data as { loaded?: unknown } | undefined;
		return Array.isArray(data?.loaded) ? data.loaded : [];
	}

	load(names: string[]): void {
		const { pi } = this.#host;
		pi.setActiveTools([...pi.getActiveTools(), ...names]);
		const chosen = names.filter((name) => this.#choices.has(name));
		if (chosen.length > 0) pi.appendEntry(ENTRY, { version: 1, loaded: [...this.#loaded(), ...chosen] });
	}

	/** Makes the active tools follow the user's choices, whatever Pi or another extension has activated meanwhile. */
	async apply(): Promise<void> {
		this.#choices = new Map(Object.entries((await this.#settings().get())["discover.tools"]));
		if (this.#choices.size + this.#wasActive.size === 0) return;
		const { pi } = this.#host;
		const active = new Set(pi.getActiveTools());
		for (const [name, wasActive] of this.#wasActive) {
			if (this.#choices.has(name)) continue;
			active[wasActive ? "add" : "delete"](name);
			this.#wasActive.delete(name);
		}
		const deferred = pi.getAllTools().flatMap(({ name, exposure }) => (exposure === "deferred" ? name : []));
		for (const [name, choice] of this.#choices) {
			if (!this.#wasActive.has(name)) this.#wasActive.set(name, active.has(name) && !deferred.includes(name));
			const isWanted = choice === "active" || (choice === "deferred" && this.#loaded().includes(name));
			active[isWanted ? "add" : "delete"](name);
		}
		pi.setActiveTools([...active]);
	}

	/** Stores the user's choice for every session. `undefined` withdraws it. */
	async choose(name: string, state: State | undefined): Promise<void> {
		const choices = new Map(Object.entries((await this.#settings().get())["discover.tools"]));
		if (state) choices.set(name, state);
		else choices.delete(name);
		const loaded = this.#loaded().filter((other) => other !== name);
		if (loaded.length < this.#loaded().length) this.#host.pi.appendEntry(ENTRY, { version: 1, loaded });
		await this.#settings().set("discover.tools", choices.size > 0 ? Object.fromEntries(choices) : undefined);
		await this.apply();
	}
}
