/** A guard held, or a command failed. The message says why, and what to do next. */
export class Refusal extends Error {}
