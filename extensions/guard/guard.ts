// The one policy object: the main session, child sessions, checks and jobs all act through it.
import { homedir, tmpdir } from "node:os";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { type Host, load, once } from "../shared/capability.ts";
import type { Asker, Refusal } from "../shared/contract/guard.ts";
import { resolveToolPath } from "../shared/file-changes.ts";
import { projectRoot } from "../shared/paths.ts";
import { openSettings, type Settings } from "../shared/settings/settings.ts";
import { addressFindings } from "./addresses.ts";
import { Gate, type Situation } from "./gate.ts";
import { gitFolders, type Place, realPath } from "./paths/place.ts";
import { Secrets } from "./secrets/secrets.ts";
import { SETTINGS } from "./settings.ts";

const SYSTEM_TEMPS = process.platform === "win32" ? [] : ["/tmp", "/var/tmp", "/dev/shm"];

export class Guard {
	readonly host: Host;
	readonly project: string;
	readonly settings: Settings<typeof SETTINGS>;
	readonly secrets: Secrets;
	readonly gate: Gate;
	readonly sandbox = once(async () => new (await load(() => import("./sandbox/sandbox.ts"))).Sandbox(this.host));

	constructor(host: Host) {
		this.host = host;
		this.project = realPath(projectRoot(host.ctx.cwd));
		this.settings = openSettings(host, SETTINGS);
		this.secrets = new Secrets(this.project, host.ctx.cwd);
		this.gate = new Gate(host, this.project, (text) => this.secrets.mask(text));
	}

	placeOf(asker: Asker, cwd: string, writable: string[] = []): Place {
		const real = (path: string) => realPath(resolveToolPath(path, cwd));
		const root = asker.root ? real(asker.root) : this.project;
		return {
			root,
			gitDirs: gitFolders(root),
			cwd: real(cwd),
			home: real(homedir()),
			agentDir: real(getAgentDir()),
			temps: [...new Set([tmpdir(), ...SYSTEM_TEMPS].map(real))],
			writable: asker.confined ? [] : writable.map(real),
			readOnly: (asker.readOnly ?? []).map(real),
			env: process.env,
		};
	}

	async situation(asker: Asker, cwd: string, signal?: AbortSignal): Promise<Situation> {
		const [settings] = await Promise.all([this.settings.get(), this.secrets.refresh()]);
		const place = this.placeOf(asker, cwd, settings["guard.writable"]);
		return { asker: asker.asker, confined: asker.confined, place, settings, signal };
	}

	async inPlanMode(): Promise<boolean> {
		return (await this.host.bus.ask("plan.readOnly")) === true;
	}

	async clearAddress(url: string, situation: Situation): Promise<{ allowed: true } | Refusal> {
		const findings = addressFindings(url, (text) => this.secrets.isIn(text));
		const outcome = await this.gate.decide({ text: url, findings }, situation);
		return outcome.allowed ? { allowed: true } : outcome;
	}
}
