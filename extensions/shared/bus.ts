import type { EventBus } from "@earendil-works/pi-coding-agent";

/** What capabilities announce, by name. The files in `contract/` add the members. */
// biome-ignore lint/suspicious/noEmptyInterface: filled by declaration merging
export interface Facts {}

/** What capabilities answer, by name, each as the signature of its responder. The files in `contract/` add them. */
// biome-ignore lint/suspicious/noEmptyInterface: filled by declaration merging
export interface Questions {}

type Answer<Name extends keyof Questions> = ReturnType<Questions[Name]>;
type Responder<Name extends keyof Questions> = (
	...question: Parameters<Questions[Name]>
) => Answer<Name> | Promise<Answer<Name>>;

export interface Bus {
	publish<Name extends keyof Facts>(name: Name, fact: Facts[Name]): void;
	subscribe<Name extends keyof Facts>(name: Name, listener: (fact: Facts[Name]) => unknown): () => void;
	/** Resolves to `undefined` when nobody is there, and rejects when the responder throws. */
	ask<Name extends keyof Questions>(
		name: Name,
		...question: Parameters<Questions[Name]>
	): Promise<Answer<Name> | undefined>;
	answer<Name extends keyof Questions>(name: Name, responder: Responder<Name>): () => void;
}

const channel = (name: string) => `pylon.v1.${name}`;

export function connect(events: EventBus): Bus {
	return {
		publish: (name, fact) => events.emit(channel(name), fact),
		subscribe: (name, listener) => events.on(channel(name), listener as (fact: unknown) => void),
		async ask(name, ...question) {
			// Pi calls listeners synchronously and drops what they return, so each hands over its responder instead.
			const responders: Responder<typeof name>[] = [];
			events.emit(channel(name), responders);
			return responders[0]?.(...question);
		},
		answer: (name, responder) => events.on(channel(name), (responders) => (responders as unknown[]).push(responder)),
	};
}
