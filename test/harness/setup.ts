import { configureGlobal } from "fast-check";
import { afterAll, afterEach } from "vitest";
import { removeScratch, stopStarted } from "./scratch.ts";

configureGlobal({ seed: Number(process.env.SEED ?? 1) });
afterEach(stopStarted);
afterAll(removeScratch);
