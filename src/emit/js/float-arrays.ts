// A Float32Array as input. A float stands for the shortest decimal that rounds to it, as it does in C and in a table:
// 2.45f is 2.45, which is at most a threshold of 2.45, though its exact value is a little over.

import { floatThreshold, stepFloat } from "../../maths.ts";
import { isComputed, missingNumbers } from "../../model/features.ts";
import type { Model } from "../../model/model.ts";
import { allTests } from "../../model/tree.ts";
import { type Code, code } from "../code.ts";
import { fround } from "./helpers.ts";
import { bodyOf, type FunctionDeclaration, hoistVariables, parameter, type Scope } from "./scope.ts";

/** Whether some float gets another prediction by its exact value than by its decimal. */
export function floatsNeedDecimals(model: Model): boolean {
  const { inputs, features } = model;
  if (!inputs.every(({ kind }) => kind === "number")) return false;
  if (features.some((feature) => isComputed(feature) && feature.precision === "f64")) return true;
  const differs = (threshold: number): boolean => {
    const last = floatThreshold(threshold);
    return last > threshold || (last < Infinity && stepFloat(last, 1) <= threshold);
  };
  return (
    inputs.some((input) => missingNumbers(input).some((missing) => Math.fround(missing) !== missing)) ||
    allTests(model).some((test) => test.kind === "number" && test.feature < inputs.length && differs(test.threshold))
  );
}

/** `round` names the function that rounds to a float. Arithmetic finds most decimals, and allocates nothing. */
export function decimalFinder(name: Code, { dialect }: Pick<Scope, "dialect">, round: Code): FunctionDeclaration {
  const [variable, constant] = dialect === "module" ? (["let", "const"] as const) : (["var", "var"] as const);
  return {
    name,
    doc: code`The shortest decimal that rounds to a 32-bit float, which is the reading that the float stands for.`,
    parameters: [parameter(code`x`, code`number`)],
    returns: code`number`,
    body: hoistVariables(
      { dialect },
      bodyOf([
        code`${constant} size = Math.abs(x);`,
        code`for (${variable} scale = 1; scale <= 1e12 && size < 16777216; scale *= 10) {`,
        code`  ${constant} near = Math.round(size * scale) / scale;`,
        code`  if (${round}(near) === size) return x < 0 ? -near : near;`,
        code`}`,
        code`${variable} digits = 1;`,
        code`while (digits < 9 && ${round}(Number(x.toPrecision(digits))) !== x) digits++;`,
        code`return Number(x.toPrecision(digits));`,
      ]),
    ),
  };
}

export function arrayConverter(
  name: Code,
  { dialect }: Pick<Scope, "dialect">,
  list: Code,
  decimal: Code,
): FunctionDeclaration {
  const modern = dialect === "module";
  return {
    name,
    parameters: [parameter(code`floats`, code`Float32Array`)],
    returns: code`number[]`,
    body: hoistVariables(
      { dialect },
      bodyOf([
        code`${list}.length = floats.length;`,
        code`for (${modern ? "let" : "var"} at = 0; at < floats.length; at++) ${list}[at] = ${decimal}(floats[at]${modern && " ?? NaN"});`,
        code`return ${list};`,
      ]),
    ),
  };
}

/** A plain list has no `buffer`, and so skips an `instanceof` that is slow in Duktape, and that MuJS has no class for. */
export function isFloatArray({ dialect }: Pick<Scope, "dialect">, input: Code): Code {
  return code`${dialect !== "module" && code`${input}.buffer && `}${input} instanceof Float32Array`;
}

export function floatGuardCode(scope: Pick<Scope, "dialect">, input: Code, entry: Code, convert: Code): Code {
  return code`if (${isFloatArray(scope, input)}) return ${entry}(${convert}(${input}));`;
}

/** The name of the function that gives the decimals of a Float32Array. */
export function floatConverter(scope: Scope): Code {
  return scope.once(code`withDecimals`, (name) => {
    const list = scope.once(code`decimals`, (own) => ({ name: own, type: code`number[]`, value: code`[]` }));
    const decimal = scope.once(code`decimal`, (own) => decimalFinder(own, scope, fround(scope)));
    return arrayConverter(name, scope, list, decimal);
  });
}

/** The first statement of the function `entry`, which calls that function again with the decimals of a Float32Array. */
export function floatGuard(scope: Scope, entry: Code): Code {
  return floatGuardCode(scope, scope.parameter.name, entry, floatConverter(scope));
}
