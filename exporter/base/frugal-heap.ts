// V8 trades memory for speed in ways that suit a busy server, not a monitor that idles on a laptop.
// This must run before the rest of the program loads.
import { setFlagsFromString } from 'node:v8';

setFlagsFromString('--semi-space-growth-factor=1');
setFlagsFromString('--heap-growing-percent=30');
// With so little young garbage, and code that runs once a minute, these cost more CPU time than they save.
setFlagsFromString('--no-parallel-scavenge');
setFlagsFromString('--no-opt');
// Behind a proxy, optimising undici's WebAssembly parser takes tens of megabytes, to speed up a few small answers.
setFlagsFromString('--liftoff-only');
setFlagsFromString('--no-wasm-tier-up');
setFlagsFromString('--no-wasm-dynamic-tiering');
