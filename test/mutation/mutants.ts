// Each mutant is a source file with one clause dropped or flipped.
import ts from 'typescript';

/** What only words a verdict or chooses its repair. */
const WORDING = ['describe', 'detail', 'figures', 'progress', 'breakdown', 'repairs', 'OBSERVER_REPAIRS'];

const OPERATORS = {
  '===': ['!=='],
  '!==': ['==='],
  '<': ['<=', '>='],
  '<=': ['<', '>'],
  '>': ['>=', '<='],
  '>=': ['>', '<'],
};

/** Each of these calls is dropped, and replaced by those beside it. */
const METHODS = {
  and: ['unless'],
  unless: ['and'],
  or: ['and'],
  atLeast: ['above', 'below'],
  above: ['atLeast', 'below'],
  below: ['atLeast'],
  asLongAs: ['shorterThan'],
  shorterThan: ['asLongAs'],
  is: ['above'],
  sumBy: ['maxBy'],
  maxBy: ['minBy'],
  some: ['every'],
  every: ['some'],
  ...Object.fromEntries(
    'where age times minus over filter sort toSorted'.split(' ').map((name) => [name, []]),
  ),
};
const NEVER_DROPPED = ['sumBy', 'maxBy', 'some', 'every'];

/** What can stand in place of this node. */
function replacements(node) {
  const text = (part) => part.getText();
  const eachLeftOut = (items, from = 0) =>
    items.slice(from).map((item) =>
      items
        .filter((other) => other !== item)
        .map(text)
        .join(', '),
    );
  if (ts.isBinaryExpression(node)) {
    const [left, operator, right] = [node.left, node.operatorToken, node.right].map(text);
    if (['&&', '||'].includes(operator)) return [`(${left})`, `(${right})`];
    return (OPERATORS[operator] ?? []).map((other) => `${left} ${other} ${right}`);
  }
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return [text(node.operand)];
  if (ts.isConditionalExpression(node)) return [`(${text(node.whenTrue)})`, `(${text(node.whenFalse)})`];
  if (ts.isIfStatement(node))
    return [node.thenStatement, node.elseStatement].map((branch) => `{${branch ? text(branch) : ''}}`);
  if (ts.isExpressionStatement(node)) return ['{}'];
  if (ts.isArrayLiteralExpression(node) && node.parent.parent.name?.text === 'outcomes')
    return eachLeftOut(node.elements).map((rest) => `[${rest}]`);
  if (!ts.isCallExpression(node)) return [];
  if (text(node.expression) === 'failing')
    return eachLeftOut(node.arguments, 1).map((rest) => `failing(${rest})`);
  if (!ts.isPropertyAccessExpression(node.expression)) return [];
  const [object, method] = [node.expression.expression, node.expression.name].map(text);
  if (!Object.hasOwn(METHODS, method)) return [];
  const others = METHODS[method].map((other) => `${object}.${other}(${node.arguments.map(text).join(', ')})`);
  return NEVER_DROPPED.includes(method) ? others : [object, ...others];
}

function drops(node) {
  if (ts.isIfStatement(node)) return replacements(node).slice(1);
  if (ts.isExpressionStatement(node)) return ts.isIfStatement(node.parent) ? [] : ['{}'];
  return ['&&', '||'].includes(node.operatorToken?.getText()) ? replacements(node) : [];
}

/** A dropped clause can change only a test that gets to this part of it. */
function decisivePart(node, replacement) {
  if (ts.isIfStatement(node)) return node.thenStatement;
  return ts.isBinaryExpression(node) && replacement === `(${node.left.getText()})` ? node.right : node;
}

/** The source, with each of these mutants' places noted in the test that gets there. */
export function withProbes(source, mutants) {
  const insertions = mutants.flatMap(({ part }, number) => {
    const probe = `globalThis.reached[${number}] = true`;
    const [open, close] = ts.isStatement(part) ? [`{${probe};`, '}'] : [`(${probe},`, ')'];
    // Where several meet, those that close come first, and the outermost opens first.
    return [
      { at: part.getStart(), order: -part.end, text: open },
      { at: part.end, order: -source.length - part.getStart(), text: close },
    ];
  });
  return insertions
    .sort((a, b) => b.at - a.at || b.order - a.order)
    .reduce((code, { at, text }) => code.slice(0, at) + text + code.slice(at), source);
}

const isProgressReport = (node) =>
  ['dryRun', 'lines'].includes(node.name?.text) ||
  ts.isTemplateExpression(node) ||
  (ts.isExpressionStatement(node) && /^(this\.)?tools\.say\(/.test(node.getText()));

const briefly = (code) => code.replace(/\s+/g, ' ').replace(/^(.{60}).+(.{60})$/, '$1…$2');

export function mutantsOf(path, source) {
  const file = ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true);
  const mutants = [];
  function visit(node) {
    if (path.includes('/checks/') && WORDING.includes(node.name?.text)) return;
    if (path.includes('/change/') && isProgressReport(node)) return;
    // Each of these mutants takes seconds, so they only drop a clause.
    for (const replacement of path.includes('/change/') ? drops(node) : replacements(node))
      mutants.push({
        path,
        code: source.slice(0, node.getStart()) + replacement + source.slice(node.end),
        part: decisivePart(node, replacement),
        line: file.getLineAndCharacterOfPosition(node.getStart()).line + 1,
        change: `${briefly(node.getText())}  →  ${briefly(replacement)}`,
      });
    ts.forEachChild(node, visit);
  }
  visit(file);
  return mutants;
}
