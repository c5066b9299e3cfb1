// Cuts a CommonJS file down to the top-level statements that some of its exports need.

import { ts } from "ts-morph";

/** `exports.X` for a property of one of `objects`, the name for an identifier, and nothing for any other node. */
function nameOf(node: ts.Node | undefined, objects: readonly string[]): string | undefined {
  if (node && ts.isIdentifier(node)) return node.text;
  if (!node || !ts.isPropertyAccessExpression(node) || !ts.isIdentifier(node.expression)) return undefined;
  return objects.includes(node.expression.text) ? `${node.expression.text}.${node.name.text}` : undefined;
}

/** Adds to `names` what `node` may use of the top level. A local variable is counted too, which only keeps more. */
function addNamesUsed(
  node: ts.Node,
  objects: readonly string[],
  names: Set<string>,
  parameters: readonly (string | undefined)[] = [],
): void {
  const name = nameOf(node, objects);
  if (name && !parameters.includes(name)) names.add(name);
  const inner = ts.isFunctionLike(node)
    ? [...parameters, ...node.parameters.map((each) => nameOf(each.name, []))]
    : parameters;
  const label = ts.isShorthandPropertyAssignment(node) ? undefined : (node as ts.NamedDeclaration).name;
  ts.forEachChild(node, (child) => {
    if (child !== label || !ts.isIdentifier(child)) addNamesUsed(child, objects, names, inner);
  });
}

/** What a statement declares or assigns. A compiled enum or namespace is a call that fills its argument. */
function namesDefined(statement: ts.Statement): (string | undefined)[] {
  if (ts.isVariableStatement(statement))
    return statement.declarationList.declarations.map(({ name }) => nameOf(name, []));
  if (!ts.isExpressionStatement(statement)) return [(statement as ts.DeclarationStatement).name?.text];
  const { expression } = statement;
  const assignment = ts.isCallExpression(expression) ? expression.arguments[0] : expression;
  if (!assignment || !ts.isBinaryExpression(assignment)) return [];
  const { left } = assignment;
  return [nameOf(left, ["exports"]) ?? nameOf((left as ts.PropertyAccessExpression).expression, [])];
}

/**
 * The statements of `text` that the `wanted` exports need, but for those of the `given` variables, which the caller has
 * to define. `uses` lists the properties that the statements take from those.
 */
export function slice(
  text: string,
  wanted: readonly string[],
  given: readonly string[],
): { code: string; uses: string[] } {
  const { statements } = ts.createSourceFile("module.js", text, ts.ScriptTarget.Latest);
  const definitions = new Map<string | undefined, ts.Statement[]>();
  for (const statement of statements)
    for (const name of namesDefined(statement)) definitions.set(name, [...(definitions.get(name) ?? []), statement]);
  for (const name of given) definitions.delete(name);
  const names = new Set(wanted.map((name) => `exports.${name}`));
  const kept = new Set<ts.Statement>();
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
