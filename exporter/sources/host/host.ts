import { homedir } from 'node:os';

export type Environment = Partial<Record<string, string>>;

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** What the exporter knows of the machine and user that it runs as. */
export const thisHost = () => ({
  home: homedir(),
  environment: process.env as Environment,
  platform: process.platform,
  uid: process.getuid?.(),
  /** Where an organisation's policy for Claude Code lies. */
  managedDir: MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code',
});

export type Host = ReturnType<typeof thisHost>;
