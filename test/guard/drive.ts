import { extension } from "../harness/home.ts";

export const bash = (pi, command) => pi.call("bash", { command });

/** `/ask ["guard.trust", "checks"]` puts a question on the bus, as a capability would, and shows the answer as JSON. */
export const askerExtension = () =>
	extension(`export default (pi) => pi.registerCommand("ask", { handler: async (typed, ctx) => {
		const [name, ...question] = JSON.parse(typed);
		const responders = [];
		pi.events.emit("pylon.v1." + name, responders);
		ctx.ui.notify(JSON.stringify(await responders[0](...question)));
	} });`);

/** Plan mode is on for as long as this is loaded. */
export const planExtension = () =>
	extension(
		`export default (pi) => pi.events.on("pylon.v1.plan.readOnly", (responders) => responders.push(() => true));`,
	);

export const askOf = async (pi, ...question) =>
	JSON.parse((await pi.command(`/ask ${JSON.stringify(question)}`)).split("\n").at(-1));
