import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COLLECTORS } from '../../exporter/collectors/all.js';
import { loadConfig } from '../../exporter/commands/config/config.js';
import { UsageError } from '../../exporter/base/errors.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { asWords, runCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { scratchFile, scratchFolder } from '../support/scratch.js';

const fromFile = (yaml, flags = {}, environment = {}) =>
  loadConfig({ 'config.file': scratchFile('config.yml', yaml), ...flags }, environment);
const alertIn = (config, name) => config.alerts.find((alert) => alert.name === `ClaudeMem${name}`);

test('flags beat variables, which beat the file', () => {
  const limit = (...more) => fromFile('projects: { limit: 1 }', ...more).projects.limit;
  const variable = { CLAUDE_MEM_EXPORTER_PROJECTS_LIMIT: '2' };
  expect([
    loadConfig({}, {}).projects.limit,
    limit(),
    limit({}, variable),
    limit({ 'projects.limit': '3' }, variable),
  ]).toEqual([50, 1, 2, 3]);
});

test('every collector but the probe is on until it is switched', () => {
  const names = (config) => config.collectors.map(({ name }) => name);
  expect(names(loadConfig({}, {}))).toEqual(
    COLLECTORS.map(({ name }) => name).filter((name) => name !== 'probe'),
  );
  const switched = names(
    fromFile(
      'collector: { probe: true, disk: true }',
      { 'collector.disk': false },
      { CLAUDE_MEM_EXPORTER_COLLECTOR_SCOPE: 'false' },
    ),
  );
  expect(['probe', 'disk', 'scope'].map((name) => switched.includes(name))).toEqual([true, false, false]);
});

test.each([
  [':19777', { host: undefined, port: 19_777 }],
  ['[::1]:80', { host: '::1', port: 80 }],
  ['localhost:0', { host: 'localhost', port: 0 }],
])('the address %s is understood', (text, expected) => {
  expect(loadConfig({ 'web.listen-address': text }, {}).web.listenAddress).toEqual(expected);
});

test('a BOM, CRLF, quoted numbers and empty sections read like a clean file', () => {
  const config = fromFile(
    '\uFEFFprojects:\r\n  limit: "7"\r\nweb:\r\nalerts:\r\n  ClaudeMemIndexEmpty: { rows: \'5\', indexed_share: 10% }\r\n',
  );
  expect([config.projects.limit, alertIn(config, 'IndexEmpty').limits]).toEqual([
    7,
    { rows: 5, indexed_share: 0.1 },
  ]);
  expect(fromFile('# nothing yet\n').projects.limit).toBe(50);
});

test.each(['# mine\rprojects:\r  limit: 7\r', 'projects:\n\u00A0\u00A0limit:\u00A07'])(
  '%j reads like a clean file',
  (yaml) => {
    expect(fromFile(yaml).projects.limit).toBe(7);
  },
);

test("a relative path starts from the file's folder", () => {
  const config = fromFile('data_dir: memory');
  expect(config.sources.dataDir).toBe(join(dirname(config.file), 'memory'));
});

test('one line switches an alert off, and thresholds take units', () => {
  const config = fromFile(
    'alerts:\n  ClaudeMemNotEnabledGlobally: false\n  ClaudeMemDiskFilling: { growth: 1.5GiB, within: 1h30m }',
  );
  expect(alertIn(config, 'NotEnabledGlobally').isOn).toBe(false);
  expect(alertIn(config, 'DiskFilling')).toMatchObject({
    isOn: true,
    limits: { growth: 1.5 * 2 ** 30, within: 5_400_000, times_growth: 3 },
  });
});

