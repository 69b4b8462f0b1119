// Adds and removes the exporter's two hooks. Removing them gives back the bytes that were there before.
import { isDeepStrictEqual } from 'node:util';
import { type JSONPath, type Node, findNodeAtLocation, parseTree } from 'jsonc-parser';
import { Refusal } from '../base/errors.js';
import { HOOK_EVENTS, findSessionHooks } from '../sources/claude-code/session-hook.js';
import { editJsonFile } from './settings-file.js';

/** In seconds. The hook keeps its own, shorter limit. */
const TIMEOUT = 10;

const hooksIn = (text: string) => findSessionHooks(JSON.parse(text));
const endOf = ({ offset, length }: Node) => offset + length;

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

/** In an empty container the item touches the bracket, which tells `without` that the container was there. */
function appended(text: string, { children = [], offset }: Node, item: string): string {
  const [first, last] = [children[0], children.at(-1)];
  if (!first || !last) return text.slice(0, offset + 1) + item + text.slice(offset + 1);
  return `${text.slice(0, endOf(last))},${text.slice(offset + 1, first.offset)}${item}${text.slice(endOf(last))}`;
}

function without(text: string, node: Node): string {
  const { parent } = node;
  const siblings = parent?.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(node) + step]);
  const isSole = siblings.length === 1 && parent?.parent && node.offset > parent.offset + 1;
  if (parent && (parent.type === 'property' || isSole)) return without(text, parent);
  if (before) return text.slice(0, endOf(before)) + text.slice(endOf(node));
  return text.slice(0, node.offset) + text.slice(after?.offset ?? endOf(node));
}

function withoutHooks(text: string, file: string): string {
  const hook = hooksIn(text).at(-1);
  if (!hook) return text;
  const node = nodeAt(text, hook.path);
  if (!node || !/main\.js|hook\.cjs/.test(text.slice(node.offset, endOf(node)))) throw unusual(file);
  return withoutHooks(without(text, node), file);
}

const unusual = (file: string) =>
  new Refusal(
    `${file} was left as it is: "hooks" must be one object, and its "SessionStart" and "Stop" one list each. Correct it first.`,
  );

function withHook(text: string, event: string, [command, ...args]: string[]): string | undefined {
  const hooks = [{ type: 'command', command, args, timeout: TIMEOUT }];
  const entry = JSON.stringify(event === 'Stop' ? { hooks } : { matcher: 'startup|resume', hooks });
  const [root, events, list] = [[], ['hooks'], ['hooks', event]].map((path) => nodeAt(text, path));
  if (list) return list.type === 'array' ? appended(text, list, entry) : undefined;
  const property = `"${event}": [ ${entry} ]`;
  if (events) return events.type === 'object' ? appended(text, events, property) : undefined;
  return root && appended(text, root, `"hooks": { ${property} }`);
}

/** Leaves one hook for each event, which runs `program` with its action and `flags`, or none. Returns whether the file changed. */
export function setSessionHook(file: string, program?: string[], flags: string[] = []): boolean {
  const wanted = program
    ? Object.entries(HOOK_EVENTS).map(([event, action]) => ({ event, args: [...program, action, ...flags] }))
    : [];
  const isAsWanted = (text: string) =>
    isDeepStrictEqual(
      hooksIn(text).map(({ args }) => args),
      wanted.map(({ args }) => args),
    );
  let isChanged = false;
  editJsonFile(file, (text) => {
    if (isAsWanted(text)) return text;
    let edited: string | undefined = withoutHooks(text, file);
    for (const { event, args } of wanted) edited &&= withHook(edited, event, args);
    // Of a key that is there twice, the editor finds the first, and Claude Code the last.
    if (!edited || !isAsWanted(edited)) throw unusual(file);
    isChanged = true;
    return edited;
  });
  return isChanged;
}
