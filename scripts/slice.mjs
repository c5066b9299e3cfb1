// Cuts a CommonJS file down to the top-level statements that some of its exports need.

import { ts } from "ts-morph";

/** `exports.X` for a property of one of `objects`, the name for an identifier, and nothing for any other node. */
function nameOf(node, objects) {
  if (ts.isIdentifier(node)) return node.text;
  if (ts.isPropertyAccessExpression(node) && objects.includes(node.expression.text))
    return `${node.expression.text}.${node.name.text}`;
  return undefined;
}

/** Adds to `names` what `node` may use of the top level. A local variable is counted too, which only keeps more. */
function addNamesUsed(node, objects, names, parameters = []) {
  const name = nameOf(node, objects);
  if (name && !parameters.includes(name)) names.add(name);
  const inner = node.parameters ? [...parameters, ...node.parameters.map((each) => each.name.text)] : parameters;
  ts.forEachChild(node, (child) => {
    const isLabel = child === node.name && ts.isIdentifier(child) && !ts.isShorthandPropertyAssignment(node);
    if (!isLabel) addNamesUsed(child, objects, names, inner);
  });
}

/** What a statement declares or assigns. A compiled enum or namespace is a call that fills its argument. */
function namesDefined(statement) {
  if (ts.isVariableStatement(statement)) return statement.declarationList.declarations.map(({ name }) => name.text);
  if (!ts.isExpressionStatement(statement)) return [statement.name?.text];
  const { expression } = statement;
  const target = ts.isCallExpression(expression) ? expression.arguments[0]?.left : expression.left;
  return target ? [nameOf(target, ["exports"]) ?? target.expression.text] : [];
}

/**
 * The statements of `text` that the `wanted` exports need, but for those of the `given` variables, which the caller has
 * to define. `uses` lists the properties that the statements take from those.
 */
export function slice(text, wanted, given) {
  const { statements } = ts.createSourceFile("module.js", text, ts.ScriptTarget.Latest);
  const definitions = new Map();
  for (const statement of statements)
    for (const name of namesDefined(statement)) definitions.set(name, [...(definitions.get(name) ?? []), statement]);
  for (const name of given) definitions.delete(name);
  const names = new Set(wanted.map((name) => `exports.${name}`));
  const kept = new Set();
  // A set's iterator also visits what is added meanwhile.
  for (const name of names) {
    for (const statement of definitions.get(name) ?? []) {
      kept.add(statement);
      addNamesUsed(statement, ["exports", ...given], names);
    }
  }
  const code = statements.filter((statement) => kept.has(statement)).map(({ pos, end }) => text.slice(pos, end));
  const uses = [...names].flatMap((name) => (given.includes(name.split(".")[0]) && name.split(".")[1]) || []);
  return { code: code.join(""), uses };
}
