// On a Node that is too old, a library throws as it loads, with an exit code that reads as a verdict.
// This must run before the rest of the program loads.
const OLDEST = '20.18.1';
const EXIT_USAGE = 2;

// Not `localeCompare`, whose first call takes longer than the rest of `status`.
const sortable = (version: string) => version.replace(/\d+/g, (part) => part.padStart(4, '0'));

if (sortable(process.versions.node) < sortable(OLDEST)) {
  process.stderr.write(
    `claude-mem-exporter: Node ${process.versions.node} is too old. Use Node ${OLDEST} or later, and install the exporter again.\n`,
  );
  process.exit(EXIT_USAGE);
}