test.each([
  ['log:\n  level: loud', /:2: log.level is "loud", but must be one of debug, info, warn, error/],
  ['\nlog:\n  colour: true', /:3: unknown key log.colour. Accepted there: level, format/],
  ['port: 1', /:1: unknown key port. Accepted there: projects, web, data_dir/],
  [
    'alerts:\n  ClaudeMemTypo: false',
    /:2: unknown key alerts.ClaudeMemTypo. Accepted there: ClaudeMemNotEnabledGlobally/,
  ],
  ['alerts:\n  ClaudeMemIndexEmpty:\n    row: 1', /:3: .*Accepted there: rows, indexed_share/],
  ['alerts: { ClaudeMemRowsStranded: { for: 30 } }', /must be a duration such as/],
  ['alerts: { ClaudeMemRowsStranded: { for: 1h1h } }', /must be a duration such as/],
  ['alerts: { ClaudeMemIndexEmpty: { indexed_share: 5 } }', /must be a share between 0 and 1/],
  ['projects: { limit: 0 }', /must be a whole number above 0/],
  ['projects: { limit: [1] }', /projects.limit is a list/],
  ['web: 19777', /web takes no value of its own, only the keys listen_address/],
  ['web: { listen_address: ":70000" }', /must be HOST:PORT/],
  ['log.level: info\nlog: { level: warn }', /:2: log.level is also set at .*:1/],
  ['a: 1\n b: [', /:\d: not valid YAML/],
  ['just words', /must hold lines of the form/],
  ['__proto__: { x: 1 }', /unknown key __proto__.x/],
])('%j is refused with its key, line and accepted values', (yaml, message) => {
  expect(() => fromFile(yaml)).toThrow(message);
  expect(() => fromFile(yaml)).toThrow(UsageError);
});

test('a bad flag or variable is named, without any password in it', () => {
  expect(() => loadConfig({ 'registry.url': 'ftp://me:SECRET@host' }, {})).toThrow(
    '--registry.url is "ftp://…@host", but must be an http',
  );
  expect(() => loadConfig({}, { CLAUDE_MEM_EXPORTER_LOG_FORMAT: 'xml' })).toThrow(
    'CLAUDE_MEM_EXPORTER_LOG_FORMAT is "xml"',
  );
  expect(() => loadConfig({ 'config.file': '/no/such.yml' }, {})).toThrow('/no/such.yml does not exist');
});

test("the manual's example is a valid file", () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(
    fs.readFileSync(join(PACKAGE_ROOT, 'docs/configuration.md'), 'utf8'),
  );
  expect(alertIn(fromFile(example), 'NotEnabledGlobally').isOn).toBe(false);
});

test('the default file is read where none is named, and every command and the page agree on it', async () => {
  const machine = await Machine.healthy();
  const file = join(machine.home, '.config/claude-mem-exporter/config.yml');
  const moved = join(machine.home, 'moved');
  fs.renameSync(machine.dataDir, moved);
  machine.write(file, `data_dir: ${moved}`);
  const run = async (...words) =>
    (await runCli([...words, ...asWords(machine.flags)], { HOME: machine.home })).stdout;
  const page = join(machine.home, 'page.html');
  expect(await run('check', '--verbose', `--html=${page}`)).toContain(`Config file: ${file}\n`);
  expect(fs.readFileSync(page, 'utf8')).toContain(file);
  expect(await run('status')).not.toContain('no verdict');
});

test('a named file replaces the default one, XDG_CONFIG_HOME moves it, and a broken link is an error', () => {
  const [home, elsewhere] = [scratchFolder(), scratchFolder()];
  const [usual, moved] = [join(home, '.config'), elsewhere].map((folder) => {
    fs.mkdirSync(join(folder, 'claude-mem-exporter'), { recursive: true });
    return join(folder, 'claude-mem-exporter/config.yml');
  });
  expect(loadConfig({}, {}, home).file).toBeUndefined();
  for (const file of [usual, moved]) fs.writeFileSync(file, 'projects: { limit: 7 }');
  expect(loadConfig({}, { XDG_CONFIG_HOME: '' }, home).file).toBe(usual);
  expect(loadConfig({}, { XDG_CONFIG_HOME: elsewhere }, home).file).toBe(moved);
  expect(loadConfig({ 'config.file': scratchFile('other.yml', '') }, {}, home).projects.limit).toBe(50);
  fs.rmSync(usual);
  fs.symlinkSync('gone.yml', usual);
  expect(() => loadConfig({}, {}, home)).toThrow('is a link that leads nowhere');
});
