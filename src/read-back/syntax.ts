// The compiler's own nodes, seen past what a formatter may change. Importing this file loads ts-morph.

import type { ts as Syntax } from "ts-morph";
import { loadMorph } from "../emit/js/morph.ts";
import { EspalierError } from "../error.ts";

export const { ts } = loadMorph();

export type Value = string | number | boolean | null;

const REMEDY =
  "Undo the edit, or use the model file. Changed thresholds, categories, labels, values and formulas can be read.";

/** The error for code that is not `expected`. */
export function misread(node: Syntax.Node, expected: string): EspalierError {
  const source = node.getSourceFile();
  const line = source.getLineAndCharacterOfPosition(node.getStart()).line + 1;
  return new EspalierError(`this is not code that espalier can read back: expected ${expected}.`, {
    file: source.fileName,
    line,
    remedy: REMEDY,
  });
}

export function parse(text: string, file: string): Syntax.SourceFile {
  const source: Syntax.SourceFile & { parseDiagnostics?: Syntax.DiagnosticWithLocation[] } = ts.createSourceFile(
    file,
    text,
    ts.ScriptTarget.Latest,
    true,
    ts.ScriptKind.TS,
  );
  const [fault] = source.parseDiagnostics ?? [];
  if (!fault) return source;
  const line = source.getLineAndCharacterOfPosition(fault.start).line + 1;
  throw new EspalierError(ts.flattenDiagnosticMessageText(fault.messageText, " "), { file, line, remedy: REMEDY });
}

/** Without parentheses and type assertions. */
export function bare(node: Syntax.Node): Syntax.Node {
  let inner = node;
  while (ts.isParenthesizedExpression(inner) || ts.isAsExpression(inner)) inner = inner.expression;
  return inner;
}

export function statementsOf(node: Syntax.Statement): readonly Syntax.Statement[] {
  return ts.isBlock(node) ? node.statements : [node];
}

export function binary(node: Syntax.Node): { left: Syntax.Node; operator: string; right: Syntax.Node } | undefined {
  const inner = bare(node);
  if (!ts.isBinaryExpression(inner)) return undefined;
  const operator = ts.tokenToString(inner.operatorToken.kind) as string;
  return { left: bare(inner.left), operator, right: bare(inner.right) };
}

/** A name, with any dots in it. */
export function nameOf(node: Syntax.Node): string | undefined {
  const inner = bare(node);
  if (ts.isIdentifier(inner)) return inner.text;
  const owner = ts.isPropertyAccessExpression(inner) && nameOf(inner.expression);
  return owner ? `${owner}.${inner.name.text}` : undefined;
}

/** A call of a named function with one argument. */
export function call(node: Syntax.Node): { name: string; argument: Syntax.Node } | undefined {
  const inner = bare(node);
  if (!ts.isCallExpression(inner) || inner.arguments.length !== 1) return undefined;
  const name = nameOf(inner.expression);
  return name ? { name, argument: bare(inner.arguments[0]) } : undefined;
}

/** The key in `owner.key` or `owner[key]`. */
export function keyIn(node: Syntax.Node, owner: string): Value | undefined {
  const inner = bare(node);
  if (ts.isPropertyAccessExpression(inner)) return nameOf(inner.expression) === owner ? inner.name.text : undefined;
  const indexed = ts.isElementAccessExpression(inner) && nameOf(inner.expression) === owner;
  return indexed ? valueIn(inner.argumentExpression) : undefined;
}

const NAMED_NUMBERS = new Map<string | undefined, number>([
  ["NaN", Number.NaN],
  ["Number.NaN", Number.NaN],
  ["Infinity", Infinity],
  ["Number.POSITIVE_INFINITY", Infinity],
]);

/** The value of a number, or of arithmetic on numbers. */
export function numberIn(node: Syntax.Node): number | undefined {
  const inner = bare(node);
  if (ts.isNumericLiteral(inner)) return Number(inner.text);
  if (ts.isPrefixUnaryExpression(inner) && inner.operator === ts.SyntaxKind.MinusToken) {
    const operand = numberIn(inner.operand);
    return operand === undefined ? undefined : -operand;
  }
  const parts = binary(inner);
  if (!parts) return NAMED_NUMBERS.get(nameOf(inner));
  const b = numberIn(parts.right);
  const a = b === undefined ? undefined : numberIn(parts.left);
  if (a === undefined || b === undefined) return undefined;
  return { "+": a + b, "-": a - b, "*": a * b, "/": a / b }[parts.operator];
}

