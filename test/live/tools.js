import fs from 'node:fs';
import { join } from 'node:path';

export const TOOLS = join(import.meta.dirname, '../../.tools/live');
export const BUN = join(TOOLS, 'node_modules/@oven/bun-linux-x64/bin/bun');
export const CHROMA_ADDON = join(TOOLS, 'node_modules/chromadb-js-bindings-linux-x64-gnu');
export const NEWER_GLIBC = join(TOOLS, 'glibc');

export const releaseFolder = (version) => join(TOOLS, 'releases', version);

/** The command that runs a real Chroma server. */
export function chromaCommand(folder, port) {
  const words = ['chroma', 'run', '--path', folder, '--host', '127.0.0.1', '--port', String(port)];
  const node = [
    process.execPath,
    '-e',
    'require(process.argv[1]).cli(process.argv.slice(2))',
    CHROMA_ADDON,
    ...words,
  ];
  if (!fs.existsSync(NEWER_GLIBC)) return node;
  const libraries = join(NEWER_GLIBC, 'x86_64-conda-linux-gnu/sysroot/lib64');
  return [
    join(libraries, 'ld-linux-x86-64.so.2'),
    '--library-path',
    `${libraries}:/usr/lib/x86_64-linux-gnu`,
    ...node,
  ];
}

/** Calls the collection routes of Chroma's v2 API. */
export const chromaClient =
  (port, tenant = 'default_tenant', database = 'default_database') =>
  async (path, body) => {
    const url = `http://127.0.0.1:${port}/api/v2/tenants/${tenant}/databases/${database}/collections${path}`;
    const response = await fetch(
      url,
      body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) },
    );
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return JSON.parse(text);
  };
