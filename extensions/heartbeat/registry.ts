import type { Bus } from "../shared/bus.ts";
import type { Job } from "./job.ts";

/** What outlasts a reload. A change to this shape, or to `Job`'s, needs a new version in the key. */
export interface Registry {
	jobs: Map<number, Job>;
	lastId: number;
	/** Whether the user interrupted the last run, after which no job may wake the agent. */
	interrupted: boolean;
	/** The live session's bus. During a reload it is pending, until `reconnect` is called. */
	bus?: Promise<Bus>;
	reconnect?(bus: Bus): void;
}

const KEY = Symbol.for("pylon.heartbeat.v2");

export function registry(): Registry {
	const holder = globalThis as { [KEY]?: Registry };
	holder[KEY] ??= { jobs: new Map(), lastId: 0, interrupted: false };
	return holder[KEY];
}
