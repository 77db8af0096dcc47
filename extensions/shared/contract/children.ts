import type { SessionManager, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Host } from "../capability.ts";
import type { Children } from "../children/children.ts";
import type { Action } from "../commands.ts";
import type { ModelChoice } from "../models.ts";
import type { SettingsTable } from "../settings/settings.ts";
import type { Asker } from "./guard.ts";

/** A profile whose model the user chooses. */
export type Role = "advisor" | "scout" | "grunt";
export type Profile = Role | "spawn";

/** A capability that starts children. */
export interface Member {
	name: Profile;
	about: string;
	host: Host;
	/** A role's tools, which exist only while it has a model. */
	tools?: ToolDefinition[];
	/** Runs when they are first offered. */
	onOffer?(): Promise<void>;
	/** What it adds to the settings and the command that each role has. */
	extras?(): Promise<{
		settings: SettingsTable;
		actions: Record<string, Action>;
		status(): Promise<{ label: string; value: string }[]>;
	}>;
}

export interface Budget {
	seconds: number;
	turns: number;
	usd: number;
	/** The length of the report. */
	characters: number;
}

/** What a child is given, and may do. */
export interface Brief {
	prompt: string;
	/** Its system prompt. Default: Pi's own, with the skills. */
	instructions?: string;
	/** Pi's tools by name. One that changes things is left out unless the parent has it too. */
	tools: string[];
	/** Tools of its own. They too pass through Guard and plan mode. */
	customTools?: ToolDefinition[];
	/** It gets no `AGENTS.md` and no notes, and is not told the folder. */
	withoutProject?: boolean;
	/** Where it works. Default: where the parent does. */
	cwd?: string;
	/** The folder whose `AGENTS.md` it gets. Default: the parent's. */
	project?: string;
	place?: Omit<Asker, "asker">;
	/** Added to the environment of its commands. */
	env?: Record<string, string>;
	/** Lowers the limit of the model on one answer. */
	maxTokens?: number;
	/** Default: a new one, in memory. */
	session?: SessionManager;
	/** Its tool calls wait for this, so that its folder can be prepared while the model thinks. */
	ready?: Promise<void>;
	/** Runs before each request. What it throws ends the child. */
	beforeTurn?(): void;
	/** Runs each time that the child has reported. What it returns sends the child back to work, if `mayGoOn`. */
	review?(mayGoOn: boolean): Promise<string | undefined>;
}

export interface Assignment {
	profile: Profile;
	/** What lists show of it. */
	task: string;
	signal?: AbortSignal;
	/** Default: the role's model, or else the parent's. */
	choice?: ModelChoice;
}

export interface Ending {
	/** `spent`: a budget ran out. */
	state: "done" | "spent" | "failed" | "stopped";
	/** Follows the child's name, as in "Scout 2 ran out of time". */
	why: string;
}

export interface Outcome extends Ending {
	/** Its report, or the last thing that it said, within the budget for output. */
	text: string;
}

/** What the profiles share. The first of them to load provides it. */
export interface Hub {
	members: Member[];
	open(): Promise<Children>;
	/** Brings the roles' tools into line with the settings. */
	offer(): Promise<void>;
}

declare module "../bus.ts" {
	interface Facts {
		/** A background child that may change this project's files has begun or ended. `running` counts such children. */
		"child.background": { label: string; hasEnded: boolean; running: number };
	}
	interface Questions {
		"children.hub": () => Hub;
	}
}
