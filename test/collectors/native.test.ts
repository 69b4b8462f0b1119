import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Machine } from '../support/machine.js';

test("MEMORY.md is measured under its project's name, unless Claude Code's memory is off", async () => {
  const machine = await Machine.healthy();
  const path = join(machine.claudeFolder('shop'), 'memory/MEMORY.md');
  const scrape = machine.exporter();
  const measures = async (content) => {
    machine.write(path, content);
    const found = await scrape();
    return ['lines', 'bytes'].map((unit) => found.value(`native_memory_${unit}`, { project: 'shop' }));
  };
  expect(await measures('é\n'.repeat(200))).toEqual([200, 600]);
  expect(await measures('one\ntwo')).toEqual([2, 7]);
  machine.write(join(machine.claudeDir, 'settings.json'), { autoMemoryEnabled: false });
  expect(await measures('unused')).toEqual([undefined, undefined]);
});
