import type { Bus } from "../shared/bus.ts";
import type { Child } from "../shared/children/child.ts";
import type { FolderRequest, FolderVerdict } from "../shared/contract/verify.ts";
import type { Work } from "./work.ts";

const MOST_REPAIRS = 2;
const LOGS_SHOWN = 3;

export interface Site extends Pick<FolderRequest, "root" | "place" | "env" | "names"> {
	/** Nothing, in a folder that gets no checkpoints. */
	work(): Promise<Work | undefined>;
	/** Runs after the checks, with the tree that they started from. */
	tidy?(tree: string): Promise<void>;
}

/** Runs the checks each time that a worker reports, and sends it back while they fail. */
export class Inspection {
	readonly #bus: Bus;
	readonly #child: Child;
	readonly #site: Site;
	#verdict: FolderVerdict = { results: [], notRun: "The worker did not finish." };
	#repairs = 0;

	constructor(bus: Bus, child: Child, site: Site) {
		this.#bus = bus;
		this.#child = child;
		this.#site = site;
	}

	get #failures() {
		return this.#verdict.results.filter(({ failure }) => failure);
	}

	get hasFailed(): boolean {
		return this.#failures.length > 0;
	}

	/** The outcome, for a model. */
	get text(): string {
		const { results, notRun } = this.#verdict;
		const passed = results.flatMap(({ name, failure }) => (failure ? [] : name));
		const failed = this.#failures.map(
			({ name, failure = "" }, index) =>
				`Check failed: ${name}, ${index < LOGS_SHOWN ? failure : failure.split("\n")[0]}`,
		);
		const lines = [notRun && `Checks not run. ${notRun}`, passed.length > 0 && `Checks passed: ${passed.join(", ")}`];
		return [...lines, ...failed].filter(Boolean).join("\n");
	}

	readonly review = async (mayGoOn: boolean): Promise<string | undefined> => {
		const { root, place, env, names } = this.#site;
		const { signal } = this.#child;
		this.#child.step = "running the checks";
		const work = await this.#site.work();
		const changed = work?.changes.map(({ path }) => path);
		this.#verdict =
			changed?.length === 0
				? { results: [] }
				: ((await this.#bus.ask("verify.folder", { root, place, env, names, signal, tree: work?.tree, changed })) ?? {
						results: [],
						notRun: "Verify is switched off.",
					});
		if (work && this.#verdict.results.length > 0) await this.#site.tidy?.(work.tree);
		if (!this.hasFailed || !mayGoOn || this.#repairs++ >= MOST_REPAIRS) return undefined;
		const request = `${this.text}\n\nRepair the cause without weakening a check, then give your whole report again.`;
		this.#verdict = { results: [], notRun: "They failed, and the worker did not finish its repair." };
		return request;
	};
}
