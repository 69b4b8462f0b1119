import { escapeHtml } from '../web/html.js';
import { PROGRAM } from '../base/package.js';

export interface Service {
  command: string[];
  environment: [name: string, value: string][];
  home: string;
}

/** systemd expands `%` everywhere, and reads C escapes inside double quotes. */
const quoted = (text: string) => JSON.stringify(text).replaceAll('%', '%%');

function systemdUnit({ command, environment }: Service): string {
  return [
    '[Unit]',
    'Description=Prometheus exporter for claude-mem',
    '',
    '[Service]',
    `ExecStart=${command.map((word, place) => (place === 0 ? quoted(word) : quoted(word).replaceAll('$', '$$$$'))).join(' ')}`,
    ...environment.map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    // The user's .npmrc, which names the registry, is found from the working folder.
    'WorkingDirectory=~',
    'Restart=on-failure',
    'RestartSec=10',
    'NoNewPrivileges=true',
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

function launchdAgent({ command, environment, home }: Service): string {
  const string = (text: string) => `<string>${escapeHtml(text)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(PROGRAM)}
  <key>ProgramArguments</key>
  <array>${command.map((word) => `\n    ${string(word)}`).join('')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>${environment.map(([name, value]) => `\n    <key>${escapeHtml(name)}</key>${string(value)}`).join('')}
  </dict>
  <key>WorkingDirectory</key>${string(home)}
  <key>StandardErrorPath</key>${string(`${home}/Library/Logs/${PROGRAM}.log`)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
</dict>
</plist>
`;
}

const AGENT_FILE = `~/Library/LaunchAgents/${PROGRAM}.plist`;

export const MANAGERS = {
  systemd: {
    render: systemdUnit,
    file: `~/.config/systemd/user/${PROGRAM}.service`,
    enable: ['systemctl --user daemon-reload', `systemctl --user enable --now ${PROGRAM}`],
  },
  launchd: {
    render: launchdAgent,
    file: AGENT_FILE,
    enable: [`launchctl bootstrap gui/$(id -u) ${AGENT_FILE}`],
  },
};
