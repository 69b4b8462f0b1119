import { homedir } from 'node:os';

export type Environment = Partial<Record<string, string>>;

/** What the exporter knows of the machine and user that it runs as. */
export interface Host {
  home: string;
  environment: Environment;
  platform: NodeJS.Platform;
  uid: number | undefined;
  /** Where an organisation's policy for Claude Code lies. */
  managedDir: string;
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const thisHost = (): Host => ({
  home: homedir(),
  environment: process.env,
  platform: process.platform,
  uid: process.getuid?.(),
  managedDir: MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code',
});