const KEYWORDS = new Map<Syntax.SyntaxKind, Value>([
  [ts.SyntaxKind.NullKeyword, null],
  [ts.SyntaxKind.TrueKeyword, true],
  [ts.SyntaxKind.FalseKeyword, false],
]);

export function valueIn(node: Syntax.Node): Value | undefined {
  const inner = bare(node);
  if (ts.isStringLiteralLike(inner)) return inner.text;
  return KEYWORDS.has(inner.kind) ? KEYWORDS.get(inner.kind) : numberIn(inner);
}

/** What a function returns, if that is all that it does. */
function soleResult({ body }: Syntax.FunctionExpression | Syntax.ArrowFunction): Syntax.Node {
  const [only, more] = ts.isBlock(body) ? body.statements : [];
  return (only && !more && ts.isReturnStatement(only) && only.expression) || body;
}

export function isLambda(node: Syntax.Node): node is Syntax.FunctionExpression | Syntax.ArrowFunction {
  return ts.isFunctionExpression(node) || ts.isArrowFunction(node);
}

/** The items of an array of literals, which ES5 may build in pieces. */
export function listIn(node: Syntax.Node): Value[] {
  const inner = bare(node);
  if (ts.isCallExpression(inner)) {
    const called = bare(inner.expression);
    if (isLambda(called)) return listIn(soleResult(called));
    const joins = ts.isPropertyAccessExpression(called) && called.name.text === "concat";
    if (joins) return [called.expression, ...inner.arguments].flatMap(listIn);
  }
  if (!ts.isArrayLiteralExpression(inner)) throw misread(node, "a list");
  return inner.elements.map((element) => {
    const value = valueIn(element);
    if (value === undefined) throw misread(element, "a number or text");
    return value;
  });
}

/** The arguments of a call of `Math.max`, with those of any such calls among them. */
function maximumOf(node: Syntax.Node): Syntax.Node[] | undefined {
  if (!ts.isCallExpression(node) || nameOf(node.expression) !== "Math.max") return undefined;
  return node.arguments.flatMap((argument) => maximumOf(bare(argument)) ?? argument);
}

export interface Token {
  readonly text: string;
  readonly node: Syntax.Node;
}

/** Code in prefix order, which is the same however it is laid out, quoted or bracketed. */
export function tokensOf(statements: readonly Syntax.Node[]): Token[] {
  const tokens: Token[] = [];
  const visit = (outer: Syntax.Node): void => {
    const node = bare(outer);
    const [value, operands] = [valueIn(node), maximumOf(node)];
    if (value !== undefined) tokens.push({ text: `${typeof value} ${value}`, node });
    else if (ts.isIdentifier(node)) tokens.push({ text: `name ${node.text}`, node });
    else if (ts.isBlock(node) && node.statements.length === 1) visit(node.statements[0]);
    else if (isLambda(node)) {
      // Linters turn one kind into the other.
      tokens.push({ text: `function of ${node.parameters.length}`, node });
      [...node.parameters, soleResult(node)].forEach(visit);
    } else if (operands) {
      // Version 0.1.0 wrote one call for any number of scores.
      tokens.push({ text: `maximum of ${operands.length}`, node });
      operands.forEach(visit);
    } else {
      tokens.push({ text: `${node.kind} ${ts.isPrefixUnaryExpression(node) ? node.operator : ""}`, node });
      ts.forEachChild(node, visit);
      tokens.push({ text: "end", node });
    }
  };
  statements.forEach(visit);
  return tokens;
}

/** The first place where `body`, or its first `count` statements, are not the code in `expected`. */
export function departure(body: Syntax.Block, expected: string, count?: number): Syntax.Node | undefined {
  const [found, wanted] = [body.statements.slice(0, count), parse(expected, "").statements].map(tokensOf);
  const different = found.find((token, at) => token.text !== wanted[at]?.text);
  return different?.node ?? (found.length < wanted.length ? (body.statements.at(-1) ?? body) : undefined);
}
