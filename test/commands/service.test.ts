import { resolve } from 'node:path';
import { Window } from 'happy-dom';
import { expect, test } from 'vitest';
import { service } from '../../exporter/commands/service.js';
import { scratchFile } from '../support/scratch.js';

const host = (platform, environment = {}) => ({ home: '/home/me', platform, environment });
const installed = { node: '/usr/bin/node', script: '/usr/lib/node_modules/claude-mem-exporter/main.js' };

test('the unit carries the flags and the variables that say where things are, and no secret', () => {
  const flags = {
    'data-dir': 'my 100% $x',
    'collector.probe': true,
    'collector.disk': false,
    'projects.salt': 'SECRET',
  };
  const environment = {
    CLAUDE_CONFIG_DIR: '/srv/me@work',
    HTTPS_PROXY: 'http://me:SECRET@proxy',
    CLAUDE_MEM_GEMINI_API_KEY: 'SECRET',
    CLAUDE_MEM_CHROMA_API_KEY: 'SECRET',
    CLAUDE_MEM_CHROMA_MODE: 'remote',
  };
  const { unit, advice } = service(flags, undefined, host('linux', environment), installed);
  expect(unit).toContain(
    `"serve" "--data-dir=${resolve('my 100%% $$x')}" "--collector.probe" "--no-collector.disk"\n`,
  );
  expect(unit).toContain(
    'Environment="CLAUDE_CONFIG_DIR=/srv/me@work"\nEnvironment="CLAUDE_MEM_CHROMA_MODE=remote"',
  );
  expect(advice).toMatch(
    /projects.salt holds a secret.*HTTPS_PROXY holds a secret.*systemctl --user enable --now/s,
  );
  expect(unit + advice).not.toContain('SECRET');
});

test('on macOS it is a launchd agent in well-formed XML', () => {
  const { unit, advice } = service({ 'data-dir': '/R&D/<mem>' }, undefined, host('darwin'), installed);
  const document = new new Window().DOMParser().parseFromString(unit, 'text/xml');
  expect([...document.querySelectorAll('array > string')].map((word) => word.textContent)).toEqual([
    installed.node,
    installed.script,
    'serve',
    '--data-dir=/R&D/<mem>',
  ]);
  expect(advice).toContain('launchctl bootstrap');
});

test("a copy in npx's cache is refused, and Node from a version manager is warned of", () => {
  const print = (paths) => service({}, undefined, host('linux'), { ...installed, ...paths }).advice;
  expect(() => print({ script: '/home/me/.npm/_npx/1f/node_modules/main.js' })).toThrow("npx's cache");
  expect(print({ node: '/home/me/.nvm/versions/node/v22.1.0/bin/node' })).toContain('version manager');
  expect(print({})).not.toContain('Warning');
});

test('hashing is refused where the unit would lose its salt, and works with the salt in the config file', () => {
  const print = (flags) =>
    service({ 'projects.names': 'hash', ...flags }, undefined, host('linux'), installed);
  expect(() => print({ 'projects.salt': 'SECRET' })).toThrow('Put it in a config file');
  const file = scratchFile('config.yml', 'projects: { salt: SECRET }');
  expect(print({ 'config.file': file }).unit).toContain(`"--config.file=${file}"`);
});

test('on Windows it is a task for this user that runs on battery and without end, in plain ASCII', () => {
  const environment = { USERDOMAIN: 'PC', USERNAME: 'Zoë', CLAUDE_CONFIG_DIR: "D:\\Zoë's & co" };
  const windows = { node: 'C:\\Program Files\\nodejs\\node.exe', script: 'C:\\npm\\main.js' };
  const { unit, advice } = service({ 'log.level': 'warn' }, undefined, host('win32', environment), windows);
  const document = new new Window().DOMParser().parseFromString(unit, 'text/xml');
  const names = ['UserId', 'DisallowStartIfOnBatteries', 'StopIfGoingOnBatteries', 'ExecutionTimeLimit'];
  const textOf = (name) => document.getElementsByTagName(name)[0].textContent;
  expect(names.map(textOf)).toEqual(['PC\\Zoë', 'false', 'false', 'PT0S']);
  expect(textOf('Arguments')).toContain(
    `$env:CLAUDE_CONFIG_DIR = 'D:\\Zoë''s & co'; & '${windows.node}' '${windows.script}' 'serve' '--log.level=warn'`,
  );
  expect(unit).toMatch(/^\p{ASCII}+$/u);
  expect(advice).toContain('Register-ScheduledTask');
});
