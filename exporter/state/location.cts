import path from 'node:path';

export function stateFolder(
  home: string,
  environment: Partial<Record<string, string>>,
  platform: string,
): string {
  const usual =
    platform === 'darwin'
      ? path.join(home, 'Library', 'Application Support')
      : path.join(home, '.local', 'state');
  return path.join(environment.XDG_STATE_HOME || usual, 'claude-mem-exporter');
}
