// Edits a JSON file in place, so that its other text, its mode, its owner and every link to it stay.
import fs from 'node:fs';
import { dirname } from 'node:path';
import { type JSONPath, applyEdits, modify } from 'jsonc-parser';
import { Refusal, attempt } from '../base/errors.js';
import { type FixNote, noteFile } from '../sources/claude-mem/fix-notes.js';
import { ifPresent, isObject, parseJson } from '../sources/host/files.js';
import type { Install } from '../sources/install.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Spaces pad whichever text is shorter, so the file is valid after each write, also on a full disk. */
export function saveInPlace(path: string, before: Buffer | undefined, text: string): void {
  if (!before) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, text, { mode: 0o600 });
    return;
  }
  const length = Buffer.byteLength(text);
  const padded = Buffer.alloc(Math.max(length, before.length), ' ');
  if (length > before.length) fs.appendFileSync(path, padded.subarray(before.length));
  padded.write(text);
  fs.writeFileSync(path, padded, { flag: 'r+', flush: true });
  fs.truncateSync(path, length);
}

/** `edit` gets the text of a JSON object, and gives the new text. A missing or blank file is an empty object. */
export function editJsonFile(path: string, edit: (text: string) => string): void {
  const before = ifPresent(path, () => fs.readFileSync(path));
  const [, mark = '', text] = /^(\uFEFF?)(.*)$/s.exec(attempt(() => utf8.decode(before)) ?? 'invalid') ?? [];
  const json = text?.trim() ? text : '{}\n';
  if (!isObject(parseJson(json)))
    throw new Refusal(`${path} is not a JSON object in UTF-8, and was left as it is. Correct it first.`);
  const edited = edit(json);
  if (edited !== json) saveInPlace(path, before, mark + edited);
}

export function setInJsonFile(path: string, key: JSONPath, value: unknown): void {
  editJsonFile(path, (text) => {
    // The library's own formatting would also lay out the neighbours of a new key.
    const indent = /\{(\s*)"/.exec(text)?.[1] ?? '';
    const edits = modify(text, key, value, {});
    return applyEdits(
      text,
      edits.map((edit) => ({ ...edit, content: edit.content.replace(/^,/, `,${indent}`) })),
    );
  });
}

export const noteTime = ({ locations, clock }: Install, name: FixNote): void =>
  setInJsonFile(noteFile(locations), [name], clock());
