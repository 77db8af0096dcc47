import { refuseInPlanMode } from "../../shared/refusals.ts";
import { toolResult } from "../../shared/tool-result.ts";
import type { Desk } from "../desk.ts";
import { type Handler, type Input, required } from "../input.ts";
import { accessOf, targetFields, warningBlocks, warningOf } from "./cards.ts";
import { Connection } from "./connection.ts";
import { addressOf, resolveSource, type Source, serverIn, splitPassword } from "./target.ts";

/** Moves a URL's password into memory, and returns the URL without it. */
export function takePassword(desk: Desk, text: string): string {
	const { rest, password } = splitPassword(text);
	const server = serverIn(rest.trim(), desk.host.ctx.cwd);
	if (server && password) desk.passwords.remember(server, password);
	return rest;
}

export const sourceText = (source: Source): string => `${source.target ?? `$${source.env}`}, ${accessOf(source)}`;

function sourceOf(desk: Desk, { target, env, tls, read_only }: Input, saved?: Source) {
	if ([target, env, saved].filter(Boolean).length !== 1) throw new Error("Give one of target, env and profile.");
	const named = saved ?? (target ? { target: takePassword(desk, target) } : { env: env?.replace(/^\$/, "") });
	const source: Source = { ...named, tls: tls ?? saved?.tls, readOnly: read_only ?? saved?.readOnly ?? true };
	const resolved = resolveSource(source, desk.host.ctx.cwd).target;
	const warning = warningOf(resolved, desk.host.ctx.cwd);
	const body = [{ kind: "fields" as const, rows: targetFields(source, resolved) }, ...warningBlocks(warning)];
	return { source, target: resolved, card: { body, risky: warning !== undefined } };
}

export const connect: Handler = async (desk, input, limits) => {
	const { source, target, card } = sourceOf(
		desk,
		input,
		input.profile ? desk.profiles().get(input.profile) : undefined,
	);
	const all = [...desk.connections.values()];
	const former = all.find((it) =>
		input.profile ? it.name === input.profile : addressOf(it.target) === addressOf(target),
	);
	if (former?.transaction)
		throw new Error(`${former.name} is connected, and has an open transaction. Commit or roll back first.`);
	await desk.confirm({ ...card, title: "Connect to this database?" }, "Connect", input, limits);
	const connection = new Connection(desk, former?.name ?? input.profile ?? desk.nextName("c"), source, target);
	await connection.use(limits, async () => undefined);
	former?.close("it was opened again");
	desk.connections.set(connection.name, connection);
	desk.current = connection.name;
	return toolResult(`${connection.name}: ${connection.label}, ${accessOf(source)}.`);
};

export const disconnect: Handler = async (desk, input) => {
	const connection = desk.connection(input);
	if (connection.transaction) throw new Error(`${connection.name} has an open transaction. Commit or roll back first.`);
	connection.close("it was closed");
	desk.connections.delete(connection.name);
	return toolResult(`Closed ${connection.name}.`);
};

export const saveProfile: Handler = async (desk, input, limits) => {
	await refuseInPlanMode(desk.host.bus, "changes to profiles");
	const name = required(input, "profile");
	if (!/^(?!c\d+$)[\w.-]{1,40}$/.test(name))
		throw new Error("A profile's name is one word of up to 40 characters, unlike c1.");
	const { source, target, card } = sourceOf(desk, input);
	if (source.target && target.engine === "sqlite") source.target = target.path;
	const former = desk.profiles().all().get(name);
	const body = [...card.body, ...warningBlocks(former && `It replaces ${sourceText(former)}.`)];
	await desk.confirm({ ...card, body, title: `Save the profile "${name}"?` }, "Save", input, limits);
	desk.profiles().save(name, source);
	return toolResult(`Saved the profile ${name}.`);
};

export const removeProfile: Handler = async (desk, input, limits) => {
	await refuseInPlanMode(desk.host.bus, "changes to profiles");
	const name = required(input, "profile");
	const body = [{ kind: "code" as const, text: sourceText(desk.profiles().get(name)) }];
	await desk.confirm({ body, title: `Remove the profile "${name}"?` }, "Remove", input, limits);
	desk.profiles().remove(name);
	return toolResult(`Removed the profile ${name}.`);
};
