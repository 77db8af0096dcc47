// Four extensions load this file at start-up: keep it small.
import { existsSync } from "node:fs";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { type Host, load, once } from "../capability.ts";
import type { Hub, Member } from "../contract/children.ts";

/** Takes on what exists once, whichever of the profiles are on: the runner, `/agents` and the roles' tools. */
function lead(host: Host): Hub {
	const { pi, bus } = host;
	const members: Member[] = [];
	const open = once(async () => new (await load(() => import("./children.ts"))).Children(host));
	const offerer = once(async () => (await load(() => import("./offer.ts"))).createOfferer(host, members));
	const offer = async () => (await offerer())();

	pi.on("session_start", async (_event, { sessionManager }) => {
		const isSet =
			existsSync(`${getAgentDir()}/pylon/settings.json`) ||
			sessionManager.getEntries().some((entry) => entry.type === "custom" && entry.customType === "pylon.settings");
		if (isSet) await offer();
	});
	pi.on("session_tree", offer);
	bus.subscribe("settings.changed", offer);
	host.command("agents", "List, show, steer or stop child agents", async () =>
		(await load(() => import("./agents-command.ts"))).agentsCommand(host, await open()),
	);
	const hub = { members, open, offer };
	bus.answer("children.hub", () => hub);
	return hub;
}

/** Adds a profile. The first extension to join leads. */
export async function joinChildren(member: Member): Promise<Hub> {
	const { name, about, host } = member;
	const hub = (await host.bus.ask("children.hub")) ?? lead(host);
	hub.members.push(member);
	host.bus.answer(`describe.${name}`, async () => (await load(() => import("./describe.ts"))).describe(member, hub));
	if (name !== "spawn") {
		host.command(name, about, async () =>
			(await load(() => import("./role-command.ts"))).roleCommand(member, name, hub),
		);
	}
	return hub;
}
