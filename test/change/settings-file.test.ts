import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { setInJsonFile } from '../../exporter/change/settings-file.js';
import { scratchFile, scratchFolder } from '../support/scratch.js';

test.each([
  ['a shorter value', '{ "a" :\t"a long one" , "b":1}', '{ "a" :\t"new" , "b":1}'],
  ['a longer value', '{"a":0,"é":1}\n', '{"a":"new","é":1}\n'],
  ['a new key', '{\r\n    "b": [1,2]\r\n}\r\n', '{\r\n    "b": [1,2],\r\n    "a": "new"\r\n}\r\n'],
  ['a byte-order mark', '\uFEFF{"a":0}', '\uFEFF{"a":"new"}'],
  ['the same key further in', '{"b":{"a":0},"a":0}', '{"b":{"a":0},"a":"new"}'],
  ['a blank file', '\n', '{"a": "new"}\n'],
])('with %s, every other byte stays', (_case, before, after) => {
  const file = scratchFile('settings.json', before);
  setInJsonFile(file, ['a'], 'new');
  expect(fs.readFileSync(file, 'utf8')).toBe(after);
});

test('the mode and both kinds of link stay', () => {
  const file = scratchFile('settings.json', '{"a":0}');
  fs.chmodSync(file, 0o640);
  fs.linkSync(file, `${file}.hard`);
  fs.symlinkSync(file, `${file}.soft`);
  setInJsonFile(`${file}.soft`, ['a'], 1);
  expect(fs.readlinkSync(`${file}.soft`)).toBe(file);
  expect(fs.readFileSync(`${file}.hard`, 'utf8')).toBe('{"a":1}');
  expect(fs.statSync(file).mode & 0o777).toBe(0o640);
});

test.each([
  ['grows', '{"a":0}'],
  ['shrinks', '{"a":"a far longer value"}'],
])(
  'a file that %s is valid after each write, and takes its space before it is overwritten',
  (_case, before) => {
    const file = scratchFile('settings.json', before);
    const write = fs.writeFileSync;
    const seen = [];
    const spy = vi.spyOn(fs, 'writeFileSync').mockImplementation((path, content, options) => {
      const size = fs.statSync(file).size;
      write(path, content, options);
      seen.push([JSON.parse(fs.readFileSync(file)).a, fs.statSync(file).size - size]);
    });
    setInJsonFile(file, ['a'], 'new');
    setInJsonFile(file, ['a'], 'new');
    spy.mockRestore();
    expect(seen).toEqual([...(before.length < 11 ? [[0, 4]] : []), ['new', 0]]);
  },
);

test('a missing file is made for the user alone', () => {
  const file = join(scratchFolder(), 'new/settings.json');
  setInJsonFile(file, ['a'], 1);
  expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toEqual({ a: 1 });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});

test.each([
  ['a trailing comma', Buffer.from('{"a":0,}')],
  ['a list', Buffer.from('[]')],
  ['Latin-1', Buffer.from('{"a":"é"}', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFF{"a":0}', 'utf16le')],
])('a file with %s is left as it is', (_case, content) => {
  const file = scratchFile('settings.json', content);
  expect(() => setInJsonFile(file, ['a'], 1)).toThrow(/not a JSON object in UTF-8/);
  expect(fs.readFileSync(file)).toEqual(content);
});
