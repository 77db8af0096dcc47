// A Pi whose children have a script of their own: the parent is `script/main`, and they are `script/small`.
import { makeWorld, only } from "../../harness/home.ts";
import { call, textOf } from "../../harness/model.ts";
import { results, startPi } from "../../harness/rpc.ts";

export const ALL_ROLES = {
	"advisor.model": "script/small",
	"scout.model": "script/small",
	"grunt.model": "script/small",
};

export const toolNames = (request) => (request.tools ?? []).map((tool) => tool.function.name);
export const lastText = (request) => textOf(request.messages.at(-1).content);
/** A step that never answers. */
export const silence = () => new Promise(() => undefined);

/** `world.child(word, ...steps)` scripts the child whose newest task has that word in it. */
export async function familyWorld({ on, settings, ...options } = {}) {
	const scripts = new Map();
	function childStep(request) {
		const prompts = request.messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
		const word = prompts.flatMap((text) => [...scripts.keys()].filter((key) => text.includes(key))).at(-1);
		const step = scripts.get(word)?.shift();
		return typeof step === "function" ? step(request) : step;
	}
	const packages = on && [only(...on), ...(options.packages ?? [])];
	const world = await makeWorld({
		...options,
		...(on && { packages }),
		settings: { ...ALL_ROLES, ...settings },
		aside: childStep,
	});
	const parentSteps = [];
	function route(request) {
		world.steps.push(route);
		if (request.model === "small") return childStep(request);
		const step = parentSteps.shift();
		return typeof step === "function" ? step(request) : step;
	}
	world.steps.push(route);
	return {
		...world,
		script: (...steps) => void parentSteps.splice(0, parentSteps.length, ...steps),
		child: (word, ...steps) => void scripts.set(word, steps),
		childRequests: () => world.requests.filter(({ model }) => model === "small"),
	};
}

export async function startFamily({ world: given, args, ...options } = {}) {
	const world = given ?? (await familyWorld(options));
	const pi = await startPi({ world, args });
	return {
		...pi,
		/** Runs a slash command while the parent is busy, and returns what the user was shown. */
		async meanwhile(message) {
			const from = pi.log.length;
			await pi.send({ type: "prompt", message });
			return pi.log.slice(from).findLast(({ method }) => method === "notify")?.message;
		},
		/** Has the parent make several calls at once. */
		together: async (name, ...inputs) =>
			results(await pi.run("Go.", { calls: inputs.flatMap((input) => call(name, input).calls) })),
	};
}

/** A step that waits: `reached` settles when it is asked for, and `release(step)` answers. */
export function held() {
	const [arrival, answer] = [Promise.withResolvers(), Promise.withResolvers()];
	function step(request) {
		arrival.resolve(request);
		return answer.promise;
	}
	return { step, reached: arrival.promise, release: answer.resolve };
}
