import { posix } from 'node:path';
import { escapeHtml } from '../web/html.js';
import { PROGRAM } from '../base/package.js';
import { powerShellText } from '../base/shell.js';

export interface Service {
  command: string[];
  environment: [name: string, value: string][];
  home: string;
  user: string;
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

/** PowerShell reads a program's output in the console's code page, which only ASCII is sure to survive. */
const ascii = (text: string) =>
  escapeHtml(text).replace(/\P{ASCII}/gu, (character) => `&#${character.codePointAt(0) ?? 0};`);

/** A task has no variables of its own, and would show Node's console, so a hidden PowerShell starts it. */
function scheduledTask({ command, environment, home, user }: Service): string {
  const script = [
    ...environment.map(([name, value]) => `$env:${name} = ${powerShellText(value)}`),
    `& ${command.map(powerShellText).join(' ')}`,
    'exit $LASTEXITCODE',
  ].join('; ');
  const words = `-NoProfile -WindowStyle Hidden -Command "${script.replaceAll('"', '\\"')}"`;
  return `<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>${ascii(user)}</UserId></LogonTrigger></Triggers>
  <Principals><Principal><UserId>${ascii(user)}</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>3</Count></RestartOnFailure>
  </Settings>
  <Actions>
    <Exec>
      <Command>powershell.exe</Command>
      <Arguments>${ascii(words)}</Arguments>
      <WorkingDirectory>${ascii(home)}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
`;
}

const PRINT = `${PROGRAM} service [the same flags]`;
const writtenTo = (file: string) => [`mkdir -p ${posix.dirname(file)}`, `${PRINT} > ${file}`];
const AGENT_FILE = `~/Library/LaunchAgents/${PROGRAM}.plist`;

export const MANAGERS = {
  systemd: {
    render: systemdUnit,
    steps: [
      ...writtenTo(`~/.config/systemd/user/${PROGRAM}.service`),
      'systemctl --user daemon-reload',
      `systemctl --user enable --now ${PROGRAM}`,
    ],
  },
  launchd: {
    render: launchdAgent,
    steps: [...writtenTo(AGENT_FILE), `launchctl bootstrap gui/$(id -u) ${AGENT_FILE}`],
  },
  'task-scheduler': {
    render: scheduledTask,
    steps: [
      `Register-ScheduledTask -Force -TaskName ${PROGRAM} -Xml (${PRINT} | Out-String)`,
      `Start-ScheduledTask -TaskName ${PROGRAM}`,
    ],
  },
};

export type Manager = keyof typeof MANAGERS;
