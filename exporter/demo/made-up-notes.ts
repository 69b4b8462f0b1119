export const timeline = (rows: number, title = 'A made-up title'): string =>
  [
    '# [project] recent context',
    '### Today',
    ...Array.from({ length: rows }, (_, row) => `${row + 1} 9:${10 + (row % 50)}a ✓ ${title}`),
  ].join('\n');

export const hookNote = (additionalContext: string): object => ({
  type: 'hook_success',
  hookName: 'SessionStart:startup',
  command: 'node "$_P/scripts/bun-runner.js" "$_P/scripts/worker-service.cjs" hook claude-code context',
  stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } }),
  durationMs: 900,
});

export const CONNECTED = { debug: 'Successfully connected (transport: stdio) in 800ms' };
export const SEARCHED = { debug: "Tool 'search' completed successfully in 50ms" };
