// Whether Pylon may run a folder's own programs.

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import {
	getAgentDir,
	hasTrustRequiringProjectResources,
	ProjectTrustStore,
	parseArgs,
} from "@earendil-works/pi-coding-agent";
import { GitError, git } from "../shared/git.ts";
import { repositoryKey } from "../shared/repository-key.ts";
import { ask } from "../shared/ui/ask.ts";
import { changeStore, readStore } from "./approvals.ts";
import type { Guard } from "./guard.ts";
import { gitFolders, realPath, smallText } from "./paths/place.ts";

export interface Standing {
	/** Not set while nobody has decided. */
	trusted?: boolean;
	why: string;
}

/** Git's times are whole seconds, and file systems round. */
const SLACK_MS = 2000;

/** A repository that began here is older than its first commit. A clone, or an unpacked copy, is younger. */
async function startedHere(root: string): Promise<boolean> {
	const common = gitFolders(root).at(-1);
	// A home folder under Git holds downloads too.
	if (!common || root === realPath(homedir())) return false;
	const [firstMove = ""] = (smallText(join(common, "logs", "HEAD"), 1 << 26) ?? "").split("\n", 1);
	if (/^0+ [^\t]*\t(clone|initial pull|pull|checkout|reset)/.test(firstMove)) return false;
	const born = statSync(common).birthtimeMs;
	// Unpacking keeps the times at which files were written.
	const isUnpacked = ["HEAD", "config"].some((name) => {
		const { mtimeMs, ctimeMs } = statSync(join(common, name));
		// On macOS it also sets a folder's birth back.
		return mtimeMs < (process.platform === "darwin" ? ctimeMs : born) - SLACK_MS;
	});
	if (isUnpacked) return false;
	const roots = await git(root, ["log", "--max-parents=0", "--format=%ct", "--ignore-missing", "HEAD", "--"]);
	if (!roots) return true;
	const first = Math.max(...roots.split("\n").map(Number)) * 1000;
	return born ? first >= born - SLACK_MS && first <= Date.now() + SLACK_MS : firstMove !== "";
}

export class Trust {
	private readonly guard: Guard;
	/** The worktrees of a repository share one decision. */
	private readonly key: string;
	private local?: Promise<boolean>;
	private question?: Promise<void>;

	constructor(guard: Guard) {
		this.guard = guard;
		this.key = repositoryKey(guard.project);
	}

	async standing(): Promise<Standing> {
		const { ctx, pi } = this.guard.host;
		const flag = parseArgs(process.argv.slice(2)).projectTrustOverride;
		if (flag !== undefined) return { trusted: flag, why: `Pi was started with --${flag ? "" : "no-"}approve` };
		const own = readStore().trust[this.key];
		if (own !== undefined) return { trusted: own, why: "you decided so" };
		const saved = new ProjectTrustStore(getAgentDir()).get(ctx.cwd);
		if (saved !== null) return { trusted: saved, why: "that decision is saved in Pi" };
		// With none of Pi's own resources in the folder, Pi says "trusted" without having asked.
		const piTrusts = hasTrustRequiringProjectResources(ctx.cwd) && ctx.isProjectTrusted();
		if (piTrusts || pi.getSettings().defaultProjectTrust === "always") return { trusted: true, why: "Pi trusts it" };
		if (!(await this.guard.settings.get())["guard.askTrust"]) return { trusted: true, why: "guard.askTrust is off" };
		this.local ??= startedHere(this.guard.project).catch((error) => {
			// Git refuses a repository that another user owns.
			if (error instanceof GitError) return false;
			throw error;
		});
		return (await this.local)
			? { trusted: true, why: "it was started on this computer" }
			: { why: "it came from outside" };
	}

	/** `undefined` forgets the decision. */
	save(trusted: boolean | undefined): Promise<void> {
		this.question = undefined;
		return changeStore(({ trust: { [this.key]: _replaced, ...others } }) => ({
			trust: trusted === undefined ? others : { ...others, [this.key]: trusted },
		}));
	}

	async require(
		purpose: string,
		signal?: AbortSignal,
	): Promise<{ trusted: true } | { trusted: false; reason: string }> {
		if ((await this.standing()).trusted === undefined) {
			this.question ??= this.askUser(purpose, signal);
			await this.question;
		}
		const { trusted, why } = await this.standing();
		if (trusted) return { trusted };
		const fix = this.guard.host.ctx.hasUI ? "run /pylon trust" : "start Pi with --approve";
		return { trusted: false, reason: `This folder is not trusted: ${why}. To trust it, the user can ${fix}.` };
	}

	private async askUser(purpose: string, signal?: AbortSignal): Promise<void> {
		const text = `It came from outside, and Pylon wants to ${purpose}.`;
		const reply = await ask(
			this.guard.host,
			{
				kind: "card",
				asker: "Guard",
				title: "Trust this folder?",
				body: [
					{ kind: "code", text: this.guard.project },
					{ kind: "text", text },
				],
				choices: [
					{ id: "yes", label: "Trust it", detail: "its checks and set-up commands may run" },
					{ id: "no", label: "Do not trust it", detail: "/pylon trust changes this later" },
				],
			},
			signal,
		);
		if (reply) await this.save(reply.id === "yes");
		else if (signal?.aborted) this.question = undefined;
	}
}
